"""The draft of a journal entry, and the parts of an entry that is written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lamina.core.text.headings import JOURNAL_TOPICS, Topic, topic_of
from lamina.core.text.markdown import Item, Kind, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.splice import split_lines
from lamina.core.text.words import fingerprint, fold

_LABEL = regex(r"\s*(?:\*\*([^*]{1,60})\*\*[:：]?|([^\W\d][\w ']{0,30})[:：])\s*$")
_NOTHING = {"none", "nothing", "n/a", "na", "nada", "ninguna", "ninguno", "无", "", "none yet", "nothing yet"}
_LABEL_LEVEL = 7


@dataclass
class Draft:
    """A journal entry's content, with a list of items for each topic. `state` goes to the status only."""

    shipped: list[str] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)
    learned: list[str] = field(default_factory=list)
    unclear: list[str] = field(default_factory=list)
    next: list[str] = field(default_factory=list)
    state: list[str] = field(default_factory=list)
    title: str = ""
    other: dict[str, str] = field(default_factory=dict)
    """Text under headings that Lamina does not know, kept as it was given."""
    closed: list[str] | None = None
    """The IDs of the status's open items that it closes. With None, those that it reports in their own words."""
    branches: list[str] = field(default_factory=list)
    """Those that it tells of."""
    state_label: str = ""
    """Goes before each line of the State in the status, where that has other branches' too."""

    def __getitem__(self, topic: Topic) -> list[str]:
        items: list[str] = getattr(self, topic)
        return items

    @property
    def has_entry(self) -> bool:
        """True if there is anything to write to the journal."""
        return bool(self.other) or any(self[topic] for topic in JOURNAL_TOPICS)

    @property
    def is_empty(self) -> bool:
        return not (self.has_entry or self.state or self.closed)

    def add(self, topic: Topic, *texts: str) -> None:
        """Add items under a topic, skipping blank ones and repeats."""
        for text in texts:
            if text.strip() and fingerprint(text) not in map(fingerprint, self[topic]):
                self[topic].append(text.strip())


class DraftPart(NamedTuple):
    """The lines under one heading or bold label. `within` marks a subheading of a known topic."""

    title: str
    topic: Topic | None
    start: int
    body: int
    stop: int
    within: bool = False


def parts(page: Markdown, start: int = 0, stop: int | None = None) -> Iterator[DraftPart]:
    """Split the lines at each heading or bold label, and yield each part with its topic."""
    stop = len(page.lines) if stop is None else stop
    marks = [(s.start, s.body, s.level, s.title) for s in page.sections_in(start, stop)]
    for index in range(start, stop):
        label = _LABEL.match(page.lines[index]) if page.kinds[index] is Kind.TEXT else None
        if label and topic_of(title := (label[1] or label[2]).rstrip(":：")):
            marks.append((index, index + 1, _LABEL_LEVEL, title))
    marks.sort()
    yield DraftPart("", None, start, start, marks[0][0] if marks else stop)
    current, current_level = None, 0
    for (at, body, level, title), end in zip(marks, [*(mark[0] for mark in marks[1:]), stop], strict=False):
        topic = topic_of(title)
        within = topic is None and current is not None and level > current_level
        if not within:
            current, current_level = topic, level
        yield DraftPart(title, current, at, body, end, within)


def items_by_topic(page: Markdown, start: int = 0, stop: int | None = None) -> dict[Topic, list[Item]]:
    found: dict[Topic, list[Item]] = {topic: [] for topic in Topic}
    for part in parts(page, start, stop):
        if part.topic:
            found[part.topic] += [item for item in page.items(part.body, part.stop) if has_content(item.text)]
    return found


def items_from_lines(text: str) -> list[str]:
    """Split what a person typed into items: one a line, with indented lines continuing it."""
    items: list[str] = []
    for line in split_lines(text):
        if items and (not line or line[0].isspace()):
            items[-1] += "\n" + re.sub(r"^(?: {1,2}|\t)", "", line).rstrip()
        else:
            items.append(re.sub(r"^\s*(?:[-*•](?:\s+|$))?", "", line).rstrip())
    return [item.strip("\n") for item in items if item.strip()]


def items_as_lines(items: list[str]) -> str:
    return "\n".join(item.replace("\n", "\n  ") for item in items)


def has_content(text: str) -> bool:
    """True unless the text is a filler such as "none" or "n/a"."""
    return len(text) > 16 or fold(text).strip(" .()_*-—。") not in _NOTHING
