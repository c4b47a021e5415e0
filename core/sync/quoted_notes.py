"""Finding what an index or the graph file quotes of notes that are now restricted or gone."""

import os
import posixpath
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from lamina.core.changes import disk
from lamina.core.checks.gate import layer_for
from lamina.core.layers.graph.memory_file import Entity, parse
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.identity import note_id, page_of
from lamina.core.layers.notes.index import INDEX_NAMES
from lamina.core.layers.notes.places import INDEX_MARK, notes, shape_of
from lamina.core.layers.shareable import PERSONAL, PRIVATE, path_of
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sync.deletions import synced_file_sensitivity
from lamina.core.text.links import links_in
from lamina.core.text.markdown import BULLET, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.wikilinks import name_key, wikilinks_in
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

_OWN_ENTRY = regex(r"- \[[^\[\]]*\]\(")


def is_an_index(name: str) -> bool:
    return posixpath.basename(name).lower() in map(str.lower, INDEX_NAMES)


def exported_entities(name: str, content: bytes | None) -> list[Entity]:
    """Return the entities in a graph file that were exported from notes."""
    if not content or not name.lower().endswith((".jsonl", ".json")):
        return []
    return [entity for entity in parse(page_of(content).lines).entities if entity.source]


def index_entries(name: str, page: Markdown) -> Iterator[tuple[int, str]]:
    """Yield (line number, file) for each index line that is about one file. A `[[link]]` gives only its name."""
    folder = posixpath.dirname(name.removeprefix(PRIVATE))
    links = [(link.line, posixpath.normpath(posixpath.join(folder, link.name))) for link in links_in(page)]
    links += [(link.line, f"{link.target.removesuffix('.md')}.md") for link in wikilinks_in(page)]
    for number, target in links:
        line = page.lines[number - 1]
        is_an_item = BULLET.match(line) or line.startswith("|")
        if is_an_item and line.count("](") + line.count("[[") == 1 and target.lower().endswith(MARKDOWN_SUFFIXES):
            yield number, target


class Sources:
    """Looks up the sensitivity of quoted files, as they will be once `changes` are made."""

    def __init__(
        self,
        memory: Memory,
        changes: Mapping[str, bytes | None] | None = None,
        is_withdrawn: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self._memory, self._changes, self._is_withdrawn = memory, changes or {}, is_withdrawn

    def level(self, shape: str) -> Sensitivity | None:
        """Return the sensitivity of the file that has, or had, this name in the project, or None if it is gone."""
        for name in (shape, PRIVATE + shape):
            if (level := Sensitivity.SECRET if self._is_withdrawn(name) else self._level_at(name)) is not None:
                return level
        return self._by_id.get(name_key(PurePosixPath(shape).stem))

    def forbidden_lines(self, name: str, content: bytes) -> list[int]:
        """Return the numbers of the lines that an index must lose. Only Lamina's own loses that of a deleted note."""
        page, own_level, found = page_of(content), synced_file_sensitivity(name, content), []
        for number, target in index_entries(name, page):
            if (level := self.level(target)) is None:
                if INDEX_MARK in page.text and _OWN_ENTRY.match(page.lines[number - 1]):
                    found.append(number)
            elif level.is_restricted and level > own_level:
                layers = (layer_for(self._memory, each.removeprefix(PRIVATE)) for each in (name, target))
                is_personal_secret = name.startswith(PERSONAL) and level is Sensitivity.SECRET
                if Layer.NOTES in layers or is_personal_secret or self._is_withdrawn(target):
                    found.append(number)
        return found

    def quotes_restricted_text(self, name: str, content: bytes) -> bool:
        if is_an_index(name):
            forbidden = self.forbidden_lines(name, content)
            quoted = [target for number, target in index_entries(name, page_of(content)) if number in forbidden]
        else:
            quoted = [entity.source or "" for entity in exported_entities(name, content)]
        return any(level is not None and level.is_restricted for level in map(self.level, quoted))

    def _level_at(self, name: str) -> Sensitivity | None:
        """Return the sensitivity of the file at exactly this name, or None if there is none."""
        if name in self._changes:
            return None if (content := self._changes[name]) is None else synced_file_sensitivity(name, content)
        path = path_of(self._memory.workspace, name)
        if document := self._memory.at(path):
            return document.sensitivity
        return Sensitivity.INTERNAL if os.path.lexists(path) else None

    @cached_property
    def _by_id(self) -> dict[str, Sensitivity]:
        """Each note's sensitivity by file name, ID and title, in that order of priority. In a tie, the stricter."""
        pages = {
            name: (page_of(content), synced_file_sensitivity(name, content))
            for name, content in self._changes.items()
            if content and name.lower().endswith(MARKDOWN_SUFFIXES)
        }
        for note in notes(self._memory):
            if (name := PRIVATE * note.file.private + shape_of(self._memory.workspace, note.file)) not in self._changes:
                page = page_of(disk.read(note.path, note.name) or b"") if note.is_secret else note.page
                pages[name] = page, note.sensitivity
        by_stem, by_id, by_title = tables = [dict[str, Sensitivity]() for _ in range(3)]
        for name, (page, stated) in pages.items():
            level = Sensitivity.SECRET if self._is_withdrawn(name) else stated
            called = (PurePosixPath(name).stem, note_id(name, page), page.meta.get("title", ""))
            for table, key in zip(tables, map(name_key, called), strict=True):
                table[key] = max(level, table.get(key, level))
        return {key: level for key, level in (by_title | by_id | by_stem).items() if key}
