"""The journal: its entries, oldest first, whether each has a file or shares one."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.draft import items_by_topic
from lamina.core.layers.log_order import SESSION_TITLE, has_newest_entry_first
from lamina.core.layers.memory import Memory
from lamina.core.pace import paced
from lamina.core.text.dates.parse import find_date, parse_moment
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Item, Section
from lamina.core.text.regex import regex
from lamina.core.text.words import plain
from lamina.core.workspace.layer import Layer

ALONE = "alone"
RECONSTRUCTED = {
    "en": "> Reconstructed from git history and session transcripts.",
    "es": "> Reconstruido a partir del historial de git y de las sesiones.",
}
_STAMP = regex(r"<!-- lamina: written (\S+)(?: at ([0-9a-f]+))?(?: for ([\w,-]+))?(?: (alone|on \S+))? -->")


class Stamp(NamedTuple):
    """A comment that closes an entry. It tells the next wrap-up where this session ended."""

    time: datetime
    commit: str | None
    sessions: tuple[str, ...] = ()
    scope: str = ""
    """What it closes besides those: all earlier work if empty, nothing if `ALONE`, or else `scope_of` a branch."""

    def __str__(self) -> str:
        commit = f" at {self.commit}" if self.commit else ""
        sessions = f" for {','.join(self.sessions)}" if self.sessions else ""
        scope = f" {self.scope}" if self.scope else ""
        return f"<!-- lamina: written {self.time.isoformat(timespec='seconds')}{commit}{sessions}{scope} -->"


def short_id(session: str) -> str:
    """Return enough of a session's ID to tell it by. Codex's begin with the time, so a minute's all start alike."""
    return session[: 13 if session.startswith("0") and session[13:15] == "-7" else 8]


def scope_of(branch: str) -> str:
    """Return a stamp's scope for all the work on one branch."""
    return f"on {quote(branch, errors='replace') or '-'}"


@dataclass(frozen=True)
class JournalEntry:
    document: Document
    title: str
    date: date | None
    start: int
    stop: int
    heading: Section | None = None
    """Set when the entry shares its file with others."""

    @cached_property
    def stamp(self) -> Stamp | None:
        """The entry's closing comment, with its time, commit and sessions, or None."""
        for line in reversed(self.document.page.lines[self.start : self.stop]):
            if (match := _STAMP.match(line.replace("\xa0", " "))) and (time := parse_moment(match[1])):
                return Stamp(time, match[2], tuple(match[3].split(",")) if match[3] else (), match[4] or "")
        return None

    @cached_property
    def items(self) -> dict[Topic, list[Item]]:
        """The entry's items, by topic."""
        return items_by_topic(self.document.page, self.start, self.stop)

    @property
    def is_aside(self) -> bool:
        """True for a note that was added in the middle of a session, and tells of no work."""
        return self.stamp is not None and not self.stamp.sessions and not self.items[Topic.SHIPPED]

    @cached_property
    def is_rebuilt(self) -> bool:
        """True if it was made afterwards from git and sessions, and not by a wrap-up."""
        return any(line.strip() in RECONSTRUCTED.values() for line in self.document.page.lines[self.start : self.stop])

    def closes(self, branch: str, session: str = "") -> bool:
        """True if this entry stands for the earlier work on a branch, or in one session on it."""
        stamp = self.stamp
        return not stamp or stamp.scope in ("", scope_of(branch)) or short_id(session) in stamp.sessions

    @property
    def written(self) -> datetime | None:
        """When it was written, if that is known to the minute."""
        if self.stamp:
            return self.stamp.time
        return self.document.modified if self.document.modified.date() == self.date else None

    @cached_property
    def summary(self) -> str:
        """A line for the timeline: the title, unless that is only a number and a date."""
        if len(re.findall(r"[^\W\d_]", SESSION_TITLE.sub("", self.title))) > 3:
            return re.sub(r"[\s(—–-]*\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d)?[):—–-]*", " ", self.title[:300]).strip(" —–-")
        first = next((items[0] for items in self.items.values() if items), None)
        first = first or next(self.document.page.items(self.start, self.stop), None)
        return plain(first.text[:300]) if first else self.title


@once
def entries(memory: Memory) -> list[JournalEntry]:
    """Return every journal entry, oldest first."""
    documents = [doc for doc in memory.documents(Layer.JOURNAL) if not doc.describes_its_folder]
    documents.sort(key=lambda document: _natural_sort_key(document.name))
    found: list[tuple[date, JournalEntry]] = []
    for document in paced(documents):
        # An undated entry sorts with the one that is numbered before it.
        for entry in _entries_in(document):
            found.append((entry.date or (found[-1][0] if found else date.min), entry))
    return [entry for _, entry in sorted(found, key=lambda pair: (pair[0], *_order_within_a_day(pair[1])))]


def _entries_in(document: Document) -> list[JournalEntry]:
    page, named_day = document.page, _date_in_path(document.path)
    headings = _entry_headings(document, named_day)
    if not headings:
        return [JournalEntry(document, document.title, named_day or document.stated_date, 0, len(page.lines))]
    stops = [*(heading.start for heading in headings[1:]), len(page.lines)]
    found = [
        JournalEntry(
            document, plain(heading.title), find_date(heading.title) or named_day, heading.start, stop, heading
        )
        for heading, stop in zip(headings, stops, strict=True)
    ]
    if has_newest_entry_first(headings):
        found.reverse()
    if named_day and any(page.items(0, headings[0].start)):
        found.insert(0, JournalEntry(document, document.title, named_day, 0, headings[0].start))
    return found


def _date_in_path(path: Path) -> date | None:
    """Return the date in a file's name, or spread over its folders as in `2026/03/02.md`."""
    in_folders = re.search(r"20\d\d[/-]\d\d/\d\d(?!\d)[^/]*$", path.as_posix())
    return find_date(path.name) or (find_date(in_folders[0]) if in_folders else None)


def _entry_headings(document: Document, named_day: date | None) -> list[Section]:
    """Return the headings that each start an entry. There are none where the whole file is one entry."""
    sections = document.page.sections
    if sum(section.level == 1 for section in sections) == 1 and sections[0].level == 1:
        sections = sections[1:]
    if named_day:
        found = [section for section in sections if SESSION_TITLE.search(section.title)]
    elif re.match(r"\D*\d{1,3}(?!\d)|0\d{3}", document.path.stem) and not document.path.parent.name.isdigit():
        return []  # numbered files are entries themselves
    else:
        found = [s for s in sections if find_date(s.title)] or [s for s in sections if SESSION_TITLE.search(s.title)]
    top = min((section.level for section in found), default=0)
    return [section for section in found if section.level == top]


def _order_within_a_day(entry: JournalEntry) -> tuple[float, int]:
    """Return a sort key for the entries of one day. Those with no known time keep their order, and come first."""
    # In a shared file, the time of the file is that of its last entry only.
    ends_its_file = entry.stop == len(entry.document.page.lines)
    if entry.written is None or not (entry.stamp or ends_its_file):
        return 0, 0
    return entry.written.timestamp(), entry.document.file.modified_ns if entry.stamp else 0


def _natural_sort_key(name: str) -> list[tuple[int, str]]:
    return [(int(digits or -1), text) for digits, text in re.findall(r"(\d{0,18})(\D*)", name)]
