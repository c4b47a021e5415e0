"""A workspace's memory at one moment. Files are read when first asked for."""

import os
import time
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path
from posixpath import dirname
from typing import Any

from lamina.core.errors import Notice
from lamina.core.layers.document import Document
from lamina.core.layers.exported_rules import restricted_copies
from lamina.core.messages import current_language, tr
from lamina.core.pace import checkpoint
from lamina.core.privacy.policy import Exit, release
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.language import detect
from lamina.core.text.regex import regex
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.allowed_secrets import harmless_matches
from lamina.core.workspace.discovery import Discovery, discover
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.records import record_signatures
from lamina.core.workspace.workspace import Workspace

_SHELVES = ".lamina/archive/exercises/"
_UNTITLED_SHELF = regex(r"[\d-]+exercise(?:-\d+)?")


class Memory:
    def __init__(
        self, workspace: Workspace, previous: "Memory | None" = None, find: Callable[[Workspace], Discovery] = discover
    ) -> None:
        """Find the memory files. With `previous`, those that have not changed are not read again."""
        self.read_at = time.monotonic_ns()
        self.workspace = workspace.reloaded()
        self.discovery = find(self.workspace)
        self.signature = (self.discovery, self.workspace.config, record_signatures(self.workspace))
        """Equal for two readings between which nothing changed."""
        self.derived: dict[object, Any] = {}
        self._rules: dict[MemoryFile, Document] = {}
        self._own: dict[Layer, list[MemoryFile]] = {}
        self._folders: dict[Layer, list[Path]] = {}
        self._messages_in = current_language()  # a document keeps its notices as they were worded
        known = dict(previous._documents) if previous and previous._messages_in == self._messages_in else {}
        self._documents: dict[MemoryFile, Document] = {f: known[f] for f in self.discovery.files if f in known}

    @property
    def root(self) -> Path:
        return self.workspace.root

    @property
    def is_empty(self) -> bool:
        return all(file.outside for file in self.discovery.files)

    def files(self, layer: Layer | None = None) -> list[MemoryFile]:
        return list(self._by_layer[layer] if layer else self.discovery.files)

    def read(self, file: MemoryFile) -> Document:
        """Return a file's document, without rules that were copied into it from a restricted file."""
        if file.layer is not Layer.RULES:
            return self._as_stored(file)
        if file not in self._rules:
            whole = self._as_stored(file)
            withheld = restricted_copies(whole.page, self.rules_as_stored(), self.workspace)
            self._rules[file] = whole.without(withheld) if withheld and not whole.sensitivity.is_restricted else whole
        return self._rules[file]

    def rules_as_stored(self) -> list[Document]:
        """Return the rules files whole, with nothing withheld."""
        return [self._as_stored(file) for file in self._by_layer[Layer.RULES]]

    def _as_stored(self, file: MemoryFile) -> Document:
        """Return a file's whole document, reading it the first time."""
        checkpoint()
        return self._documents.get(file) or self._documents.setdefault(file, Document(file))

    def documents(self, layer: Layer | None = None) -> list[Document]:
        return [self.read(file) for file in self.files(layer)]

    def own_documents(self, layer: Layer) -> list[Document]:
        """Return the layer's documents that lie in the project itself, which Lamina may add to."""
        if layer not in self._own:
            holds_folder = cache(lambda name: self.workspace.holds(self.root / name))  # resolving each file is slow
            self._own[layer] = [
                file
                for file in self.files(layer)
                if not file.private
                and (self.workspace.holds(file.path) if os.path.islink(file.path) else holds_folder(dirname(file.name)))
            ]
        return [self.read(file) for file in self._own[layer]]

    def open_documents(self, layer: Layer) -> list[Document]:
        """Return the documents that untagged text can join without becoming more public, or hidden from Claude."""
        own = (doc for doc in self.own_documents(layer) if not self.is_only_read(doc))
        return [doc for doc in own if doc.sensitivity is Sensitivity.INTERNAL and not doc.binary]

    def is_only_read(self, document: Document) -> bool:
        """True for another tool's file, and for facts or a second status found by evidence.

        Lamina neither adds to those nor checks them.
        """
        is_second = document.layer is Layer.STATUS and any(document.name == s.name for s in self.discovery.statuses[1:])
        is_aside = bool(document.owner) or document.layer is Layer.FACTS or is_second
        return is_aside and document.name in self.discovery.unconfirmed

    def has(self, name: str) -> bool:
        """True if a memory file has this name."""
        return name in self._by_name

    def find(self, name: str) -> Document | None:
        """Return the document with this name, if it is memory."""
        file = self._by_name.get(name)
        return self.read(file) if file else None

    def at(self, path: Path) -> Document | None:
        """Return the document at this path, if it is memory."""
        return self.find(self.workspace.name_of(path))

    def why_passed_over(self, path: Path) -> str:
        """Say why a git-ignored file is not read, and how to change that. Empty for any other."""
        if (name := self.workspace.name_of(Path(os.path.realpath(path)))) not in self.discovery.passed_over:
            return ""
        return tr(
            "Git ignores it, so it is memory only if you allow it: in the doctor, or with `lamina allow {name}`.",
            name=name,
        )

    def folders(self, layer: Layer) -> list[Path]:
        """Return the project's folders whose name puts them in this layer, even if they are empty."""
        if layer not in self._folders:
            named = ((f, self.workspace.name_of(f)) for f in self.discovery.folders if f.is_relative_to(self.root))
            self._folders[layer] = [f for f, name in named if patterns.layer_of(fold(f"{name}/x.md")) is layer]
        return list(self._folders[layer])

    def notices(self, documents: Iterable[Document] = ()) -> list[Notice]:
        return [*self.discovery.notices, *(notice for document in documents for notice in document.notices)]

    def shelved(self, shelf: str) -> list[Document]:
        """Return the documents in an archived exercise's folder."""
        return [self.read(file) for file in self._by_shelf.get(shelf, ())]

    def tag_of_shelf(self, shelf: str) -> Sensitivity:
        """Return the strictest tag among an archived exercise's files, which its title shares."""
        return max((each.sensitivity for each in self.shelved(shelf)), default=Sensitivity.INTERNAL)

    def is_named_after_restricted(self, name: str) -> bool:
        """True for a file in an archive folder whose name has the title of an exercise that is now restricted."""
        shelf = shelf_of(name)
        return bool(shelf) and not _UNTITLED_SHELF.fullmatch(shelf) and self.tag_of_shelf(shelf).is_restricted

    @cached_property
    def _by_shelf(self) -> dict[str, list[MemoryFile]]:
        found: dict[str, list[MemoryFile]] = {}
        for file in self._by_layer[Layer.ARCHIVE]:
            found.setdefault(shelf_of(file.name), []).append(file)
        return found

    def for_claude(self, document: Document, text: str, *, personal: bool = False) -> str | None:
        """Return text from this document as Claude may have it, or None if it is restricted."""
        if self.is_named_after_restricted(document.name):
            return None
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
        """The fingerprints of matches that the user has said are not credentials."""
        return harmless_matches(self.workspace)

    @cached_property
    def language(self) -> str:
        """The project's language, for a layer that has no text of its own to go by."""
        layers = (Layer.STATUS, Layer.JOURNAL, Layer.RULES)
        detected = (
            detect(self.read(file).page.text) for layer in layers for file in self.files(layer)[:1] if not file.outside
        )
        return self.workspace.config.language or next(filter(None, detected), "en")

    @cached_property
    def _by_layer(self) -> dict[Layer, list[MemoryFile]]:
        found: dict[Layer, list[MemoryFile]] = {layer: [] for layer in Layer}
        for file in self.discovery.files:
            found[file.layer].append(file)
        return found

    @cached_property
    def _by_name(self) -> dict[str, MemoryFile]:
        return {file.name: file for file in self.discovery.files}


def shelf_of(name: str) -> str:
    """Return the archived exercise's folder that a file is in, or ""."""
    return name.removeprefix(_SHELVES).partition("/")[0] if name.startswith(_SHELVES) else ""
