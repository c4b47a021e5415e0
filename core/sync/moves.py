"""Following a file that one side, or both, moved or renamed."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lamina.core.checks.gate import layer_for
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.identity import note_id, page_of
from lamina.core.layers.shareable import PERSONAL, PRIVATE
from lamina.core.sync.deletions import synced_file_sensitivity
from lamina.core.sync.quoted_notes import is_an_index
from lamina.core.sync.versions import FileVersions
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES


class FileNames(NamedTuple):
    """One file's name in the base and on each side. A side that has not moved it has the base's, even if it is gone."""

    base: str
    here: str
    there: str

    @classmethod
    def unmoved(cls, name: str) -> "FileNames":
        """Return the names of a file that no side has moved."""
        return cls(name, name, name)

    def destination(self, content: bytes | None) -> str:
        """Return the file's name after the sync.

        A rename and a move to or from the private folder both hold. Of two new names, the one shared first wins.
        """
        base, here, there = (name.removeprefix(PRIVATE) for name in self)
        shape = here if there == base else there
        was, *are = (name.startswith(PRIVATE) for name in self)
        is_private = all(are) or (
            any(are) and (not was or synced_file_sensitivity(shape, content or b"").is_restricted)
        )
        return PRIVATE + shape if is_private else shape


def is_a_note(memory: Memory, name: str) -> bool:
    is_a_page = name.lower().endswith(MARKDOWN_SUFFIXES) and not is_an_index(name)
    return is_a_page and not name.startswith(PERSONAL) and layer_for(memory, name.removeprefix(PRIVATE)) is Layer.NOTES


def moved_files(
    memory: Memory, versions: FileVersions, secret: set[str], secret_there: set[str]
) -> Iterator[FileNames]:
    """Yield the names of each file that either side moved, unless the move would overwrite another file."""
    here, there = (
        _new_names(memory, versions, versions.here, secret),
        _new_names(memory, versions, versions.there, secret_there),
    )
    for old in sorted({*here, *there}):
        file = FileNames(old, here.get(old, old), there.get(old, old))
        # Another file under one of these names must not be written over.
        ends = {*file, file.destination(None), PRIVATE + file.destination(None).removeprefix(PRIVATE)}
        ends -= secret & {*file}  # these are withdrawn, not merged
        is_taken = (ends - {file.here}) & versions.here.keys() or (ends - {file.there}) & versions.there.keys()
        if not is_taken:
            yield file


def _new_names(memory: Memory, versions: FileVersions, side: Mapping[str, str], secret: set[str]) -> dict[str, str]:
    """Map old name to new for the files that one side moved, matching by private path, by bytes or by note ID."""
    gone = sorted(versions.base.keys() - side.keys() - versions.skipped - versions.no_longer_memory)
    new = sorted(side.keys() - versions.base.keys() - versions.skipped - secret) if gone else []

    def id_if_a_note(name: str, blob: str) -> str | None:
        content = versions.content(blob)
        return note_id(name, page_of(content)) if content and is_a_note(memory, name) else None

    found: dict[str, str] = {}
    for key in (lambda name, _: name.removeprefix(PRIVATE), lambda _, blob: blob, id_if_a_note):
        taken = set(found.values())
        by_key = {key(name, side[name]): name for name in new if name not in taken}
        by_key.pop(None, None)
        for name in (name for name in gone if name not in found):
            if by_key and (target := by_key.pop(key(name, versions.base[name]), None)):
                found[name] = target
    return found
