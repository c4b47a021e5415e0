"""Checks a skill's files for private text, and redacts them for packing."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lamina.core.checks.outgoing import Flag, Ruling, apply_redactions, flags_in, own_names, unchecked_file
from lamina.core.convert.batch import KINDS, convert_all
from lamina.core.convert.page_flags import SCANNED
from lamina.core.layers.memory import Memory
from lamina.core.skills.contents import MAIN, SkillFile
from lamina.core.text.decoding import decode
from lamina.core.text.safe_names import safe_names
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES


class Screened(NamedTuple):
    """A skill's file, with the privacy flags in its text and in its name."""

    file: SkillFile
    in_its_text: list[Flag]
    in_its_name: list[Flag]


def screen(memory: Memory, files: Sequence[SkillFile]) -> list[Screened]:
    """Find the privacy flags in each file's name and text. A PDF or Word file is read through its conversion."""
    workspace, names = memory.workspace, own_names(memory.workspace)
    texts = {file.path: text_of(file) for file in files}
    documents = [path for path, text in texts.items() if text is None and path.suffix.lower() in KINDS]
    scans = set()
    for path, outcome in convert_all(documents, workspace.cache / "converted", None):
        if not isinstance(outcome, str):
            texts[path] = outcome.text()
            scans |= {path for flag in outcome.flags if flag.reason in SCANNED}
    return [
        Screened(
            file,
            _flags_of(memory, file, texts[file.path], names, has_scans=file.path in scans),
            flags_in(memory, workspace.name_of(file.path), file.name, names),
        )
        for file in files
    ]


def _flags_of(
    memory: Memory, file: SkillFile, text: str | None, names: tuple[str, ...], *, has_scans: bool
) -> list[Flag]:
    """Return the flags in a file's text. A file with no text, or with scans, is flagged whole for the user to allow."""
    path = memory.workspace.name_of(file.path)
    found = flags_in(memory, path, text, names) if text else []
    return [*found, unchecked_file(path, file.name, file.content)] if text is None or has_scans else found


def after_redaction(screened: Sequence[Screened], ruled: Mapping[str, Ruling]) -> dict[str, bytes]:
    """Return the files with the rulings applied. One whose name is redacted is renamed, and mentions follow."""
    kept = [each for each in screened if not is_held_back(each, ruled)]
    names = [apply_redactions(each.file.name, each.in_its_name, ruled) for each in kept]
    safe = safe_names(names) if any(name != each.file.name for name, each in zip(names, kept, strict=True)) else names
    mentions = dict(_renamed_path_parts(names, safe))
    files = {}
    for each, name in zip(kept, safe, strict=True):
        text = text_of(each.file)
        clean = apply_redactions(text or "", each.in_its_text, ruled, _header_end(each.file.name, text or ""))
        for old, new in mentions.items():
            clean = clean.replace(old, new)
        files[name] = bytes_for_package(each.file, None if text in (None, clean) else clean)
    return files


def is_held_back(screened: Screened, ruled: Mapping[str, Ruling]) -> bool:
    """True if the file needs redacting and is a PDF or Word file, which cannot be edited and so stays here."""
    return any(ruled.get(flag.id) is Ruling.REDACT for flag in screened.in_its_text) and text_of(screened.file) is None


def bytes_for_package(file: SkillFile, new_text: str | None = None) -> bytes:
    """Return a file's bytes for the package. Markdown becomes UTF-8 with plain line ends."""
    if file.name.lower().endswith(MARKDOWN_SUFFIXES) and (text := new_text or text_of(file)) is not None:
        return text.encode("utf-8", "replace")
    return file.content if new_text is None else decode(file.content).encoding.encode(new_text)


def text_of(file: SkillFile) -> str | None:
    """Return a file's text, or None if it is binary, a PDF or a ZIP."""
    decoded = decode(file.content)
    if decoded.binary or file.content.startswith((b"%PDF-", b"PK\x03\x04")):
        return None
    is_prose = file.name.lower().endswith(MARKDOWN_SUFFIXES)
    return decoded.text.replace("\r\n", "\n").replace("\r", "\n") if is_prose else decoded.text


def _renamed_path_parts(names: list[str], safe: list[str]) -> Iterator[tuple[str, str]]:
    for name, new in zip(names, safe, strict=True):
        yield from ((a, b) for a, b in zip(name.split("/"), new.split("/"), strict=True) if a != b)


def _header_end(name: str, text: str) -> int:
    return text.find("\n---", 3) if name == MAIN else 0
