"""Wording the status line. It runs after every reply, so it only reads what was counted earlier."""

import os
import time

from lamina.core.sessions.window_sizes import note_window_size
from lamina.core.workspace.connection import Connection, read_small, stamp_of, write_small

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FRESH_SECONDS = 300


def counts_file(data: str) -> str:
    return os.path.join(data, "statusline.json")


def last_change(data: str) -> str:
    """Return a mark that differs after every change to the memory, and after every undo."""
    return stamp_of(os.path.join(data, "history"))


def status_line(connection: Connection | None, session: str, window: "dict[str, Any]") -> "tuple[str, bool]":
    """Return the line, and whether what waits has to be counted again. Counts that a change outdated are left out."""
    size, used = window.get("context_window_size"), window.get("used_percentage")
    size = size if type(size) is int and size > 0 else 0
    parts = [_share(used, size)] if type(used) in (int, float) else []
    if connection is None:
        return " · ".join(parts), False
    is_new_session = bool(session and size) and note_window_size(connection.data, session, size)
    counts, change = read_small(counts_file(connection.data)), last_change(connection.data)
    if counts.get("counted_after") == change:
        unwrapped = sum(sessions != [session] for sessions in counts["unwrapped"])
        parts += [f"{unwrapped} unwrapped"] if unwrapped else []
        parts += [f"{counts['reviews']} to review"] if counts["reviews"] else []
    is_recent = 0 <= time.time() - counts.get("asked", 0) < _FRESH_SECONDS
    is_due = is_new_session or not is_recent or counts.get("asked_after") != change
    if is_due:  # noted first, so that the next replies do not ask too
        write_small(counts_file(connection.data), counts | {"asked": time.time(), "asked_after": change})
    return " · ".join(parts), is_due


def _share(used: "Any", size: int) -> str:
    whole = f"{size / 1e6:g}M" if size >= 1_000_000 else f"{size // 1000}k" if size else "the window"
    return f"{used:.0f}% of {whole}"
