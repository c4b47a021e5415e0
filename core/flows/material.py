"""Gathering the files that the user wants in an exercise. The originals are only read."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lamina.core.errors import Notice, UserError, cause
from lamina.core.layers.exercise import is_brief
from lamina.core.privacy.sensitivity import sensitivity_of
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import fold, plain
from lamina.core.workspace import patterns
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.own_folders import own_folders
from lamina.core.workspace.walk import Walk
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES, Workspace

_MAX_FILES = 2_000
_MAX_FILE_SIZE = 10_000_000
_NOT_TEXT = (b"%PDF-", b"PK\x03\x04", b"{\\rtf")


@dataclass(frozen=True)
class Material:
    name: Path
    content: bytes
    text: str


def gather(workspace: Workspace, sources: Sequence[Path]) -> tuple[list[Material], list[Notice]]:
    """What can be loaded, and why each other file cannot."""
    read = [_read(workspace, path, name) for path, name in _files(workspace, sources)]
    return [each for each in read if isinstance(each, Material)], [each for each in read if isinstance(each, Notice)]


def title_of(sources: Sequence[Path], material: list[Material]) -> str:
    pages = [each for each in material if each.name.suffix.lower() in MARKDOWN_SUFFIXES]
    briefs = [each for each in pages if is_brief(each.name) or len(material) == 1]
    headings = [section.title for each in briefs for section in Markdown(each.text).sections[:1] if section.level == 1]
    source = Path(os.path.abspath(sources[0]))
    name = (source.name if source.is_dir() else source.stem).replace("_", " ").replace("-", " ").strip()
    return plain(headings[0])[:80] if headings else name[:1].upper() + name[1:] or "Exercise"


def _files(workspace: Workspace, sources: Sequence[Path]) -> Iterator[tuple[Path, Path]]:
    """Each file with its name in the exercise. A lone folder's contents come without the folder."""
    seen = 0
    for source in (Path(os.path.abspath(os.path.expanduser(source))) for source in sources):
        if not source.exists():
            raise UserError(f"{source} does not exist.")
        if source.is_relative_to(workspace.root) and not workspace.holds(source):
            raise UserError(f"{workspace.name_of(source)} leads outside the workspace.", hint="Give its real path.")
        base = source if source.is_dir() and len(sources) == 1 else source.parent
        for path in Walk(workspace).material(source) if source.is_dir() else [source]:
            if (seen := seen + 1) > _MAX_FILES:
                raise UserError(f"{source} has over {_MAX_FILES:,} files.", hint="Load one exercise's files at a time.")
            # A hidden file would not show in the exercise, so one named on purpose loses its dot.
            yield path, Path(*(part.lstrip(".") or "_" for part in path.relative_to(base).parts))


def _is_personal(workspace: Workspace, path: Path) -> bool:
    real = path.resolve()
    own = any(real.is_relative_to(folder) for layer, folder in own_folders(workspace) if layer is Layer.PERSONAL)
    return own or patterns.layer_of(fold(workspace.name_of(real))) is Layer.PERSONAL


def _read(workspace: Workspace, path: Path, name: Path) -> Material | Notice:
    shown = workspace.name_of(path)
    try:
        if not path.is_file() or path.stat().st_size > _MAX_FILE_SIZE:
            return Notice("unreadable", shown, 1, f"is skipped: it is not a file of up to {_MAX_FILE_SIZE // 10**6} MB")
        content = path.read_bytes()
    except OSError as error:
        return Notice("unreadable", shown, 1, f"is skipped: {cause(error)}")
    decoded = decode(content)
    if decoded.binary or content.startswith(_NOT_TEXT):
        return Notice("unreadable", shown, 1, "is skipped: it is not Markdown, text or code")
    if (tag := sensitivity_of(Markdown(decoded.text))).is_restricted:
        return Notice("sensitivity", shown, 1, f"is skipped: it is tagged {tag.name}, and Claude reads the exercise")
    if _is_personal(workspace, path):
        return Notice("sensitivity", shown, 1, "is skipped: it is personal")
    return Material(name, content, decoded.text)
