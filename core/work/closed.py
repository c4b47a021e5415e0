"""Which sessions the end hook has seen close. One that it has not may still be running."""

import os

from lamina.core.workspace.connection import read_small, write_small

IDLE_SECONDS = 45 * 60
"""After so long without a word, a session is taken to be over."""


def note_closed(data: str, session: str, moment: float) -> None:
    write_small(_path(data, session), {"closed": moment})


def may_be_running(data: str, session: str, last_word: float, now: float) -> bool:
    """True if a session spoke not long ago, and has not closed since."""
    return now - last_word < IDLE_SECONDS and not has_closed(data, session, last_word)


def has_closed(data: str, session: str, last_word: float) -> bool:
    return bool(read_small(_path(data, session)).get("closed", 0) >= last_word)


def _path(data: str, session: str) -> str:
    return os.path.join(data, "bookmarks", f"{session}-closed.json")
