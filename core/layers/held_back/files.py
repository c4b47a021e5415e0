"""Says which of a workspace's files are held back from one exit, and keeps their names out of messages."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from lamina.core.layers.document import Document
from lamina.core.layers.exercise import Errand, Shelved, active_exercise, exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.privacy.policy import Exit, may_be_named
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sessions.file_tags import tag_of_file
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.own_folders import own_folders
from lamina.core.workspace.past_tags import last_tag
from lamina.core.workspace.records import EXERCISE_RECORD

HELD_BACK = "(held back)"
"""Stands where a name, a title or a text would be."""
# The same in every project, so it tells nothing. The text of that file is still held back.
_STOCK_NAME = "claude.local.md"


class HeldBack:
    """Answers what must be held back from one exit, such as Claude or the screen."""

    def __init__(self, memory: Memory, way: Exit) -> None:
        self.memory, self.way = memory, way
        self._workspace = memory.workspace

    @property
    def is_nothing(self) -> bool:
        """True if this way out may have every name, so that no file need be read to find out."""
        return not self.level(Sensitivity.SECRET, personal=True)

    def level(self, sensitivity: Sensitivity, *, personal: bool = False) -> bool:
        """True if files with this tag are held back."""
        return not may_be_named(self.way, sensitivity, personal=personal)

    def document(self, document: Document) -> bool:
        """True if this document is held back."""
        is_tagged = self.level(document.sensitivity, personal=document.layer is Layer.PERSONAL)
        return is_tagged or self._is_named_after_an_exercise(document.name)

    def file(self, file: MemoryFile) -> bool:
        """True if this memory file is held back."""
        return not self.is_nothing and self.document(self.memory.read(file))

    def path(self, path: Path) -> bool:
        """True if the file at this path is held back. One that is missing, or not written yet, goes by its place."""
        if self.is_nothing:
            return False
        if document := self.memory.at(path):
            return self.document(document)
        workspace = self._workspace
        if path.is_relative_to(workspace.private_notes):
            return self.level(Sensitivity.PRIVATE)
        name = workspace.name_of(path)
        is_personal = patterns.layer_of(fold(name)) is Layer.PERSONAL or any(
            map(path.is_relative_to, self._personal_folders)
        )
        tag = tag_of_file(workspace, name) if path.exists() else last_tag(workspace, path)
        return self.level(tag, personal=is_personal) or self._is_named_after_an_exercise(name)

    def text_of(self, name: str) -> bool:
        """True if the text of the file with this name is held back."""
        if self.is_nothing or not name or "\0" in name:
            return False
        document = self.memory.find(name)
        return self.document(document) if document else self.path(self._workspace.locate(name))

    def name(self, name: str) -> bool:
        """True if this file name is itself held back."""
        return not self.is_stock(name) and self.text_of(name)

    def is_stock(self, name: str) -> bool:
        """True for a personal file's standard name, such as CLAUDE.local.md, which reveals nothing."""
        return name.lower() == _STOCK_NAME or name == (self._workspace.homes.claude / "CLAUDE.md").as_posix()

    def shown(self, name: str) -> str:
        """Return the file name, or a placeholder if it is held back."""
        return HELD_BACK if self.name(name) else name

    def exercise(self, title: str) -> bool:
        """True if the exercise with this title, active or archived, has a file that is held back."""
        if self.is_nothing:
            return False
        active, archived = active_exercise(self.memory), exercise_record(self.memory).archived
        if active and active.title == title and self.level(active.sensitivity):
            return True
        return any(self.level(self.memory.tag_of_shelf(past.shelf)) for past in archived if past.title == title)

    def shown_title(self, title: str) -> str:
        """Return an exercise's title, or a placeholder if it is held back."""
        return HELD_BACK if self.exercise(title) else title

    def shown_exercise(self, past: Shelved) -> Shelved:
        """Return an exercise without its title, or any name made from that, if the title is held back."""
        if not self.exercise(past.title):
            return past
        shelf, summary = past.shelf and HELD_BACK, past.summary and HELD_BACK
        return replace(past, title=HELD_BACK, shelf=shelf, summary=summary, sources=(), originals=())

    def shown_errand(self, errand: Errand) -> Errand:
        """Return an errand without the names in it, if its exercise is held back."""
        return Errand(errand.action, HELD_BACK, HELD_BACK) if self.exercise(errand.exercise) else errand

    def is_a_record_of_titles(self, name: str) -> bool:
        """True for the exercises' record, if it has a title that is held back."""
        return name == EXERCISE_RECORD and any(map(self.exercise, self._exercise_titles))

    def without_names(self, text: str, also: Iterable[str] = ()) -> str:
        """Return the text without held-back paths and exercises' titles. `also` has paths that may not exist now."""
        if self.is_nothing:
            return text
        known = [file.name for file in self.memory.discovery.files if file.path.name in text]
        names = {*also, *filter(self.name, known)}
        names |= {str(self._workspace.locate(name)) for name in names}
        names |= {title for title in self._exercise_titles if title in text and self.exercise(title)}
        private = re.escape(self._workspace.private_notes.as_posix()) + r"/(?:[^\n,]*?\.\w{2,8}\b|\S+)"
        forms = "|".join([*map(re.escape, sorted(names, key=len, reverse=True)), private])
        return re.sub(rf"(?<![\w/.-])(?:{forms})(?![\w/-])", HELD_BACK, text)

    def _is_named_after_an_exercise(self, name: str) -> bool:
        return self.level(Sensitivity.PRIVATE) and self.memory.is_named_after_restricted(name)

    @cached_property
    def _exercise_titles(self) -> set[str]:
        """The recorded titles, but for a bare number, which tells nothing and could be any number in a message."""
        record = exercise_record(self.memory)
        titles = {record.title, *(past.title for past in record.archived)}
        return {title for title in titles if any(map(str.isalpha, title))}

    @cached_property
    def _personal_folders(self) -> list[Path]:
        return [path for layer, path in own_folders(self._workspace) if layer is Layer.PERSONAL]
