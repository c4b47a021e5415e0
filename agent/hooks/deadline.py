"""Giving up in time, rather than hold up the session."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class Overdue(BaseException):
    """Not an `Exception`, so that no handler on the way takes it for a file's fault and carries on."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Windows has no timer signal, so there the hook's own `timeout` is the limit."""
    if sys.platform == "win32":
        yield
        return

    def give_up(*_: object) -> None:
        raise Overdue

    previous = signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    except Overdue:
        raise TimeoutError(f"it gave up after {seconds:g} seconds") from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
