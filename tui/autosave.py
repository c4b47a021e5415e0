"""Saving what the user types as they type it, so that neither Esc nor a crash loses it."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from lamina.core.layers.saved_typing import discard_unsent, keep_unsent, unsent
from lamina.core.workspace.storage import Record
from lamina.tui.background import in_background

if TYPE_CHECKING:
    from lamina.tui.app import LaminaApp


class Keeper:
    """Writes in the background, always the latest version. Get one from `LaminaApp.keeper`."""

    def __init__(self, app: "LaminaApp", name: str) -> None:
        self._app, self._name = app, name
        self._turn = threading.Lock()
        self._latest: list[Record | None] = []
        self._written: list[Record | None] = self._latest

    def read(self) -> Record | None:
        """Reads the disk, so it belongs in background work."""
        self._write()
        return unsent(self._app.workspace, self._name)

    def keep(self, content: Record | None) -> None:
        """None discards the draft."""
        self._latest = [content]
        in_background(self._app, self._write, replacing=f"keep {self._name}")

    def flush(self) -> None:
        with suppress(OSError):
            self._write()

    def _write(self) -> None:
        with self._turn:
            if (latest := self._latest) is self._written:
                return
            if latest[0] is None:
                discard_unsent(self._app.workspace, self._name)
            else:
                keep_unsent(self._app.current_memory(), self._name, latest[0])
            self._written = latest
