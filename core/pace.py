"""Lets long work report its progress, and lets whoever runs it pause or cancel it.

Python's threads take turns on one core, so work that cannot be paused slows every key down for as long as it lasts.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
_pacer: ContextVar[Callable[[], object] | None] = ContextVar("pacer", default=None)
Progress = Callable[[int, int], object]
"""Takes how much is done, and of how much. It may raise to cancel the work."""


def checkpoint() -> None:
    """Let whoever runs this work pause or cancel it. It may sleep or raise, so never call it while writing."""
    if pacer := _pacer.get():
        pacer()


def paced(items: Iterable[T]) -> Iterator[T]:
    """Yield the items, letting the work be paused or cancelled before each."""
    for item in items:
        checkpoint()
        yield item


@contextmanager
def paced_by(pacer: Callable[[], object] | None) -> Iterator[None]:
    """Have `pacer` called at every checkpoint inside the `with` block."""
    token = _pacer.set(pacer)
    try:
        yield
    finally:
        _pacer.reset(token)


def usable_cores() -> int:
    """Return how many cores this process, and those that it starts, may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
