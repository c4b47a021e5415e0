"""Says which of a workspace's files are held back from one way out, and keeps their names out of messages."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.privacy.policy import Exit, may_be_named
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sessions.file_tags import tag_of_file
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.own_folders import own_folders
from lamina.core.workspace.past_tags import last_tag

HELD_BACK = "(held back)"
"""Stands where a name, a title or a text would be."""
# The same in every project, so it tells nothing. The text of that file is still held back.
_STOCK_NAME = "claude.local.md"


class HeldBack:
    def __init__(self, memory: Memory, way: Exit) -> None:
        self.memory, self.way = memory, way
        self._workspace = memory.workspace

    @property
    def is_nothing(self) -> bool:
        """Whether this way may have every name, so that no file need be read to find out."""
        return not self.level(Sensitivity.SECRET, personal=True)

    def level(self, sensitivity: Sensitivity, *, personal: bool = False) -> bool:
        return not may_be_named(self.way, sensitivity, personal=personal)

    def document(self, document: Document) -> bool:
        return self.level(document.sensitivity, personal=document.layer is Layer.PERSONAL)

    def file(self, file: MemoryFile) -> bool:
        return not self.is_nothing and self.document(self.memory.read(file))

    def path(self, path: Path) -> bool:
        """Whether the file at this path is held back. One that is gone, or not written yet, goes by its place."""
        if self.is_nothing:
            return False
        if document := self.memory.at(path):
            return self.document(document)
        workspace = self._workspace
        if path.is_relative_to(workspace.private_notes):
            return self.level(Sensitivity.PRIVATE)
        name = workspace.name_of(path)
        is_personal = patterns.layer_of(fold(name)) is Layer.PERSONAL or any(map(path.is_relative_to, self._personal))
        tag = tag_of_file(workspace, name) if path.exists() else last_tag(workspace, path)
        return self.level(tag, personal=is_personal)

    def text_of(self, name: str) -> bool:
        """Whether the text of the file with this name is held back."""
        if self.is_nothing or not name or "\0" in name:
            return False
        document = self.memory.find(name)
        return self.document(document) if document else self.path(self._workspace.locate(name))

    def name(self, name: str) -> bool:
        """Whether this file name is itself held back."""
        return not self.is_stock(name) and self.text_of(name)

    def is_stock(self, name: str) -> bool:
        return name.lower() == _STOCK_NAME or name == (self._workspace.homes.claude / "CLAUDE.md").as_posix()

    def shown(self, name: str) -> str:
        return HELD_BACK if self.name(name) else name

    def without_names(self, text: str, also: Iterable[str] = ()) -> str:
        """The text, with the path of each held-back file replaced. `also` has paths that may not exist now."""
        if self.is_nothing:
            return text
        known = [file.name for file in self.memory.discovery.files if file.path.name in text]
        names = {*also, *filter(self.name, known)}
        names |= {str(self._workspace.locate(name)) for name in names}
        private = re.escape(self._workspace.private_notes.as_posix()) + r"/(?:[^\n,]*?\.\w{2,8}\b|\S+)"
        forms = "|".join([*map(re.escape, sorted(names, key=len, reverse=True)), private])
        return re.sub(rf"(?<![\w/.-])(?:{forms})(?![\w/-])", HELD_BACK, text)

    @cached_property
    def _personal(self) -> list[Path]:
        return [path for layer, path in own_folders(self._workspace) if layer is Layer.PERSONAL]
