"""When the last session ended."""

from datetime import datetime, time

from lamina.core import clock
from lamina.core.layers.journal import Entry, entries
from lamina.core.layers.memory import Memory


def last_wrap_up(memory: Memory) -> datetime | None:
    return next((entry.written or end_of_day(entry) for entry in reversed(entries(memory))), None)


def end_of_day(entry: Entry) -> datetime:
    if entry.date is None:
        return entry.document.modified
    return min(datetime.combine(entry.date, time.max).astimezone(), clock.now())
