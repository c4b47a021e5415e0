"""Lessons in the learnings that are ready: recurrences, recent corrections, and gaps in the rules."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import islice
from pathlib import PurePosixPath

from lamina.core.checks.compare import differ, essence, slots
from lamina.core.checks.lesson_form import LONGEST_RULE, best_wording
from lamina.core.checks.shortlist import recurring
from lamina.core.layers.caching import once
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.lessons.model import Lesson, LessonShape
from lamina.core.layers.lessons.reading import newest_distinct, raw_lessons
from lamina.core.layers.lessons.writing import DEFAULT_CATEGORY
from lamina.core.layers.memory import Memory
from lamina.core.layers.placement import section_about
from lamina.core.layers.rules import always_loaded, imports_of, rules_path
from lamina.core.privacy.credentials import mask
from lamina.core.review.candidates.from_journals import CORRECTION_DAYS
from lamina.core.review.candidates.grounds import weight_of
from lamina.core.review.candidates.model import Candidate, Evidence, Reason, candidate_id
from lamina.core.review.candidates.stated_rule import is_labelled_a_correction, rule_in
from lamina.core.review.candidates.targets import is_personal, target_for
from lamina.core.text.display import one_line
from lamina.core.text.sentences import sentences
from lamina.core.text.words import coverage, plain, shorten, slug
from lamina.core.workspace.layer import Layer

_RULES_TO_RECUR = 3
_RULES_AT_ONCE, _GAPS_AT_ONCE = 5, 3
_STORY_SHOWN = 400
_MAY_BE_THERE = 0.5
"""A rule with this share of a lesson's keywords may well say the same."""
_CAPTURED = (LessonShape.BLOCK, LessonShape.TAGGED)


def from_learnings(memory: Memory, is_waiting: Callable[[str], bool]) -> Iterator[Candidate]:
    """Yield candidates from the learnings. Each lesson that `is_waiting` comes once, for its strongest reason."""
    standing = standing_lessons(memory)
    waiting = {each.key: each for each in standing if is_waiting(each.rule) and rule_in(each)}

    def offer(reason: Reason, chosen: Sequence[Lesson], cited: Sequence[Lesson], rule: str = "") -> Candidate:
        """Build a candidate from the chosen lessons, and take them off the waiting list."""
        evidence, covers = (tuple(map(evidence_of, group)) for group in (cited, chosen))
        rules = (rule,) if rule else tuple({essence(text): text for text in map(rule_in, chosen)}.values())
        category, exercise = chosen[-1].category, active_exercise(memory)
        layer = Layer.FACTS if reason == "correction" or rule else Layer.RULES
        layer = Layer.SKILL if exercise and slug(exercise.title) == slug(category) else layer
        for each in chosen:
            waiting.pop(each.key, None)
        name = candidate_id(reason, *(each.key for each in chosen))
        return Candidate(name, reason, rules, target_for(memory, layer, rules, category), evidence, category, covers)

    for group in _saying_one_thing(standing):
        if all(is_waiting(each.rule) for each in group) and (whole := [e for e in group if e.key in waiting]):
            yield offer("recurrence", group, group, best_wording(list(map(rule_in, whole))))
    for group in _recurring_categories(standing):
        ready = [each for each in group if each.key in waiting]
        shared = [each for each in ready if not is_personal(memory, each.rule)]
        yield from (offer("recurrence", [each], group) for each in ready if each not in shared)
        if chosen := [each for each in shared if each.correction is None] or shared:
            yield offer("recurrence", chosen[-_RULES_AT_ONCE:], group)
        for each in (each for each in shared if each.correction is None):
            waiting.pop(each.key, None)  # they are offered once these have been reviewed
    # Counted from the newest lesson, so that a break in the work does not age a correction.
    newest = max((each.date for each in standing if each.date), default=date.min)
    corrections = [each for each in reversed(waiting.values()) if _is_a_plain_correction(each)]
    recent = [each for each in corrections if (newest - (each.date or newest)).days <= CORRECTION_DAYS]
    yield from (offer("correction", [each], [each]) for each in recent[:_RULES_AT_ONCE])
    for each in recent:
        waiting.pop(each.key, None)
    for each in _missing_from_the_rules(memory, list(waiting.values())):
        story = shorten(plain(one_line(mask(each.text, memory.harmless))), _STORY_SHOWN)
        yield offer("drift", [each], [each])._replace(evidence=(evidence_of(each)._replace(text=story),))


@once
def standing_lessons(memory: Memory) -> list[Lesson]:
    """Return the distinct open lessons, oldest first, but none that is restricted or has a later value."""
    found = newest_distinct([each for each in raw_lessons(memory) if not each.document.sensitivity.is_restricted])
    latest: dict[object, str] = {}
    standing = []
    for lesson in found:
        values = [(slot.value, latest.setdefault((slot.frame, slot.kind), slot.value)) for slot in slots(lesson.rule)]
        if not lesson.is_closed and not any(differ(*pair) for pair in values):
            standing.append(lesson)
    return standing[::-1]


def evidence_of(lesson: Lesson) -> Evidence:
    """Build the evidence that cites a lesson."""
    return Evidence(lesson.document.name, lesson.line, lesson.rule, lesson.date, corrects=lesson.correction is not None)


def _saying_one_thing(standing: list[Lesson]) -> Iterator[list[Lesson]]:
    """Yield each group of three lessons or more that are one lesson in nearly the same words."""
    short = [each for each in standing if len(each.rule) <= 2 * LONGEST_RULE and each.shape is not LessonShape.ROW]
    return ([short[at] for at in group] for group in recurring([each.rule for each in short], range(len(short))))


def _recurring_categories(standing: list[Lesson]) -> list[list[Lesson]]:
    """Return the captured lessons of each category that has three or more. "General" is no category."""
    by_category: dict[str, list[Lesson]] = defaultdict(list)
    for lesson in standing:
        is_named = lesson.category != lesson.document.path.stem or "category" in lesson.document.page.meta
        if lesson.shape in _CAPTURED and is_named:
            by_category[slug(lesson.category)].append(lesson)
    by_category.pop(slug(DEFAULT_CATEGORY), None)
    return [group for group in by_category.values() if len(group) >= _RULES_TO_RECUR]


def _is_a_plain_correction(lesson: Lesson) -> bool:
    """True for a correction that was captured or filed as one. One that a story only mentions needs grounds."""
    is_kept_as_one = lesson.shape in _CAPTURED or lesson.document.path.stem.lower().startswith("correc")
    return is_labelled_a_correction(lesson) or (is_kept_as_one and lesson.correction is not None)


def _missing_from_the_rules(memory: Memory, waiting: list[Lesson]) -> list[Lesson]:
    """Return the few lessons that the rules most lack: those with grounds, then captured ones that fit a section."""
    rules, loaded = memory.at(rules_path(memory)), always_loaded(memory)
    pages = [each.page for each in {*memory.own_documents(Layer.RULES), *loaded}]
    said = [item.text for page in pages for item in page.items() if len(item.text) < 2_000]
    # A broken import counts too: once the doctor has mended it, the lesson is loaded.
    imported = {PurePosixPath(name).name for each in loaded for _, name in imports_of(each)}
    weights = {each.key: weight_of(each, rule_in(each)) for each in waiting}

    def is_a_gap(lesson: Lesson) -> bool:
        rule = rule_in(lesson)
        is_wanted = weights[lesson.key] or (
            rules and lesson.shape in _CAPTURED and section_about(rules.page, rule, lesson.category)
        )
        if not is_wanted or lesson.document in loaded or lesson.document.path.name in imported:
            return False
        if is_personal(memory, rule):
            return False
        return all(coverage(part, text) < _MAY_BE_THERE for part in {rule, sentences(rule)[0]} for text in said)

    best_first = sorted(waiting, key=lambda each: weights[each.key])[::-1]
    return list(islice(filter(is_a_gap, best_first), _GAPS_AT_ONCE))
