"""When the user's last session ended, and whether there was one."""

from datetime import datetime

from lamina.core.layers.memory import Memory
from lamina.core.sessions.library import Library
from lamina.core.work.closing import end_of_day
from lamina.core.work.my_commits import own_entries
from lamina.core.workspace import git


def last_wrap_up(memory: Memory) -> datetime | None:
    """Return the time of the user's latest journal entry, or None. One that was rebuilt is no wrap-up."""
    for entry in [each for each in own_entries(memory) if not each.is_rebuilt][-1:]:
        return entry.written or (end_of_day(entry.date) if entry.date else entry.document.modified)
    return None


def has_a_past(memory: Memory, library: Library) -> bool:
    """True if there are commits or sessions to rebuild a journal from."""
    return bool(git.head(memory.root) or library.listing(limit=1))
