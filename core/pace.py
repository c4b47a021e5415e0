"""Points in long work at which whoever runs it may pause it or end it.

Python's threads take turns on one core, so work that cannot be paused slows every key down for as long as it lasts.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_pacer: ContextVar[Callable[[], object] | None] = ContextVar("pacer", default=None)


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
