"""Following a file that one side, or both, moved or renamed."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lamina.core.checks.gate import layer_for
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.identity import note_id, page_of
from lamina.core.layers.shareable import PRIVATE
from lamina.core.sync.deletions import level_of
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
        return cls(name, name, name)

    def destination(self, content: bytes | None) -> str:
        """A new name and a move to or from the private folder both hold. Of two new names, the one shared first."""
        base, here, there = (name.removeprefix(PRIVATE) for name in self)
        shape = here if there == base else there
        was, *are = (name.startswith(PRIVATE) for name in self)
        is_private = all(are) or (any(are) and (not was or level_of(shape, content or b"").is_restricted))
        return PRIVATE + shape if is_private else shape


def is_a_note(memory: Memory, name: str) -> bool:
    is_a_page = name.lower().endswith(MARKDOWN_SUFFIXES) and not is_an_index(name)
    return is_a_page and layer_for(memory, name.removeprefix(PRIVATE)) is Layer.NOTES


def trails(memory: Memory, sides: FileVersions, secret: set[str], secret_there: set[str]) -> Iterator[FileNames]:
    here, there = _new_names(memory, sides, sides.here, secret), _new_names(memory, sides, sides.there, secret_there)
    for old in sorted({*here, *there}):
        trail = FileNames(old, here.get(old, old), there.get(old, old))
        # Another file under one of these names must not be written over.
        ends = {*trail, trail.destination(None), PRIVATE + trail.destination(None).removeprefix(PRIVATE)}
        ends -= secret & {*trail}  # these are withdrawn, not merged
        is_taken = (ends - {trail.here}) & sides.here.keys() or (ends - {trail.there}) & sides.there.keys()
        if not is_taken:
            yield trail


def _new_names(memory: Memory, sides: FileVersions, side: Mapping[str, str], secret: set[str]) -> dict[str, str]:
    """A file is known by its place in the private folder, by its bytes, or, if it is a note, by its ID."""
    gone = sorted(sides.base.keys() - side.keys() - sides.aside - sides.no_longer_memory)
    new = sorted(side.keys() - sides.base.keys() - sides.aside - secret) if gone else []

    def identity(name: str, blob: str) -> str | None:
        content = sides.content(blob)
        return note_id(name, page_of(content)) if content and is_a_note(memory, name) else None

    found: dict[str, str] = {}
    for key in (lambda name, _: name.removeprefix(PRIVATE), lambda _, blob: blob, identity):
        taken = set(found.values())
        by_key = {key(name, side[name]): name for name in new if name not in taken}
        by_key.pop(None, None)
        for name in (name for name in gone if name not in found):
            if by_key and (target := by_key.pop(key(name, sides.base[name]), None)):
                found[name] = target
    return found
