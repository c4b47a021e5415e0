"""A workspace's memory at one moment. Files are read when first asked for."""

import time
from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, TypeVar

from lamina.core.errors import Notice
from lamina.core.layers.document import Document
from lamina.core.privacy.policy import Exit, release
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.language import detect
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.discovery import Discovery, discover
from lamina.core.workspace.harmless import harmless_matches
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.records import record_signatures
from lamina.core.workspace.workspace import Workspace

T = TypeVar("T")


class Memory:
    def __init__(
        self, workspace: Workspace, previous: "Memory | None" = None, find: Callable[[Workspace], Discovery] = discover
    ) -> None:
        """With `previous`, files that have not changed are not read again."""
        self.read_at = time.monotonic_ns()
        self.workspace = workspace.reloaded()
        self.discovery = find(self.workspace)
        self.signature = (self.discovery, self.workspace.config, record_signatures(self.workspace))
        """Equal for two readings between which nothing changed."""
        self.derived: dict[object, Any] = {}
        self._own: dict[Layer, list[MemoryFile]] = {}
        known = dict(previous._documents) if previous else {}
        self._documents: dict[MemoryFile, Document] = {f: known[f] for f in self.discovery.files if f in known}

    @property
    def root(self) -> Path:
        return self.workspace.root

    @property
    def is_empty(self) -> bool:
        return all(file.outside for file in self.discovery.files)

    def files(self, layer: Layer | None = None) -> list[MemoryFile]:
        return [file for file in self.discovery.files if layer in (None, file.layer)]

    def read(self, file: MemoryFile) -> Document:
        if file not in self._documents:
            self._documents[file] = Document(file)
        return self._documents[file]

    def documents(self, layer: Layer | None = None) -> list[Document]:
        return [self.read(file) for file in self.files(layer)]

    def own_documents(self, layer: Layer) -> list[Document]:
        """Those of the project itself, which Lamina may add to."""
        if layer not in self._own:
            self._own[layer] = [f for f in self.files(layer) if not f.private and self.workspace.holds(f.path)]
        return [self.read(file) for file in self._own[layer]]

    def open_documents(self, layer: Layer) -> list[Document]:
        """Those that untagged text can join without becoming more public, or hidden from Claude."""
        return [doc for doc in self.own_documents(layer) if doc.sensitivity is Sensitivity.INTERNAL and not doc.binary]

    def has(self, name: str) -> bool:
        return name in self._by_name

    def find(self, name: str) -> Document | None:
        file = self._by_name.get(name)
        return self.read(file) if file else None

    def at(self, path: Path) -> Document | None:
        return self.find(self.workspace.name_of(path))

    def folders(self, layer: Layer) -> list[Path]:
        """Folders in the project whose name puts them in this layer, even if they are empty."""
        inside = (folder for folder in self.discovery.folders if folder.is_relative_to(self.root))
        return [f for f in inside if patterns.layer_of(fold(f"{self.workspace.name_of(f)}/x.md")) is layer]

    def notices(self, documents: Iterable[Document] = ()) -> list[Notice]:
        return [*self.discovery.notices, *(notice for document in documents for notice in document.notices)]

    def for_claude(self, document: Document, text: str, *, personal: bool = False) -> str | None:
        """Text from this document as Claude may have it, or None."""
        return release(
            text,
            Exit.CLAUDE,
            document.sensitivity,
            personal=document.layer is Layer.PERSONAL,
            personal_switched_on=personal,
            harmless=self.harmless,
        )

    @cached_property
    def harmless(self) -> frozenset[str]:
        return harmless_matches(self.workspace)

    @cached_property
    def language(self) -> str:
        """For a layer that has no text of its own to go by."""
        layers = (Layer.STATUS, Layer.JOURNAL, Layer.RULES)
        detected = (
            detect(self.read(file).page.text) for layer in layers for file in self.files(layer)[:1] if not file.outside
        )
        return self.workspace.config.language or next(filter(None, detected), "en")

    @cached_property
    def _by_name(self) -> dict[str, MemoryFile]:
        return {file.name: file for file in self.discovery.files}


def once_per_memory(compute: Callable[[Memory], T]) -> Callable[[Memory], T]:
    @wraps(compute)
    def remembered(memory: Memory) -> T:
        if compute not in memory.derived:
            memory.derived[compute] = compute(memory)
        result: T = memory.derived[compute]
        return result

    return remembered
