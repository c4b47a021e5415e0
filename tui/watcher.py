"""Noticing changes to the memory, whoever makes them."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

_QUIET_MS = 80
_LONGEST_MS = 800
_POLL_SECONDS = 2.0
_RELEVANT = (*MARKDOWN_SUFFIXES, ".json", ".jsonl", ".toml", ".yaml", ".yml", ".gitignore")


class Watcher:
    """Calls back when files change. It watches single folders, so that an editor's save-by-rename is seen."""

    def __init__(self, changed: Callable[[], object], suffixes: tuple[str, ...] = _RELEVANT) -> None:
        self._changed, self._suffixes = changed, suffixes
        self._watched: tuple[tuple[Path, ...], Path | None] | None = None
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def follow(self, folders: tuple[Path, ...], exercise: Path | None = None) -> None:
        """Start watching these folders, in place of the earlier ones."""
        if (folders, exercise) != self._watched:
            self._stop.set()
            self._watched, self._stop = (folders, exercise), threading.Event()
            thread = threading.Thread(
                target=self._watch_until_stopped, args=(folders, exercise, self._stop), daemon=True
            )
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
            if folders:
                thread.start()

    def close(self) -> None:
        self._stop.set()
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(timeout=1)

    def _watch_until_stopped(self, folders: tuple[Path, ...], exercise: Path | None, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._watch_until_a_folder_goes(folders, exercise, stop)
            except (OSError, RuntimeError, ValueError):  # a folder is missing, or the system has no watches left
                self._changed()
                stop.wait(_POLL_SECONDS)

    def _watch_until_a_folder_goes(
        self, folders: tuple[Path, ...], exercise: Path | None, stop: threading.Event
    ) -> None:
        """Report changes until a watched folder is removed or replaced, as by `git switch`, which ends its watch."""
        from watchfiles import Change, watch

        on_the_way = {path for folder in folders for path in (folder, *folder.parents)}

        def is_relevant(change: Change, name: str) -> bool:
            path = Path(name)
            if path in on_the_way or (exercise and path.is_relative_to(exercise)):
                return True
            if name.lower().endswith(self._suffixes):
                return True
            return path.name != ".git" and (not path.suffix or (change is Change.added and os.path.isdir(name)))

        # The first timeout stands for whatever changed before the watch was in place.
        caught_up = False
        for changes in watch(
            *folders, watch_filter=is_relevant, debounce=_LONGEST_MS, step=_QUIET_MS, stop_event=stop, recursive=False,
            rust_timeout=1000, yield_on_timeout=True, ignore_permission_denied=True, raise_interrupt=False,
        ):  # fmt: skip
            if changes or not caught_up:
                caught_up = True
                self._changed()
            if any(change is not Change.modified and Path(name) in on_the_way for change, name in changes):
                return
