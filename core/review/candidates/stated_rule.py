"""Takes the rule out of a lesson: its own words, in whole sentences, without the story around them."""

from collections.abc import Iterator
from itertools import accumulate

from lamina.core.checks.lesson_form import LONGEST_RULE, is_an_instruction, stands_alone, tidied
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.lessons.model import Lesson, LessonShape, without_correction_label
from lamina.core.text.dates.relative import absolute_dates
from lamina.core.text.regex import regex
from lamina.core.text.sentences import sentences

# A field runs on over wrapped lines, up to a blank line, a list item, code or the next label.
_WRAPPED = r"\n(?![ \t]*(?:$|[-*+#|>]|```|\d+\.|[A-Z][\w ]{0,20}:))"
_WRAPPED_AT_EMPHASIS = r"(?<=[\w,])\n(?=[ \t]*\*\*?[^\s*][^*:：\n]*\*++(?! ?[:：]))"
_VALUE = rf"(\S.*(?:(?:{_WRAPPED}|{_WRAPPED_AT_EMPHASIS}).*)*)"
_RULE_FIELD = regex(rf"(?im)^[ \t*-]*(?:\w+ )?(?:rule|regla|regra|règle|regel)(?: \w+){{0,2}}\**[ ]?[:：][ *]*{_VALUE}")
_OTHER_FIELD = regex(
    r"(?im)(?:^[ \t*#-]*(?:lesson|prevention|summary|takeaway)|\bhow to apply)"
    rf"\**(?:[:：][ *]*|\n\s*)(?![-*\s]){_VALUE}"
)
_STAMP = regex(r"^(?:\*\*|\[)?\d{4}-\d\d-\d\d(?: \([^()]*\))?(?:\*\*|\])?[\s:—–|-]+(?:Rule: )?|^(?:\w+ )?\w?\d+[.:)] +")
_FENCED = regex(r"(?s)```.*?```")
_BREAKS_OFF = regex(r"\n.*[.!] [^.!?`]*\w$")
_NEXT_FIELD = regex(r"\**[A-Z]\w+(?: \w+){0,2}\**:")


def rule_in(lesson: Lesson) -> str:
    """Return the rule that a lesson states, ready to be promoted. It is empty for a topic, a story or a stump."""
    return _rule_in(lesson.document, lesson)


def is_labelled_a_correction(lesson: Lesson) -> bool:
    """True for one line with a label or tag of its own, and not only a place in a file of mistakes."""
    if lesson.shape is LessonShape.TAGGED:
        return lesson.correction is not None
    opening = _STAMP.sub("", lesson.document.page.lines[lesson.line - 1].lstrip("-*+ "))
    is_a_line = lesson.shape is LessonShape.BULLET and "\n" not in lesson.rule
    return is_a_line and without_correction_label(opening) != opening


@once
def _rule_in(_: Document, lesson: Lesson) -> str:
    rule = next(filter(stands_alone, _wordings(lesson)), "")
    return tidied(absolute_dates(rule, lesson.date) if lesson.date else rule)


def _wordings(lesson: Lesson) -> Iterator[str]:
    """Yield what may be the lesson's rule, the surest first."""
    if lesson.shape is LessonShape.BLOCK:
        yield lesson.rule if len(lesson.rule) <= 2 * LONGEST_RULE else ""
        return
    prose = _FENCED.sub("```", lesson.text)  # a field in a code block is a template's, or an example's
    if len(fields := _RULE_FIELD.findall(prose)) == 1 and not _BREAKS_OFF.search(fields[0]):
        yield _opening_of(fields[0])
    if is_labelled_a_correction(lesson) and len(lesson.rule) <= LONGEST_RULE and "\n" not in lesson.rule:
        yield lesson.rule
    first, _, body = lesson.text.partition("\n")
    if lesson.shape in (LessonShape.HEADING, LessonShape.FILE):
        # A title is a rule only over a mistake. Elsewhere it may name a list or a topic.
        own = _STAMP.sub("", first) if "mistake" in body.lower() or lesson.correction is not None else ""
    else:
        own = _STAMP.sub("", lesson.rule.partition("\n\n")[0])
    if is_an_instruction(order := _opening_of(own)):
        yield order
    yield from map(_opening_of, _OTHER_FIELD.findall(prose)[:1])


def _opening_of(text: str) -> str:
    """Return as many whole sentences as a rule has room for, up to the next field. A list or code gives none."""
    if any(line.lstrip().startswith(("- ", "* ", "```", "|")) for line in text.split("\n")[1:]):
        return ""
    first, *rest = sentences(text) or [""]
    rest = rest[: next((at for at, each in enumerate(rest) if _NEXT_FIELD.match(each)), len(rest))]
    openings = accumulate(rest, "{} {}".format, initial=first)
    whole = [each for each in openings if not each.endswith((";", "；", ":")) and each.count("**") % 2 == 0]
    return next((each for each in reversed(whole) if len(each) <= LONGEST_RULE), "")
