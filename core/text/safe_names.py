"""File names that any upload accepts."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from pathlib import PurePosixPath

from lamina.core.text.regex import regex

_SAFE = regex(r"[A-Za-z0-9_.-]+")
_DROPPED = regex(r"[¿?¡!'’\"]")
_LONGEST = 80
_DEVICES = regex(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")


def is_safe(name: str) -> bool:
    """True if a path has only ASCII letters, digits, `_`, `.` and `-` in its parts."""
    return all(_SAFE.fullmatch(part) for part in name.split("/"))


def is_a_device(name: str) -> bool:
    """True for a name that Windows reserves, such as `con` or `nul`, with any suffix."""
    return bool(_DEVICES.match(name))


def is_litter(name: str) -> bool:
    """True for a file that systems and tools leave behind, such as `.DS_Store` or a `.pyc`."""
    parts = name.split("/")
    in_a_cache = not {"__pycache__", "node_modules", "__MACOSX"}.isdisjoint(parts)
    return (
        in_a_cache
        or parts[-1] in (".DS_Store", "Thumbs.db", "desktop.ini")
        or name.endswith(".pyc")
        or parts[-1].startswith(("._", "~$"))
    )


def safe_part(name: str) -> str:
    """Turn one file or folder name into ASCII that any upload accepts. A safe name stays as it is."""
    if _SAFE.fullmatch(name) and not name.startswith(".") and not _DEVICES.match(name):
        return name
    stem, dot, suffix = name.lstrip(".").rpartition(".")
    if not (suffix.isascii() and suffix.isalnum() and dot):
        stem, dot, suffix = name, "", ""
    stem = _DROPPED.sub("", unicodedata.normalize("NFC", stem))
    if not stem.isascii():
        from anyascii import anyascii

        stem = _DROPPED.sub("", anyascii(stem))
    stem = stem.replace("++", "pp")
    stem = re.sub(r"(?<=[A-Za-z])#", "sharp", stem)
    stem = re.sub(r"_*([.-])_*", r"\1", re.sub(r"[^A-Za-z0-9.-]+", "_", stem)).strip("_.-")[:_LONGEST].rstrip("_.-")
    return f"{stem or 'file'}{'_' if _DEVICES.fullmatch(stem) else ''}{dot}{suffix}"


def safe_names(wanted: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Return a safe name for each, none alike even where case is ignored. Those already safe have first claim."""
    names = list(wanted)
    safe = ["/".join(map(safe_part, name.split("/"))) for name in names]
    folders = {str(folder).lower() for name in safe for folder in PurePosixPath(name).parents}
    used, chosen = {name.lower() for name in taken} | folders, {}
    for at in sorted(range(len(names)), key=lambda at: safe[at] != names[at]):
        path = PurePosixPath(safe[at])
        options = (str(path.with_stem(f"{path.stem}-{number}") if number > 1 else path) for number in count(1))
        chosen[at] = next(option for option in options if option.lower() not in used)
        used.add(chosen[at].lower())
    return [chosen[at] for at in range(len(names))]
