"""What differs between systems in naming another program, and in ending it."""

import os
import shlex
import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen


def split_command(command: str) -> list[str]:
    """Its words, without their quotes. Raises ValueError if a quote is never closed."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":  # a backslash parts folders there, and an apostrophe may be in their names
        words.escape, words.quotes = "", '"'
    return list(words)


def end_with_its_children(process: "Popen[bytes]", *, by_force: bool) -> None:
    """For a process that was started in a session of its own. Windows has none, so there it ends alone."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL if by_force else signal.SIGTERM)
