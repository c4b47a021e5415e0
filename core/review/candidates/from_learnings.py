"""Lessons in the learnings that are ready: corrections, recurrences, recent themes, and gaps in the rules."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from lamina.core import clock
from lamina.core.checks.related_lessons import lesson_relations
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.lessons.model import Lesson, LessonShape
from lamina.core.layers.lessons.reading import raw_lessons
from lamina.core.layers.lessons.writing import DEFAULT_CATEGORY
from lamina.core.layers.memory import Memory
from lamina.core.layers.placement import section_about
from lamina.core.layers.rules import rules_path
from lamina.core.review.candidates.from_journals import dated
from lamina.core.review.candidates.model import Candidate, Evidence, Reason, candidate_id
from lamina.core.review.candidates.targets import is_personal, target_for
from lamina.core.text.words import slug
from lamina.core.workspace.layer import Layer

_RULES_TO_RECUR = 3
_RULES_AT_ONCE = 5
_RECENT_DAYS = 14


def from_learnings(memory: Memory, is_waiting: Callable[[str], bool]) -> Iterator[Candidate]:
    """Yield candidates from the learnings. Each lesson that `is_waiting` comes once, for its strongest reason."""
    kin = lesson_relations(memory)
    standing = (each for each in kin.lessons if each.key not in kin.overruled and not each.is_closed)
    waiting = {each.key: each for each in standing if is_waiting(each.rule)}

    def offer(reason: Reason, chosen: Sequence[Lesson], cited: Sequence[Lesson], layer: Layer) -> Candidate:
        """Build a candidate from the chosen lessons, and take them off the waiting list."""
        # Of two wordings of one lesson, the later stands for both.
        keys = [each.key for each in chosen]
        distinct = [each for at, each in enumerate(chosen) if kin.twins[each.key].isdisjoint(keys[at + 1 :])]
        rules, category = (
            tuple(dated(_evidence(each)._replace(text=_to_keep(each))) for each in distinct),
            chosen[-1].category,
        )
        exercise = active_exercise(memory)
        layer = Layer.SKILL if exercise and slug(exercise.title) == slug(category) else layer
        for key in keys:
            del waiting[key]
        evidence, covers = (tuple(map(_evidence, group)) for group in (cited, chosen))
        return Candidate(
            candidate_id(reason, *keys),
            reason,
            rules,
            target_for(memory, layer, rules, category),
            evidence,
            category,
            covers,
        )

    for group in _recurrences(memory):
        ready = [each for each in group if each.key in waiting]
        for lesson in [each for each in ready if is_personal(memory, each.rule) and each.correction is None]:
            yield offer("recurrence", [lesson], group, Layer.RULES)
        shared = [each for each in ready if not is_personal(memory, each.rule)]
        if chosen := ([each for each in shared if each.correction is None] or shared)[-_RULES_AT_ONCE:]:
            # Lessons with no category have only their file in common, which is too little for CLAUDE.md.
            is_mixed = chosen[-1].category.casefold() in ("", DEFAULT_CATEGORY.casefold())
            yield offer("recurrence", chosen, group, Layer.FACTS if is_mixed else Layer.RULES)
            for held_back in (each for each in shared if each.correction is None):
                waiting.pop(held_back.key, None)  # they are offered once these have been reviewed
    for lesson in [each for each in reversed(waiting.values()) if each.correction is not None]:
        yield offer("correction", [lesson], [lesson], Layer.FACTS)
    recent = {each.key: each for each in kin.lessons if _is_recent(each.date)}
    for lesson in [each for each in reversed(waiting.values()) if each.key in recent]:
        theme = sorted((recent[key] for key in kin.themes[lesson.key] if key in recent), key=_age)
        if theme and lesson.key in waiting:
            alike = [each for each in theme if each.key in waiting and not is_personal(memory, each.rule)]
            chosen = [lesson] if is_personal(memory, lesson.rule) else [*alike[1 - _RULES_AT_ONCE :], lesson]
            yield offer("recency", chosen, [*theme, lesson], Layer.FACTS)
    rules = memory.at(rules_path(memory))
    for lesson in list(reversed(waiting.values())) if rules else ():
        if rules and not is_personal(memory, lesson.rule) and section_about(rules.page, lesson.rule, _subject(lesson)):
            yield offer("drift", [lesson], [lesson], Layer.RULES)


def _to_keep(lesson: Lesson) -> str:
    """Return what a promotion writes: the lesson's rule if it states one, and never a heading without its body."""
    is_only_a_heading = lesson.shape in (LessonShape.HEADING, LessonShape.FILE) and lesson.rule not in " ".join(
        map(str.strip, lesson.text.split("\n")[1:])
    )
    return lesson.item if is_only_a_heading else lesson.rule


def _recurrences(memory: Memory) -> Iterator[list[Lesson]]:
    """Yield each group of three or more lessons on one subject."""
    by_file: dict[Document, dict[str, Lesson]] = defaultdict(dict)
    for lesson in raw_lessons(memory):
        if not lesson.document.sensitivity.is_restricted:
            by_file[lesson.document].setdefault(lesson.key, lesson)
    for distinct in by_file.values():
        yield from _by_subject(list(distinct.values()))


def _by_subject(distinct: list[Lesson]) -> list[list[Lesson]]:
    """Group a file's lessons by category where one has enough, and otherwise as a whole."""
    by_category: dict[str, list[Lesson]] = defaultdict(list)
    for lesson in distinct:
        by_category[lesson.category.casefold()].append(lesson)
    groups = [group for group in by_category.values() if len(group) >= _RULES_TO_RECUR]
    return groups or ([distinct] if len(distinct) >= _RULES_TO_RECUR else [])


def _subject(lesson: Lesson) -> str:
    """Return a lesson's category, or "" if its file is that one lesson and so is named after it."""
    return "" if lesson.shape is LessonShape.FILE else lesson.category


def _is_recent(day: date | None) -> bool:
    return day is not None and (clock.today() - day).days <= _RECENT_DAYS


def _age(lesson: Lesson) -> tuple[date, str, int]:
    """Return a key that sorts lessons oldest first."""
    return lesson.date or date.min, lesson.document.name, lesson.line


def _evidence(lesson: Lesson) -> Evidence:
    """Build the evidence that cites a lesson."""
    return Evidence(lesson.document.name, lesson.line, lesson.rule, lesson.date, corrects=lesson.correction is not None)
