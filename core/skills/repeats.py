"""Finds what a skill already says about a new lesson, and counts a mistake that is made again."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes.staging import Staging
from lamina.core.checks.clashes import Clash
from lamina.core.checks.compare import Relation, relation
from lamina.core.checks.statements import Statement
from lamina.core.layers.ignored_text import warn_if_exposed
from lamina.core.layers.retiring import replace_lines
from lamina.core.layers.skill_outline import Topic, with_lessons
from lamina.core.layers.summary import SummaryPart
from lamina.core.messages import tr
from lamina.core.skills.lessons import Found
from lamina.core.skills.wording import exact_words, with_times
from lamina.core.text import links
from lamina.core.text.words import keywords

_MOST = 3
_CLOSEST_FIRST = ("duplicate", "contradiction", "similar", "")


class Match(NamedTuple):
    """A stored lesson on a new one's subject. With no `relation`, the two only share words."""

    found: Found
    relation: Relation | None

    @property
    def check(self) -> str:
        return self.relation.check if self.relation else ""

    def as_clash(self, text: str) -> Clash:
        """Return this match as a clash with the new text. It must have a relation."""
        assert self.relation
        document, lesson = self.found
        stored = Statement(document, lesson.text, lesson.start, lesson.stop, under=lesson.under)
        return Clash(self.relation, stored, text)


def matches_for(text: str, part: SummaryPart, stored: Sequence[Found]) -> list[Match]:
    """Return the few stored lessons that are closest to a new one. Only the very same words are a duplicate."""
    own, words, ranked = keywords(text), exact_words(text), []
    for found in stored:
        shared = len(own & keywords(found.lesson.text))
        if exact_words(found.lesson.text) == words:
            match = Match(found, Relation("duplicate", tr("the same statement"), 1))
        elif shared >= max(1, min(2, len(own) - 1)):
            match = Match(found, _short_of_sure(relation(text, found.lesson.text), part))
        else:
            continue
        ranked.append(((_CLOSEST_FIRST.index(match.check), found.lesson.part is not part, -shared), match))
    return [match for _, match in sorted(ranked, key=lambda each: each[0])[:_MOST]]


def stage_count(staging: Staging, skill: Path, mistake: Found, topic: Topic, language: str) -> None:
    """Count a mistake once more. One in a reference comes back under `topic`, where Claude reads it unasked."""
    document, lesson = mistake
    if document.path == skill:
        source = "\n".join(document.page.lines[lesson.start : lesson.stop])
        counted = with_times(source, lesson.times + 1, language)
        replace_lines(staging, document, lesson.start, lesson.stop, counted.split("\n"))
    elif replace_lines(staging, document, lesson.start, lesson.stop):
        lines = links.moved(lesson.text.split("\n"), document.path.parent.as_posix(), skill.parent.as_posix())
        counted = lesson.boxed(with_times("\n".join(lines), lesson.times + 1, language))
        staging.write(skill, with_lessons(staging.page(skill), topic, SummaryPart.ERRORS, [counted], language))
        warn_if_exposed(staging, [document.path], skill)


def _short_of_sure(related: Relation | None, part: SummaryPart) -> Relation | None:
    """Call it "similar" when lessons are only nearly the same, or are two mistakes, which cannot contradict."""
    if related and (related.check == "duplicate" or (related.check != "similar" and part is SummaryPart.ERRORS)):
        return Relation("similar", tr("nearly the same words"), related.overlap)
    return related
