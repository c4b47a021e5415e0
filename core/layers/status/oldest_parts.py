"""Chooses the oldest parts of a long status, to move to the archive."""

from collections.abc import Iterator, Sequence
from datetime import date

from lamina.core.layers.log_order import date_and_session_number, has_newest_on_top, log_entries
from lamina.core.text.dates.parse import find_date
from lamina.core.text.heading_hints import Hint, hint_of
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.markdown import Item, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.words import count_words

Span = tuple[int, int]

# A status is cut to this share of its budget, so that the next wrap-up does not fill it again.
_HEADROOM = 0.8
_RECENT_ITEMS, _RECENT_DECISIONS = 3, 12
_STILL_OPEN = (Topic.STATE, Topic.NEXT, Topic.UNCLEAR)
_SENT_TO_SESSIONS = (Hint.STATE, Hint.NEXT, Hint.PROBLEMS, Hint.LESSONS)
_FINISHED = regex(r"(?i)[✅✔✓]|\b(?:complete[d]?|done|finished|shipped|hech[oa]|completad[oa]|terminad[oa])\b")


def oldest_parts(page: Markdown, budget: int, *, newest_on_top: bool) -> list[Span]:
    """Choose the parts to move: what is dated or finished first, others only while it is over, and open work never.

    `newest_on_top` counts only for entries of one day, where nothing in the file tells their order.
    """
    words, stops, gone = count_words(page.text), dict[int, int](), set[int]()
    for spans, target in (
        (_dated_or_finished_spans(page, newest_on_top), budget * _HEADROOM),
        (_undated_spans(page, newest_on_top), budget),
    ):
        for start, stop in spans:
            if words > target and start not in gone:
                inside = [(line, stops.pop(line)) for line in range(start, stop) if line in stops]
                stops[start] = stop
                gone.update(range(start, stop))
                words -= words_in(page, [(start, stop)]) - words_in(page, inside)
    return sorted(stops.items())


def are_known_to_be_old(page: Markdown, spans: Sequence[Span], *, newest_on_top: bool) -> bool:
    """False if a whole section was chosen only for its length. It may well hold what is still needed."""
    sections = {(section.start, section.stop) for section in page.main_sections}
    return sections.isdisjoint(set(spans) - set(_dated_or_finished_spans(page, newest_on_top)))


def oldest_items_first(items: Sequence[Item]) -> list[Item]:
    """Order a list that grows at its end, unless its dates show that it grows at the top."""
    days = [day for item in items if (day := find_date(item.text[:30]))]
    if len(days) < 2 or (days[0] <= days[1] and days[0] <= days[-1]):
        return list(items)
    return sorted(items, key=lambda item: (find_date(item.text[:30]) or date.max, -item.start))


def words_in(page: Markdown, spans: list[Span]) -> int:
    """Count the words in these line spans."""
    return sum(count_words("\n".join(page.lines[start:stop])) for start, stop in spans)


def _dated_or_finished_spans(page: Markdown, on_top: bool) -> Iterator[Span]:
    """Yield the spans to move first: old log entries, finished sections, then old dated items."""
    kept, sections = _sections_to_keep(page, on_top), _sections_below_the_title(page)
    movable, kept_lines = _sections_containing_none_of(sections, kept), _line_indexes_of(kept)
    newest = _newest_log_entry(page, on_top)
    movable = [section for section in movable if not (newest and _contains_line(newest, section.start))]
    may_go = {section.start for section in movable}
    yield from ((s.start, s.stop) for s in log_entries(sections, on_top) if s.start in may_go)
    yield from ((s.start, s.stop) for s in movable if _FINISHED.search(s.title) or topic_of(s.title) is Topic.SHIPPED)
    items = (item for item in page.items(page.body_start) if item.marker and item.start not in kept_lines)
    logged = [(day, item) for item in items if (day := find_date(item.text[:30]))]
    sign = -1 if has_newest_on_top([item.text[:30] for _, item in logged], on_top) else 1
    logged.sort(key=lambda pair: (pair[0], sign * pair[1].start))
    yield from ((item.start, item.stop) for _, item in logged[:-_RECENT_ITEMS])


def _undated_spans(page: Markdown, on_top: bool) -> Iterator[Span]:
    """Yield the spans to move last: older decisions, then other sections, the longest first."""
    others = _sections_containing_none_of(page.main_sections, _sections_to_keep(page, on_top))
    decisions = [section for section in others if topic_of(section.title) is Topic.DECISIONS]
    for section in decisions:
        items = list(page.items(section.body, section.own_stop))
        yield from ((item.start, item.stop) for item in oldest_items_first(items)[:-_RECENT_DECISIONS])
    rest = [(section.start, section.stop) for section in others if topic_of(section.title) is not Topic.DECISIONS]
    yield from sorted(rest, key=lambda span: -words_in(page, [span]) // 100)


def _sections_to_keep(page: Markdown, on_top: bool) -> list[Section]:
    """Return the newest log entry, and the sections on open work or lessons that are not inside a log entry."""
    newest, sections = _newest_log_entry(page, on_top), _sections_below_the_title(page)
    logged = {
        line for section in sections if date_and_session_number(section) for line in range(section.body, section.stop)
    }
    current = [section for section in sections if _is_still_needed(section) and section.start not in logged]
    return [*current, *([newest] if newest else [])]


def _is_still_needed(section: Section) -> bool:
    is_standing = hint_of(section.title) in _SENT_TO_SESSIONS and not date_and_session_number(section)
    return is_standing or topic_of(section.title) in _STILL_OPEN


def _newest_log_entry(page: Markdown, on_top: bool) -> Section | None:
    aged = log_entries(page.main_sections, on_top) or log_entries(_sections_below_the_title(page), on_top)
    return aged[-1] if aged else None


def _sections_below_the_title(page: Markdown) -> list[Section]:
    return [section for section in page.sections if page.main_sections and section.start >= page.main_sections[0].start]


def _sections_containing_none_of(sections: list[Section], others: list[Section]) -> list[Section]:
    starts = {other.start for other in others}
    return [section for section in sections if starts.isdisjoint(range(section.start, section.stop))]


def _line_indexes_of(sections: list[Section]) -> set[int]:
    return {line for section in sections for line in range(section.start, section.stop)}


def _contains_line(section: Section, line: int) -> bool:
    return section.start <= line < section.stop
