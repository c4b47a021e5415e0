"""The draft of a journal entry, and reading one from Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.privacy.sensitivity import sensitivity_of
from lamina.core.text.headings import JOURNAL_TOPICS, Topic, topic_of
from lamina.core.text.markdown import BULLET, Item, Kind, Markdown
from lamina.core.text.oversize import too_long
from lamina.core.text.regex import regex
from lamina.core.text.splice import split_lines
from lamina.core.text.words import fingerprint, fold

_LABEL = regex(r"\s*(?:\*\*([^*]{1,60})\*\*[:：]?|([^\W\d][\w ']{0,30})[:：])\s*$")
_NOTHING = {"none", "nothing", "n/a", "na", "nada", "ninguna", "ninguno", "无", "", "none yet", "nothing yet"}
_LABEL_LEVEL = 7
# The entry gets these from where it goes.
_NUMBER_OR_DATE = regex(r"(?i)^sess?i[oó]n\b ?\d*(?![\w-])|\d{4}-\d\d-\d\d")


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
            found[part.topic] += [item for item in page.items(part.body, part.stop) if _has_content(item.text)]
    return found


def read_draft(text: str, source: str) -> Draft:
    """Parse a draft from Markdown whose headings are the journal's sections or their synonyms."""
    page = Markdown(_as_markdown(_unfenced(text)))
    if (sensitivity := max(sensitivity_of(page), sensitivity_of(Markdown(text)))).is_restricted:
        raise UserError(
            f"{source} is tagged {sensitivity.name}, and the journal is kept where Claude reads it.",
            hint="Store it with `lamina remember --sensitivity`, or take the tag off.",
        )
    if page.long_lines:
        raise UserError(f"{source} has a line that is too long: it {too_long()}.", hint="Break it into shorter lines.")
    found = list(parts(page, page.body_start))
    if not any(part.topic for part in found):
        raise UserError(
            f"{source} has none of the journal's headings.",
            hint="Put the text under ## Shipped, ## Decisions, ## Learned, ## Unclear or ## Next.",
        )
    draft = Draft()
    for part in found:
        if part.topic:
            items = list(page.items(part.body, part.stop))
            if part is found[-1] and len(items) > 1 and items[-2].marker and not items[-1].marker:
                draft.other[""] = f"{draft.other.get('', '')}\n\n{items.pop().text}".strip("\n")  # a closing remark
            for item in items:
                topic = Topic.SHIPPED if item.checked and part.topic is Topic.NEXT else part.topic
                if _has_content(item.text):
                    draft.add(topic, f"{part.title}: {item.text}" if part.within else item.text)
            continue
        is_title = bool(page.sections) and page.sections[0].level == 1 and page.sections[0].start == part.start
        if is_title:
            draft.title = _NUMBER_OR_DATE.sub("", part.title).strip(" -–—:()[]")
        if body := "\n".join(page.visible_lines(part.body, page.content_stop(part.body, part.stop))).strip("\n"):
            title = "" if is_title else part.title
            draft.other[title] = f"{draft.other.get(title, '')}\n\n{body}".strip("\n")
    return draft


def items_from_lines(text: str) -> list[str]:
    """Split what a person typed into items: one a line, with indented lines continuing it."""
    items: list[str] = []
    for line in filter(str.strip, split_lines(text)):
        if items and line[0].isspace():
            items[-1] += "\n" + re.sub(r"^(?: {1,2}|\t)", "", line).rstrip()
        else:
            items.append(re.sub(r"^\s*(?:[-*•](?:\s+|$))?", "", line).rstrip())
    return [item for item in items if item]


def items_as_lines(items: list[str]) -> str:
    return "\n".join(item.replace("\n", "\n  ") for item in items)


def _has_content(text: str) -> bool:
    """True unless the text is a filler such as "none" or "n/a"."""
    return len(text) > 16 or fold(text).strip(" .()_*-—。") not in _NOTHING


def _as_markdown(text: str) -> str:
    """Restore the `#` and `-` marks of text that was copied from a browser. Other text stays as it is."""
    lines = [line.strip() for line in split_lines(text) if line.strip()]
    titles = [
        line for line in lines if len(line.split()) < 4 and line[0].isalpha() and topic_of(line) and ": " not in line
    ]
    if len(titles) < 2 or any(line.startswith(("#", "**")) for line in lines):
        return text
    return "\n".join(f"## {line}" if line in titles else line if BULLET.match(line) else f"- {line}" for line in lines)


def _unfenced(text: str) -> str:
    """Return what is inside the code block, if the whole entry is in one, as Claude often writes it."""
    page = Markdown(text)
    fences = [index for index, kind in enumerate(page.kinds) if kind is Kind.FENCE]
    if len(fences) < 2 or any(part.topic for part in parts(page)):
        return text
    return "\n".join(page.lines[fences[0] + 1 : fences[-1]])
