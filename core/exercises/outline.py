"""The files that make up a course, and the chapters of its books."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec

from lamina.core import limits
from lamina.core.convert.batch import KINDS
from lamina.core.convert.converted import PROSE_SUFFIXES
from lamina.core.convert.pdf_pages import Chapter, chapters
from lamina.core.layers.bookkeeping import is_memory_path
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import ships_with_a_skill
from lamina.core.pace import checkpoint
from lamina.core.privacy.sensitivity import sensitivity_of_text
from lamina.core.text.decoding import decode
from lamina.core.text.safe_names import is_litter
from lamina.core.text.words import natural_order
from lamina.core.workspace.ignoring import Ignores
from lamina.core.workspace.storage import store
from lamina.core.workspace.walk import Walk
from lamina.core.workspace.workspace import Workspace

# A project's own Markdown and web pages are mostly its memory, its docs or its code.
_IN_THE_PROJECT = (".pdf", ".docx", ".ipynb")
_IN_A_COURSE = (*KINDS, *PROSE_SUFFIXES)
# A shorter PDF is one exercise, and bookmarks that are closer mark slides or questions.
_SHORTEST_BOOK, _SHORTEST_AVERAGE_CHAPTER = 40, 3


def documents_under(memory: Memory, top: Path) -> list[Path]:
    """Return the documents of a folder in their natural order, or the file itself. Only those that may be loaded."""
    if not os.path.isdir(top):
        return [top] if os.path.isfile(top) else []
    suffixes = _IN_THE_PROJECT if top == memory.root else _IN_A_COURSE
    named = (path for path in Walk(memory.workspace).material(top) if path.name.lower().endswith(suffixes))
    found = [
        path
        for path in islice(named, limits.MATERIAL_FILES)
        if not (is_litter(path.relative_to(top).as_posix()) or _is_memory(memory, path) or _is_restricted(path))
    ]
    ignored = Ignores(top).files(found)
    return sorted(set(found) - ignored, key=lambda path: [natural_order(part) for part in path.parts])


def chapters_of_books(workspace: Workspace, paths: Sequence[Path]) -> dict[Path, list[Chapter]]:
    """Return the chapters of those files that are books. A PDF is opened again only once it has changed."""
    cache, known = workspace.cache / "chapters", dict[str, list[Chapter]]()
    with suppress(OSError, msgspec.MsgspecError):
        known = msgspec.msgpack.decode(cache.read_bytes(), type=dict[str, list[Chapter]])
    versions = {}
    for path in paths:
        with suppress(OSError):
            if path.suffix.lower() == ".pdf" and (status := path.stat()).st_size <= limits.MATERIAL_BYTES["pdf"]:
                versions[path] = f"{status.st_size} {status.st_mtime_ns} {str(path)!a}"
    if new := {path: version for path, version in versions.items() if version not in known}:
        try:
            for path, version in new.items():
                checkpoint()
                known[version] = chapters(path)
        finally:  # the next key may end this listing, and the one after it goes on from here
            with suppress(OSError):
                newest = dict(list(known.items())[-2 * limits.MATERIAL_FILES :])
                store(cache, msgspec.msgpack.encode(newest), durable=False)
    return {path: known[version] for path, version in versions.items() if _is_a_book(known[version])}


def _is_memory(memory: Memory, path: Path) -> bool:
    is_inside = path.is_relative_to(memory.root)
    return is_inside and (is_memory_path(memory, memory.workspace.name_of(path)) or ships_with_a_skill(memory, path))


def _is_restricted(path: Path) -> bool:
    """True for a text whose tag keeps even its title from Claude."""
    with suppress(OSError):
        if (
            path.name.lower().endswith(PROSE_SUFFIXES)
            and path.is_file()
            and path.stat().st_size <= limits.MATERIAL_TEXT_BYTES
        ):
            return sensitivity_of_text(decode(path.read_bytes()).text).is_restricted
    return False


def _is_a_book(parts: Sequence[Chapter]) -> bool:
    return bool(parts) and parts[-1].last >= max(_SHORTEST_BOOK, _SHORTEST_AVERAGE_CHAPTER * len(parts))
