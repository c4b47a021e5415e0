"""Lets long work report how far it is, and lets whoever runs it pause or end it.

Python's threads take turns on one core, so work that cannot be paused slows every key down for as long as it lasts.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
_pacer: ContextVar[Callable[[], object] | None] = ContextVar("pacer", default=None)
Progress = Callable[[int, int], object]
"""Takes how much is done, and of how much. It may raise to cancel the work."""


def checkpoint() -> None:
    """Only for code that reads and works out: this may sleep, or raise."""
    if pacer := _pacer.get():
        pacer()


def paced(items: Iterable[T]) -> Iterator[T]:
    for item in items:
        checkpoint()
        yield item


@contextmanager
def paced_by(pacer: Callable[[], object] | None) -> Iterator[None]:
    token = _pacer.set(pacer)
    try:
        yield
    finally:
        _pacer.reset(token)
