"""Reads a model's answer to the request to distil a skill, with or without its Markdown and the talk around it."""

from dataclasses import dataclass, field
from textwrap import dedent
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.layers.skill_outline import part_named, topic_in
from lamina.core.messages import tr
from lamina.core.skills.wording import starts_a_block, without_times
from lamina.core.text.markdown import BULLET, RULE, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.splice import split_lines
from lamina.core.text.words import plain

_OPENING = regex(r"(?i)[#*\s]*(?:distill?ed skill|skill destilada)[*\s]*:")
_GROUP = regex(r"(?i)[#* ]*(?:(?:topic|tema)|(reference|referencia))(?: \d+)?\**\s*:\**\s*(\S.*)")
_DROPPED = regex(r"(?i)[#* ]*(?:dropped|descartad[ao]s)[*:\s]*$")
_WHEN = regex(r"(?i)[-*_ ]*(?:open when|abrir cuando)[*_]*:?[*_]*\s+(\S.*)")
_ID = regex(r"(?i)\bL([0-9a-f]{5})\b")
_CITES = regex(r"(?i)\s*(?:[-*+•]\s+|\d+[.)]\s+)?[*`]*((?:\\?\[(?:L[0-9a-f]{5}\b[,;+\s]*)+\\?\][, ]*)+)(.*)")
_AFTER_THE_IDS = regex(r"(?i)^(?:(?:\*\*|`)(?=\s|:|$))?[:\s]*(?:\((?:mistake|error)\b[^)]*\))?\s*")


class Entry(NamedTuple):
    """One bullet of the answer: the lessons that it cites, and the words that replace them, if any."""

    ids: tuple[str, ...]
    text: str


@dataclass
class Group:
    """A topic of the answer. One with no title holds what the model dropped, or filed nowhere."""

    title: str = ""
    is_a_reference: bool = False
    is_dropped: bool = False
    when: str = ""
    entries: list[Entry] = field(default_factory=list)


class DistilAnswer(NamedTuple):
    """The answer's topics. Its IDs say which skill it is about."""

    groups: list[Group]


def is_distilled(text: str) -> bool:
    """True if the text is an answer to the request to distil, which nothing else that Claude writes looks like."""
    lines = split_lines(text)
    return any(map(_CITES.match, lines)) and any(_OPENING.match(line) or _GROUP.match(line) for line in lines)


def read_distilled(text: str, source: str) -> DistilAnswer:
    """Parse the answer. Raises UserError if it cites no lesson."""
    if not is_distilled(text):
        raise UserError(
            tr("{source} is not a distilled skill.", source=source),
            hint=tr("It should be Claude's whole answer to the request to distil."),
        )
    lines = _the_answer_in(split_lines(text))
    groups, at = [Group()], 0
    while at < len(lines):
        line, at = lines[at], at + 1
        if cites := _CITES.match(line):
            words, at = _entry_from(_AFTER_THE_IDS.sub("", cites[2], 1), lines, at)
            groups[-1].entries.append(Entry(tuple(f"L{each.lower()}" for each in _ID.findall(cites[1])), words))
        elif group := _GROUP.match(line):
            groups.append(Group(_title_in(group[2]), is_a_reference=bool(group[1])))
        elif _DROPPED.match(line):
            groups.append(Group(is_dropped=True))
        elif line.startswith("## ") and not part_named(line):
            groups.append(Group(_title_in(line[3:])))
        elif when := _WHEN.match(line):
            groups[-1].when = plain(when[1])
        elif (bullet := BULLET.match(line)) and groups[-1].title and line[bullet.end() :].strip():
            words, at = _entry_from(line[bullet.end() :], lines, at)
            groups[-1].entries.append(Entry((), words))
    return DistilAnswer(groups)


def _the_answer_in(lines: list[str]) -> list[str]:
    """Return the answer's own lines. In a whole chat, the last answer is the one."""
    openings = [at for at, line in enumerate(lines) if _OPENING.match(line)]
    start = openings[-1] if openings else next(at for at, line in enumerate(lines) if _GROUP.match(line))
    above = next((line.strip() for line in reversed(lines[:start]) if line.strip()), "")
    fence = Markdown(above).open_fence
    ends = [at for at in range(start, len(lines)) if fence and lines[at].rstrip() == fence]
    return lines[start : ends[-1] if ends else None]


def _title_in(heading: str) -> str:
    """Return a topic's title as it will be read back from the skill, without emphasis or a date."""
    sections = Markdown(f"# {heading.strip('* ')}").sections
    return topic_in(sections[0].title).title if sections else ""


def _entry_from(first: str, lines: list[str], at: int) -> tuple[str, int]:
    """Return the words of an entry whose other lines start at `at`, and where it ends."""
    start = at
    while at < len(lines) and not _CITES.match(line := lines[at]):
        so_far = "\n".join([first, *lines[start:at]])
        if line[:1].strip() and not Markdown(so_far).open_fence and so_far.count("$$") % 2 == 0:
            is_another = any(each.match(line) for each in (_GROUP, _DROPPED, _WHEN, BULLET, RULE)) or line[0] == "#"
            runs_on = bool(first and lines[at - 1].strip())
            if is_another or not (runs_on or starts_a_block(line)):
                break
        at += 1
    rest = dedent("\n".join(lines[start:at]))
    return without_times(f"{first}\n{rest}".strip())[0], at
