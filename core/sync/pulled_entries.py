"""Which journal entries a sync brought from another machine."""

from collections.abc import Callable, Sequence

from lamina.core.changes.history import History
from lamina.core.errors import UserError
from lamina.core.layers.journal.entries import JournalEntry
from lamina.core.layers.memory import Memory
from lamina.core.text.decoding import decode
from lamina.core.text.splice import split_lines

SYNC_TAG = "sync"


def written_here(memory: Memory, entries: Sequence[JournalEntry]) -> Callable[[JournalEntry], bool]:
    """Return a test of whether one of these entries was written on this machine, and not brought by a sync."""
    history = History(memory.workspace)
    syncs = list(history.tagged(SYNC_TAG)) if entries else []
    journal = {entry.document.name for entry in entries}
    texts: dict[str, tuple[str, str]] = {}

    def sync_brought(number: str, entry: JournalEntry) -> bool:
        """True if this sync brought the entry. One that it only renamed, or merged with others, was there before."""
        if number not in texts:
            try:
                changes = history.unpack([c for c in history.record(number)["changes"] if c["path"] in journal])
            except UserError:
                changes = ()
            texts[number] = _joined_text(*(c.before for c in changes)), _joined_text(*(c.after for c in changes))
        mark = str(entry.stamp or "\n".join(entry.document.page.lines[entry.start : entry.stop]).strip())
        return mark in texts[number][1] and mark not in texts[number][0]

    return lambda entry: not any(sync_brought(past.id, entry) for past in syncs if entry.document.name in past.paths)


def _joined_text(*contents: bytes | None) -> str:
    return "\n".join(line for content in contents for line in split_lines(decode(content or b"").text))
