"""Noticing changes to the memory, whoever makes them."""

import threading
from collections.abc import Callable
from pathlib import Path

from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

_QUIET_MS = 80
_LONGEST_MS = 800
_POLL_SECONDS = 2.0
_RELEVANT = (*MARKDOWN_SUFFIXES, ".json", ".jsonl", ".toml", ".yaml", ".yml", ".gitignore")


class Watcher:
    """Watches folders, not files, so that an editor's save-by-rename is seen; and not whole trees."""

    def __init__(self, changed: Callable[[], object], suffixes: tuple[str, ...] = _RELEVANT) -> None:
        self._changed, self._suffixes = changed, suffixes
        self._watched: tuple[tuple[Path, ...], Path | None] | None = None
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def follow(self, folders: tuple[Path, ...], exercise: Path | None = None) -> None:
        if (folders, exercise) != self._watched:
            self._stop.set()
            self._watched, self._stop = (folders, exercise), threading.Event()
            thread = threading.Thread(target=self._watch, args=(folders, exercise, self._stop), daemon=True)
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
            if folders:
                thread.start()

    def close(self) -> None:
        self._stop.set()
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(timeout=1)

    def _watch(self, folders: tuple[Path, ...], exercise: Path | None, stop: threading.Event) -> None:
        from watchfiles import watch

        def matters(_: object, name: str) -> bool:
            path = Path(name)
            if exercise and path.is_relative_to(exercise):
                return True
            return name.lower().endswith(self._suffixes) or (not path.suffix and path.name != ".git")

        try:
            # The first timeout stands for whatever changed before the watch was in place.
            caught_up = False
            for changes in watch(
                *folders, watch_filter=matters, debounce=_LONGEST_MS, step=_QUIET_MS, stop_event=stop, recursive=False,
                rust_timeout=1000, yield_on_timeout=True, ignore_permission_denied=True, raise_interrupt=False,
            ):  # fmt: skip
                if changes or not caught_up:
                    caught_up = True
                    self._changed()
        except (OSError, RuntimeError, ValueError):  # a folder vanished, or the system has no watches left
            while not stop.wait(_POLL_SECONDS):
                self._changed()
