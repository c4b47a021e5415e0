"""Giving up in time, rather than hold up the session."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


class Overdue(BaseException):
    """Raised when time is up. It is not an `Exception`, so that no handler on the way swallows it."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Interrupt the block with TimeoutError after so many seconds."""
    try:
        with _alarm(seconds):
            yield
    except Overdue:
        raise TimeoutError(f"it gave up after {seconds:g} seconds") from None


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Raise Overdue inside the block after so many seconds, by a signal."""
    with ExitStack() as afterwards:
        if sys.platform == "win32":  # which has no timer signal, so a thread stands in for one
            from threading import Timer

            afterwards.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, _raise_overdue))
            (timer := Timer(seconds, signal.raise_signal, [signal.SIGINT])).start()
            afterwards.callback(timer.join)
            afterwards.callback(timer.cancel)
        else:
            afterwards.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, _raise_overdue))
            afterwards.callback(signal.setitimer, signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_REAL, seconds)
        yield


def _raise_overdue(*_: object) -> None:
    raise Overdue
