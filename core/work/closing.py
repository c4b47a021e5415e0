"""Which journal entry last closed a branch or a session, and when."""

from datetime import date, datetime, time

from lamina.core import clock
from lamina.core.layers.caching import once
from lamina.core.layers.journal.entries import JournalEntry
from lamina.core.layers.memory import Memory
from lamina.core.sync.pulled_entries import written_here
from lamina.core.work.my_commits import own_entries
from lamina.core.workspace import git


class Closings:
    """The user's own entries, as marks of where new work begins.

    Another machine's entry knows nothing of this machine's sessions and edits, nor of commits that it lacked.
    """

    def __init__(self, memory: Memory, adopted: JournalEntry | None = None) -> None:
        self._memory = memory
        self.journal = [entry for entry in own_entries(memory) if entry is not adopted]
        self.is_local = written_here(memory, self.journal)

    def of_everything(self) -> datetime | None:
        """Return the time of the last entry that closed all the work before it."""
        whole = (each for each in reversed(self.journal) if not (each.stamp and each.stamp.scope))
        return next((time_of(self._memory, each) for each in whole if not each.is_aside and self.is_local(each)), None)

    def time_for(self, branch: str, session: str = "") -> datetime | None:
        """Return the time of the last entry that closed this branch, or this session on it."""
        closing = (each for each in reversed(self.journal) if each.closes(branch, session) and not each.is_aside)
        return next((time_of(self._memory, each) for each in closing if self.is_local(each)), None)


def time_of(memory: Memory, entry: JournalEntry) -> datetime:
    """Return when a journal entry was written: its stamp's time, or else the best guess."""
    if entry.stamp:
        return entry.stamp.time
    committed = _last_commit_time(memory, entry.document.name)
    if entry.date is None:
        return committed or entry.document.modified
    on_its_day = [
        moment for moment in (committed, entry.written) if moment and moment.astimezone().date() == entry.date
    ]
    return min(on_its_day, default=end_of_day(entry.date))


def end_of_day(day: date) -> datetime:
    """Return the latest time at which an entry of this day can have been written."""
    return min(datetime.combine(day, time.max).astimezone(), clock.now())


@once
def _last_commit_time(memory: Memory, name: str) -> datetime | None:
    return git.last_commit_time(memory.root, name)
