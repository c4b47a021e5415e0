"""Where each global lesson was copied from, so that a tag put on the original later holds its copy back too."""

from contextlib import suppress
from pathlib import Path

from lamina.core.privacy.sensitivity import sensitivity_of
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import fingerprint
from lamina.core.workspace.homes import Homes
from lamina.core.workspace.storage import load_record, save_record


def origins(homes: Homes) -> dict[str, Path]:
    """Return each original's file, by a hash of the lesson."""
    return {key: Path(name) for key, name in (load_record(_record(homes)) or {}).get("origins", {}).items()}


def note_origin(homes: Homes, text: str, file: Path) -> None:
    _save(homes, origins(homes) | {fingerprint(text): file})


def forget_origins(homes: Homes, files: set[Path]) -> None:
    """Drop these files' names from the record."""
    if not files.isdisjoint((known := origins(homes)).values()):
        _save(homes, {key: path for key, path in known.items() if path not in files})


def has_a_restricted_origin(known: dict[str, Path], text: str) -> bool:
    """True if the file that this global lesson came from is still there, and is restricted now."""
    with suppress(KeyError, FileNotFoundError):
        return sensitivity_of(Markdown(decode(known[fingerprint(text)].read_bytes()).text)).is_restricted
    return False


def _save(homes: Homes, known: dict[str, Path]) -> None:
    save_record(_record(homes), {"origins": {key: str(path) for key, path in known.items()}})


def _record(homes: Homes) -> Path:
    return homes.data / "global-origins.json"
