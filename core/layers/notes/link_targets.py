"""Resolves a link to the file that it means."""

import posixpath
from functools import lru_cache

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.places import is_a_page, shape_of
from lamina.core.text.header_edits import listed
from lamina.core.text.regex import regex
from lamina.core.text.wikilinks import name_key
from lamina.core.workspace.layer import Layer, MemoryFile

_SUFFIX = regex(r"(?i)\.(?:md|markdown|mdx)$")
_STANDS_FOR_ITS_FOLDER = ("skill", "index", "readme", "claude")
_LAST = 1_000

Steps = tuple[str, ...]
_step_key = lru_cache(maxsize=65_536)(name_key)


class LinkTargets:
    """Finds the file that a link means: by a relative path, the end of a path, or a note's ID, title or alias."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._by_shape: dict[str, MemoryFile] = {}
        self._by_path: dict[Steps, MemoryFile] = {}
        self._by_name: dict[Steps, MemoryFile] = {}
        files = [f for f in memory.discovery.files if f.layer is not Layer.ARCHIVE and _SUFFIX.search(f.name)]
        for group in ([f for f in files if f.layer is Layer.NOTES], [f for f in files if f.layer is not Layer.NOTES]):
            self._register(group)
        self.taken = {name[0] for name in self._by_name if len(name) == 1}

    def resolve(self, target: str, source: MemoryFile | None = None) -> MemoryFile | None:
        """Return the file that a wikilink's target means, or None."""
        folder = self.shape(source).rpartition("/")[0] if source else ""
        if target.startswith(("./", "../")):
            return self._by_path.get(steps_of(posixpath.normpath(posixpath.join(folder, target))))
        wanted, above = steps_of(target), steps_of(folder)
        for depth in range(len(above), -1, -1):
            if file := self._by_path.get(above[:depth] + wanted):
                return file
        return self._by_name.get(wanted)

    def at(self, path: str, source: MemoryFile) -> MemoryFile | None:
        """Return the file that a Markdown link leads to. One that has become private is still found."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(self.shape(source)), path))
        return self.with_shape(beside) or self.with_shape(beside.lstrip("/"))

    def with_shape(self, name: str) -> MemoryFile | None:
        """Return the file that has, or if it is private would have, this name in the project."""
        return self._by_shape.get(name)

    def shape(self, file: MemoryFile) -> str:
        """Return a file's name in the project. A private one gets the name that it would have there."""
        return shape_of(self._memory.workspace, file)

    def _register(self, files: list[MemoryFile]) -> None:
        """Index files under all their names. A file name wins over a title, and a title over a folder's name."""
        later: list[tuple[int, str, MemoryFile]] = []
        for file in files:
            steps = steps_of(shape := self.shape(file))
            self._by_shape.setdefault(shape, file)
            self._by_path.setdefault(steps, file)
            if file.private or not file.outside:
                for start in range(len(steps)):
                    self._by_name.setdefault(steps[start:], file)
            if is_a_page(file):
                later += [(rank, name, file) for rank, name in enumerate(other_names(self._memory.read(file)))]
            if len(steps) > 1 and steps[-1] in _STANDS_FOR_ITS_FOLDER and file.layer in (Layer.NOTES, Layer.SKILL):
                later.append((_LAST, steps[-2], file))
        for _, name, file in sorted(later, key=lambda each: each[0]):
            if name:
                self._by_name.setdefault(steps_of(name), file)


@once
def link_targets_of(memory: Memory) -> LinkTargets:
    """Return the memory's lookup from link targets to files."""
    return LinkTargets(memory)


def stated_id(document: Document) -> str:
    """Return the `id:` in a document's header, or an empty string."""
    return next(iter(listed(document.page.meta.get("id", ""))), "")


def other_names(document: Document) -> list[str]:
    """Return the ID, title, name and aliases by which a note can be linked."""
    meta = document.page.meta
    return [stated_id(document), document.title, meta.get("name", ""), *listed(meta.get("aliases", ""))]


def without_suffix(name: str) -> str:
    return _SUFFIX.sub("", name)


@lru_cache(maxsize=65_536)
def steps_of(path: str) -> Steps:
    """Split a path into the normalised parts by which links are compared."""
    return tuple([_step_key(step) for step in without_suffix(path).split("/") if step])
