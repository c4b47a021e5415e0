"""The real size of each recent session's context window. Only Claude Code's status line reports it."""

import os

from lamina.core.workspace.connection import read_small, write_small

_SESSIONS_KEPT = 50


def window_size(data: str, session: str) -> int | None:
    """Return the size in tokens that was last reported for a session, if any was."""
    size: int | None = read_small(_path(data)).get("sizes", {}).get(session)
    return size


def note_window_size(data: str, session: str, size: int) -> bool:
    """Keep a session's window size. Returns whether that was news."""
    sizes = read_small(_path(data)).get("sizes", {})
    if sizes.pop(session, None) == size:
        return False
    write_small(_path(data), {"sizes": dict([*sizes.items(), (session, size)][-_SESSIONS_KEPT:])})
    return True


def _path(data: str) -> str:
    return os.path.join(data, "windows.json")
