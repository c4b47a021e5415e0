"""Lessons in the learnings that are ready: recurrences, recent corrections, and gaps in the rules."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import islice

from lamina.core.checks.compare import differ, essence, slots
from lamina.core.checks.lesson_form import (
    LONGEST_RULE,
    best_wording,
    is_a_standing_order,
    is_an_instruction,
    stands_alone,
    tidied,
)
from lamina.core.checks.shortlist import recurring
from lamina.core.layers.caching import once
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.lessons.model import Lesson, LessonShape
from lamina.core.layers.lessons.reading import newest_distinct, raw_lessons
from lamina.core.layers.lessons.writing import DEFAULT_CATEGORY
from lamina.core.layers.memory import Memory
from lamina.core.layers.placement import RULE_TITLES, fitting_section, section_about
from lamina.core.layers.rules import always_loaded, rules_path
from lamina.core.review.candidates.from_journals import CORRECTION_DAYS, dated
from lamina.core.review.candidates.model import Candidate, Evidence, Reason, candidate_id
from lamina.core.review.candidates.targets import is_personal, target_for
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.words import count_words, coverage, slug
from lamina.core.workspace.layer import Layer

_RULES_TO_RECUR = 3
_RULES_AT_ONCE, _GAPS_AT_ONCE = 5, 3
_SPECIFIC_WORDS = 10
_MAY_BE_THERE = 0.5
"""A rule with this share of a lesson's keywords may well say the same."""
# The rule runs on over wrapped lines, up to a blank line, a list item, code or the next label.
_RULE_LABEL = regex(
    r"(?im)^[ \t*-]*(?:\w+ )?(?:rule|regla|regra|règle|regel)(?: \w+){0,2}\**[ ]?[:：][ *]*"
    r"(\S.*(?:\n(?![ \t]*(?:$|[-*+#|>]|```|\d+\.|[A-Z][\w ]{0,20}:)).*)*)"
)
_BREAKS_OFF = regex(r"\n.*[.!] [^.!?`]*\w$")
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
    corrections = [each for each in reversed(waiting.values()) if each.correction is not None]
    recent = [each for each in corrections if (newest - (each.date or newest)).days <= CORRECTION_DAYS]
    yield from (offer("correction", [each], [each]) for each in recent[:_RULES_AT_ONCE])
    for each in recent:
        waiting.pop(each.key, None)
    yield from (offer("drift", [each], [each]) for each in _missing_from_the_rules(memory, list(waiting.values())))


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


def rule_in(lesson: Lesson) -> str:
    """Return the rule that a lesson states, ready to be promoted. It is empty for a heading, a story or a stump."""
    is_only_its_title = lesson.rule not in " ".join(lesson.text.partition("\n")[2].split())
    is_a_title = lesson.shape in (LessonShape.HEADING, LessonShape.FILE) and is_only_its_title
    if lesson.shape is LessonShape.BLOCK:
        rule = lesson.rule if len(lesson.rule) <= 2 * LONGEST_RULE else ""
    elif labelled := _labelled_rule(lesson):
        rule = labelled
    else:
        is_a_correction = _is_labelled_a_correction(lesson) and len(lesson.rule) <= LONGEST_RULE
        is_whole = is_an_instruction(lesson.rule) or (is_a_correction and "\n" not in lesson.rule)
        rule = lesson.rule if is_whole and not is_a_title else ""
    return tidied(dated(evidence_of(lesson)._replace(text=rule))) if stands_alone(rule) else ""


def _labelled_rule(lesson: Lesson) -> str:
    """Return the text after a label such as `Rule:` or `Rule going forward:`, if the lesson has one short one."""
    found = [" ".join(each.split()) for each in _RULE_LABEL.findall(lesson.text) if not _BREAKS_OFF.search(each)]
    return found[0] if len(found) == 1 and len(found[0]) <= LONGEST_RULE else ""


def _is_labelled_a_correction(lesson: Lesson) -> bool:
    """True for one line with a label or tag of its own, and not only a place in a file of mistakes."""
    if lesson.shape is LessonShape.TAGGED:
        return lesson.correction is not None
    opening = lesson.document.page.lines[lesson.line - 1][:40].lower()
    return lesson.shape is LessonShape.BULLET and lesson.correction is not None and "corr" in opening.partition(":")[0]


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


def _missing_from_the_rules(memory: Memory, waiting: list[Lesson]) -> list[Lesson]:
    """Return the newest few instructions that the rules have a section for, and that Claude does not load anyway."""
    rules, loaded = memory.at(rules_path(memory)), always_loaded(memory)

    def is_a_gap(page: Markdown, lesson: Lesson) -> bool:
        rule = rule_in(lesson)
        is_there = any(coverage(rule, item.text) >= _MAY_BE_THERE for item in page.items() if len(item.text) < 2_000)
        if is_there or is_personal(memory, rule):
            return False
        if lesson.shape in _CAPTURED:
            return section_about(page, rule, lesson.category) is not None
        # Whether every session needs any other lesson is for a model to say.
        is_firm = is_a_standing_order(rule) and count_words(rule) >= _SPECIFIC_WORDS
        return is_firm and fitting_section(page, rule, "", RULE_TITLES) is not None

    gaps = (each for each in reversed(waiting) if rules and each.document not in loaded and is_a_gap(rules.page, each))
    return list(islice(gaps, _GAPS_AT_ONCE))
