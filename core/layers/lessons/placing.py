"""Puts a new lesson into a file of lessons, in that file's shape and at the end where it grows."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from lamina.core.layers.lessons.blocks import STAMP
from lamina.core.layers.lessons.model import LessonShape
from lamina.core.layers.lessons.spans import LessonFinder, Span, is_newest_first
from lamina.core.layers.lessons.units import spans_by_unit
from lamina.core.text.dates.parse import find_date
from lamina.core.text.editing import add_items, bullets
from lamina.core.text.markdown import RULE, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.splice import insert_block, splice, split_lines
from lamina.core.text.words import keywords, plain, shorten
from lamina.core.workspace.config import LessonUnit

_DATE = regex(r"\d{4}([-/.])\d\d\1\d\d|\d\d([/.])\d\d\2\d{4}")
# What stands before a title: an ID such as `L-012`, a date, and the marks between them.
_PREFIX = regex(r"(?:[\s\[(]*(?:[^\W\d]{1,7}[ #-]?)?\d[\d/.-]*[\])]?\s*(?:[.):：·—–|-]\s*|(?<=[.\]])\s+)+)+")
_RULE_LABEL = regex(
    r"(?im)^(?:- )?\*\*(?:rule|lesson|learning|regla|lecci[oó]n|regra|li[cç][aã]o|r[eè]gle|教[训訓])"
    r"\s?(?:[:：]\*\*|\*\*\s?[:：])"
)


def title_for(text: str) -> str:
    return shorten(plain(text.partition("\n")[0]), 110)


def with_lesson(existing: str, text: str, today: date, unit: LessonUnit | None = None) -> str:
    """Return a file's text with one more lesson. It never goes under an archive's heading, or another day's."""
    page = Markdown(existing)
    found = spans_by_unit(page, unit, 0, len(page.lines)) if unit else LessonFinder(page).in_the_whole_text()
    spans = [span for span in found if not span.is_archived]
    if not spans or page.open_fence:
        return add_items(page, None, [text])
    days = [span.day or find_date(page.lines[span.start][:60]) for span in spans]
    on_top = is_newest_first([day for day in days if day]) or (not any(days) and _counts_down(page, spans))
    shape = Counter(span.shape for span in spans).most_common(1)[0][0]
    alike = [span for span in spans if span.shape is shape]
    model = _nearest_in_subject(page, alike, text, on_top)
    lines = _lesson_lines(page, model, alike, text, today)
    group = next((each for each in reversed(page.sections) if each.start < model.start < each.stop), None)
    if group and group.level > 1 and (day := find_date(group.title)) and day != today:
        heading = (
            f"{'#' * group.level} {_with_date(match[0], today) if (match := _DATE.search(group.title)) else today}"
        )
        first = re.sub(r"^\d+(?=[.)] )", "1", lines[0])
        return _beside(page, group, [heading, "", first, *lines[1:]], on_top)
    are_close = shape is LessonShape.LINE and any(above.stop == below.start for above, below in pairwise(alike))
    if are_close or shape in (LessonShape.BULLET, LessonShape.ROW):
        at = model.start if on_top else model.stop
        return splice(existing, at, at, lines)
    return _beside(page, model, lines, on_top)


def _beside(page: Markdown, neighbour: Span | Section, lines: list[str], on_top: bool) -> str:
    """Insert a block above or below its neighbour, with a rule between them if the file parts its lessons so."""
    stop = page.content_stop(neighbour.start, neighbour.stop)
    around = (page.lines[stop : stop + 3], page.lines[max(page.body_start, neighbour.start - 2) : neighbour.start])
    rule = next((line for line in around[not on_top] if RULE.match(line)), None)
    if on_top:
        return insert_block(page.text, neighbour.start, [*lines, *(["", rule] if rule else [])])
    return insert_block(page.text, stop, [*([rule, ""] if rule else []), *lines])


def _nearest_in_subject(page: Markdown, spans: Sequence[Span], text: str, on_top: bool) -> Span:
    """Return the newest lesson, or the newest under a heading that shares a word with the text."""
    words, ordered = keywords(text), spans if on_top else spans[::-1]
    return max(ordered, key=lambda span: 0 if find_date(span.under) else len(words & keywords(span.under)))


def _lesson_lines(page: Markdown, model: Span, alike: Sequence[Span], text: str, today: date) -> list[str]:
    first_line = page.lines[model.start]
    if model.shape is LessonShape.ROW:
        cells = first_line.strip().strip("|").split("|")
        widest = max(range(len(cells)), key=lambda at: len(cells[at]))
        said = text.replace("|", "\\|").replace("\n", "<br>")
        new = (said if at == widest else str(today) if find_date(cell) else "" for at, cell in enumerate(cells))
        return [f"| {' | '.join(new)} |"]
    if model.shape is LessonShape.LINE and (old := STAMP.match(first_line)):
        rule, *details = split_lines(text)
        stamp = _with_date(old[0].replace(old["time"] or "", ""), today)
        return [stamp + rule, *(f"  {line}" for line in details if line.strip())]
    if model.shape is LessonShape.PARAGRAPH:
        rule, *details = split_lines(text)
        return [f"**{rule.replace('**', '')}**" if first_line.startswith("**") else rule, *details]
    if model.shape is LessonShape.BULLET:
        item = next(page.items(model.start))
        dated = re.match(rf"\**[\[(]?(?:{_DATE.pattern})[\])]?\**\s*[:—–-]?\**\s+", item.text)
        stamp = _with_date(dated[0], today) if dated else ""
        return bullets(
            [(stamp.replace("**", "") if stamp.count("**") == 1 else stamp) + text], item._replace(checked=None)
        )
    level = page.sections_in(model.start, model.start + 1)[0].level
    label = _RULE_LABEL.search("\n".join(page.lines[model.start : model.stop]))
    rule, *details = split_lines(text)
    heading = _heading_like(model.heading, [span.heading for span in alike], title_for(text), today)
    return [f"{'#' * level} {heading}", "", f"{label[0]} {rule}" if label else rule, *details]


def _heading_like(model: str, others: Sequence[str], title: str, today: date) -> str:
    """Return a heading with this title, numbered and dated as the model is."""
    prefix = match[0] if (match := _PREFIX.match(model)) else ""
    if own := _number_in(prefix):
        following = max(int(number[0]) for number in map(_number_in, others) if number) + 1
        prefix = prefix[: own.start()] + str(following).zfill(len(own[0])) + prefix[own.end() :]
    has_a_date_later = find_date(model) and not _DATE.search(prefix)
    return f"{_with_date(prefix, today)}{title}" + (f" ({today})" if has_a_date_later else "")


def _number_in(heading: str) -> re.Match[str] | None:
    """Return the number that counts a lesson, if its heading starts with one."""
    prefix = match[0] if (match := _PREFIX.match(heading)) else ""
    return re.search(
        r"(?<![\d-])\d{1,4}(?![\d/-])|(?<=[^\W\d]-)\d{1,4}\b", _DATE.sub(lambda day: " " * len(day[0]), prefix)
    )


def _counts_down(page: Markdown, spans: Sequence[Span]) -> bool:
    numbers = [int(number[0]) for span in spans if (number := _number_in(span.heading))]
    return len(numbers) > 1 and numbers == sorted(set(numbers), reverse=True)


def _with_date(text: str, today: date) -> str:
    """Replace a date in the text by today's, written in the same way."""

    def written(old: re.Match[str]) -> str:
        is_month_first = old[2] == "/" and int(old[0][3:5]) > 12
        parts = ("%Y", "%m", "%d") if old[1] else ("%m", "%d", "%Y") if is_month_first else ("%d", "%m", "%Y")
        return today.strftime((old[1] or old[2]).join(parts))

    return _DATE.sub(written, text, 1)
