"""When the user's last session ended, and whether there was one."""

from datetime import datetime, time

from lamina.core import clock
from lamina.core.layers.journal.entries import JournalEntry
from lamina.core.layers.memory import Memory
from lamina.core.sessions.library import Library
from lamina.core.workspace import git
from lamina.core.wrapup.my_commits import own_entries


def last_wrap_up(memory: Memory) -> datetime | None:
    """Return the time of the user's latest journal entry, or None."""
    return next((entry.written or end_of_day(entry) for entry in reversed(own_entries(memory))), None)


def has_a_past(memory: Memory, library: Library) -> bool:
    """True if there are commits or sessions to rebuild a journal from."""
    return bool(git.head(memory.root) or library.listing(limit=1))


def end_of_day(entry: JournalEntry) -> datetime:
    """Return the latest time at which the entry can have been written."""
    if entry.date is None:
        return entry.document.modified
    return min(datetime.combine(entry.date, time.max).astimezone(), clock.now())
