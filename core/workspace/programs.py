"""What differs between systems in naming another program, in finding it, and in ending it."""

import errno
import os
import shlex
import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen


def split_command(command: str) -> list[str]:
    """Split a command line into words, without their quotes. Raises ValueError if a quote is never closed."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":  # a backslash parts folders there, and an apostrophe may be in their names
        words.escape, words.quotes = "", '"'
    return list(words)


def full_path(program: str) -> str:
    """Return the name to start a program by: on Windows its full path, or FileNotFoundError if it has none.

    By itself, Windows would miss `code.cmd`, and look first in the current folder, which may be a stranger's.
    """
    if sys.platform != "win32":
        return program
    suffixes = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
    names = [program] if os.path.splitext(program)[1].lower() in suffixes else [program + each for each in suffixes]
    folders = [""] if os.path.dirname(program) else filter(os.path.isabs, os.get_exec_path())
    paths = (os.path.join(folder, name) for folder in folders for name in names)
    if found := next(filter(os.path.isfile, paths), None):
        return found
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), program)


def installed(program: str) -> str | None:
    """Return a program's full path, or None if it is not installed."""
    import shutil

    try:
        return full_path(program) if sys.platform == "win32" else shutil.which(program)
    except FileNotFoundError:
        return None


def end_with_its_children(process: "Popen[bytes]", *, by_force: bool) -> None:
    """End a process that was started in its own session, and its children. On Windows it ends alone."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL if by_force else signal.SIGTERM)
