"""Saving what the user types as they type it, so that neither Esc nor a crash loses it."""

import threading
from collections.abc import Callable
from contextlib import suppress

from textual.dom import DOMNode

from lamina.core.layers.memory import Memory
from lamina.core.layers.saved_typing import discard_unsent, keep_unsent, unsent
from lamina.core.workspace.storage import Record
from lamina.core.workspace.workspace import Workspace
from lamina.tui.background import in_background


class Autosave:
    """Saves one draft in the background, always its latest version. Get one from `Services.autosave`."""

    def __init__(self, node: DOMNode, workspace: Workspace, memory: Callable[[], Memory], name: str) -> None:
        self._node, self._workspace, self._memory, self._name = node, workspace, memory, name
        self._lock = threading.Lock()
        self._latest: list[Record | None] = []
        self._written: list[Record | None] = self._latest

    def read(self) -> Record | None:
        """Return the saved draft, or None. It reads the disk, so call it in background work."""
        self._write_latest()
        return unsent(self._workspace, self._name)

    def keep(self, content: Record | None) -> None:
        """Save the content in the background. None discards the draft."""
        self._latest = [content]
        in_background(self._node, self._write_latest, replacing=f"keep {self._name}")

    def flush(self) -> None:
        with suppress(OSError):
            self._write_latest()

    def _write_latest(self) -> None:
        with self._lock:
            if (latest := self._latest) is self._written:
                return
            if latest[0] is None:
                discard_unsent(self._workspace, self._name)
            else:
                keep_unsent(self._memory(), self._name, latest[0])
            self._written = latest
