"""Reads a model's answer to the wrap-up request: a draft in Markdown, with evidence and verdicts."""

from enum import StrEnum
from typing import NamedTuple

from lamina.core.drafting.line import DraftLine
from lamina.core.errors import UserError
from lamina.core.layers.draft import Draft, read_draft
from lamina.core.text.headings import Topic
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines, split_lines

_EVIDENCE = regex(
    r"""(?i)(?:^[\s>*_+-]*+|\s[(*_—–-]{0,4}\s?)(?:evidence|evidencia)[*_]*[:：][*_]*\s*["“«„'‘](.*)["”»“'’][)*_.\s]*$"""
)
_VERDICTS = regex(r"(?i)^[\s#*]*+(?:verdicts|veredictos)[\s:*]*$")
_VERDICT = regex(r"(?i)^\W*+([0-9a-f]{8})\W+(done|answered|overturned|(?:still )?open)\b")
# Characters for private use, which carry a quotation's number through the reading of the Markdown.
_MARK = regex("\ue000(\\d+)\ue001")


class Outcome(StrEnum):
    OPEN = "open"
    DONE = "done"
    ANSWERED = "answered"
    OVERTURNED = "overturned"


class ItemVerdict(NamedTuple):
    """What a model says of one of the status's open items."""

    id: str
    outcome: Outcome
    quote: str = ""


class Answer(NamedTuple):
    draft: Draft
    """All of it, without the evidence."""
    lines: list[DraftLine]
    verdicts: list[ItemVerdict]
    text: str
    """As it was given."""

    @property
    def is_empty(self) -> bool:
        return not (self.lines or self.verdicts or self.draft.other)

    @property
    def has_evidence(self) -> bool:
        """False for plain Markdown, which is a valid answer too."""
        return any(each.quote for each in self.lines) or any(each.quote for each in self.verdicts)


def read_answer(text: str, source: str) -> Answer:
    """Parse an answer. Raises UserError if it has neither the journal's headings nor verdicts."""
    lines, quotes = _with_evidence_marked(split_lines(text))
    lines, verdicts = _without_verdicts(lines, quotes)
    try:
        marked = read_draft(join_lines(lines), source)
    except UserError:
        if not verdicts or any(map(str.strip, lines)):
            raise
        marked = Draft()
    other = {title: _MARK.sub("", body) for title, body in marked.other.items()}
    draft, found = Draft(title=_MARK.sub("", marked.title), other=other), []
    for topic in Topic:
        for item in marked[topic]:
            count = len(draft[topic])
            draft.add(topic, _MARK.sub("", item))
            quote = _quote_in(item, quotes)
            found += [
                DraftLine(topic, new, is_a_models=True, quote=quote, supported=None) for new in draft[topic][count:]
            ]
    return Answer(draft, found, verdicts, text)


def _with_evidence_marked(lines: list[str]) -> tuple[list[str], list[str]]:
    """Take the quotations out, and leave each one's number at the end of the line that it supports."""
    kept: list[str] = []
    quotes: list[str] = []
    for line in (_MARK.sub("", each) for each in lines):
        evidence = _EVIDENCE.search(line[:4_000]) if "viden" in line and len(line) < 4_000 else None
        if evidence is None or evidence.start():
            kept.append(line[: evidence.start()].rstrip() if evidence else line)
        while evidence and kept and not kept[-1].strip():
            kept.pop()
        if evidence and kept and not kept[-1].startswith("#"):
            kept[-1] = f"{kept[-1].rstrip()}\ue000{len(quotes)}\ue001"
            quotes.append(evidence[1].replace('\\"', '"'))
    return kept, quotes


def _without_verdicts(lines: list[str], quotes: list[str]) -> tuple[list[str], list[ItemVerdict]]:
    """Take the section of verdicts out of the lines."""
    start = next((at for at, line in enumerate(lines) if _VERDICTS.match(line)), len(lines))
    stop = next((at for at in range(start + 1, len(lines)) if lines[at].startswith(("#", "```"))), len(lines))
    verdicts = [
        ItemVerdict(match[1].lower(), Outcome(match[2].lower().removeprefix("still ")), _quote_in(line, quotes))
        for line in lines[start:stop]
        if (match := _VERDICT.match(line))
    ]
    return [*lines[:start], *lines[stop:]], verdicts


def _quote_in(marked: str, quotes: list[str]) -> str:
    return " … ".join(quotes[int(number)] for number in _MARK.findall(marked))
