"""Lessons in the learnings that are ready: recurrences, recent corrections, and gaps in the rules."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import islice

from lamina.core.checks.compare import differ, essence, slots
from lamina.core.checks.lesson_form import LONGEST_RULE, best_wording, is_an_instruction, stands_alone, tidied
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
from lamina.core.text.words import count_words, slug
from lamina.core.workspace.layer import Layer

_RULES_TO_RECUR = 3
_RULES_AT_ONCE, _GAPS_AT_ONCE = 5, 3
_SPECIFIC_WORDS = 10
_RULE_LABEL = regex(r"(?im)^[\s*-]*(?:rule|regla)\**[:：][\s*]*(.{8,20})")
_CAPTURED = (LessonShape.BLOCK, LessonShape.TAGGED)


def from_learnings(memory: Memory, is_waiting: Callable[[str], bool]) -> Iterator[Candidate]:
    """Yield candidates from the learnings. Each lesson that `is_waiting` comes once, for its strongest reason."""
    standing = standing_lessons(memory)
    waiting = {each.key: each for each in standing if is_waiting(each.rule) and _states_a_rule(each)}

    def offer(reason: Reason, chosen: Sequence[Lesson], cited: Sequence[Lesson], rule: str = "") -> Candidate:
        """Build a candidate from the chosen lessons, and take them off the waiting list."""
        evidence, covers = (tuple(map(evidence_of, group)) for group in (cited, chosen))
        rules = (rule,) if rule else tuple({essence(each.text): tidied(dated(each)) for each in covers}.values())
        category, exercise = chosen[-1].category, active_exercise(memory)
        layer = Layer.FACTS if reason == "correction" or rule else Layer.RULES
        layer = Layer.SKILL if exercise and slug(exercise.title) == slug(category) else layer
        for each in chosen:
            waiting.pop(each.key, None)
        name = candidate_id(reason, *(each.key for each in chosen))
        return Candidate(name, reason, rules, target_for(memory, layer, rules, category), evidence, category, covers)

    for group in _saying_one_thing(standing):
        if all(is_waiting(each.rule) for each in group) and (whole := [e for e in group if e.key in waiting]):
            yield offer("recurrence", group, group, best_wording([dated(evidence_of(each)) for each in whole]))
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
    for lesson in [each for each in reversed(waiting.values()) if each.correction is not None]:
        if (newest - (lesson.date or newest)).days <= CORRECTION_DAYS:
            yield offer("correction", [lesson], [lesson])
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


def _states_a_rule(lesson: Lesson) -> bool:
    """True if a lesson's rule can be promoted as it is: it was captured as one, or is an instruction and no heading."""
    if lesson.shape is LessonShape.BLOCK or _is_labelled_a_correction(lesson):
        return stands_alone(lesson.rule) and len(lesson.rule) <= 2 * LONGEST_RULE
    is_only_its_title = lesson.rule not in " ".join(lesson.text.partition("\n")[2].split())
    return _instructs(lesson) and not (lesson.shape in (LessonShape.HEADING, LessonShape.FILE) and is_only_its_title)


def _instructs(lesson: Lesson) -> bool:
    """True if a lesson's rule is worded as an instruction, or is short and has the label `Rule:`."""
    labelled = _RULE_LABEL.search(lesson.text)
    is_labelled = labelled is not None and lesson.rule.startswith(labelled[1].strip())
    return is_an_instruction(lesson.rule) or (
        is_labelled and len(lesson.rule) <= LONGEST_RULE and stands_alone(lesson.rule)
    )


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

    def has_a_section(page: Markdown, lesson: Lesson) -> bool:
        if lesson.shape in _CAPTURED:
            return section_about(page, lesson.rule, lesson.category) is not None
        is_specific = "`" in lesson.rule or count_words(lesson.rule) >= _SPECIFIC_WORDS
        return is_specific and fitting_section(page, lesson.rule, "", RULE_TITLES) is not None

    fitting = (
        each
        for each in reversed(waiting)
        if rules and each.document not in loaded and _instructs(each)
        if not is_personal(memory, each.rule) and has_a_section(rules.page, each)
    )
    return list(islice(fitting, _GAPS_AT_ONCE))
