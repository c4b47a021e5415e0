"""A line on stderr that shows slow work. It is drawn on a terminal only, and only once the work has taken a while."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

_DELAY = 0.4
_INTERVAL = 0.1
_WIPE = "\r\x1b[K"
_CELLS = 20


@dataclass
class Progress:
    """Call it as the work goes on. Until then, the line shows the time that has passed."""

    label: str
    share: float | None = None
    started: float = field(default_factory=time.monotonic)

    def __call__(self, done: int, total: int, label: str = "") -> None:
        self.label, self.share = label or self.label, min(1, done / max(1, total))

    def __str__(self) -> str:
        if self.share in (None, 1):  # after the last step that is counted, there may be more to do
            return f"{self.label}… {time.monotonic() - self.started:.0f} s"
        return f"{self.label} {'▰' * round(self.share * _CELLS):▱<{_CELLS}} {self.share:.0%}"


class _ProgressLine:
    """It shows the innermost work, from a thread, so that it moves while the work cannot report."""

    def __init__(self) -> None:
        self.works: list[Progress] = []
        self.turn = threading.RLock()
        self._is_drawn = False

    def draw_until(self, finished: threading.Event) -> None:
        pause = _DELAY
        while not finished.wait(pause):
            pause = _INTERVAL
            with self.turn, suppress(OSError):
                if self.works:
                    width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                    self._write(str(self.works[-1])[: width - 1])  # a line that wraps cannot be wiped

    def wipe(self) -> None:
        if self._is_drawn:
            with suppress(OSError):
                self._write("")

    def _write(self, text: str) -> None:
        self._is_drawn = bool(text)
        sys.stderr.write(_WIPE + text)
        sys.stderr.flush()


_line = _ProgressLine()


def is_shown() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


@contextmanager
def working(label: str) -> Iterator[Progress]:
    """Ask the user nothing inside it: the line would be drawn over the question."""
    finished = threading.Event()
    if not _line.works and is_shown():
        threading.Thread(target=_line.draw_until, args=(finished,), daemon=True).start()
    _line.works.append(progress := Progress(label))
    try:
        yield progress
    finally:
        finished.set()
        with out_of_the_way():
            _line.works.pop()


@contextmanager
def out_of_the_way() -> Iterator[None]:
    with _line.turn:
        _line.wipe()
        yield
