"""Which parts of a long status are the oldest."""

from collections.abc import Iterator
from datetime import date

from lamina.core.layers.journal import SESSION_TITLE
from lamina.core.text.dates import find_date
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.markdown import Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.words import count_words

Span = tuple[int, int]

# A status is cut to this share of its budget, so that the next wrap-up does not fill it again.
_HEADROOM = 0.8
_RECENT_ITEMS, _RECENT_DECISIONS = 3, 12
_STILL_OPEN = (Topic.STATE, Topic.NEXT, Topic.UNCLEAR)
_FINISHED = regex(r"(?i)[✅✔✓]|\b(?:complete[d]?|done|finished|shipped|hech[oa]|completad[oa]|terminad[oa])\b")


def oldest_parts(page: Markdown, budget: int) -> list[Span]:
    """What is dated or finished goes first. Other sections go only while it is still over, and open work never."""
    words, stops, gone = count_words(page.text), dict[int, int](), set[int]()
    for spans, target in ((_past(page), budget * _HEADROOM), (_undated(page), budget)):
        for start, stop in spans:
            if words > target and start not in gone:
                inside = [(line, stops.pop(line)) for line in range(start, stop) if line in stops]
                stops[start] = stop
                gone.update(range(start, stop))
                words -= words_in(page, [(start, stop)]) - words_in(page, inside)
    return sorted(stops.items())


def words_in(page: Markdown, spans: list[Span]) -> int:
    return sum(count_words("\n".join(page.lines[start:stop])) for start, stop in spans)


def _past(page: Markdown) -> Iterator[Span]:
    kept, sections = _kept(page), _below_the_title(page)
    movable, kept_lines = _holding_none(sections, kept), _lines_of(kept)
    newest = _newest(page)
    movable = [section for section in movable if not (newest and _holds(newest, section.start))]
    dated = sorted((age, section.start, section.stop) for section in movable if (age := _age(section)))
    yield from ((start, stop) for _, start, stop in dated)
    yield from ((s.start, s.stop) for s in movable if _FINISHED.search(s.title) or topic_of(s.title) is Topic.SHIPPED)
    logged = sorted(
        (day, item.start, item.stop)
        for item in page.items(page.body_start)
        if item.marker and (day := find_date(item.text[:30])) and item.start not in kept_lines
    )
    yield from ((start, stop) for _, start, stop in logged[:-_RECENT_ITEMS])


def _undated(page: Markdown) -> Iterator[Span]:
    others = _holding_none(page.main_sections, _kept(page))
    decisions = [section for section in others if topic_of(section.title) is Topic.DECISIONS]
    for section in decisions:
        items = list(page.items(section.body, section.own_stop))
        yield from ((item.start, item.stop) for item in items[:-_RECENT_DECISIONS])
    rest = [(section.start, section.stop) for section in others if topic_of(section.title) is not Topic.DECISIONS]
    yield from sorted(rest, key=lambda span: -words_in(page, [span]) // 100)


def _kept(page: Markdown) -> list[Section]:
    """Where things stand, unless that is told inside an older entry of a log; and the newest entry."""
    newest, sections = _newest(page), _below_the_title(page)
    logged = {line for section in sections if _age(section) for line in range(section.body, section.stop)}
    current = [
        section for section in sections if topic_of(section.title) in _STILL_OPEN and section.start not in logged
    ]
    return [*current, *([newest] if newest else [])]


def _newest(page: Markdown) -> Section | None:
    aged = [(age, section) for section in page.main_sections if (age := _age(section))]
    aged = aged or [(age, section) for section in _below_the_title(page) if (age := _age(section))]
    return max(aged)[1] if aged else None


def _below_the_title(page: Markdown) -> list[Section]:
    return [section for section in page.sections if page.main_sections and section.start >= page.main_sections[0].start]


def _age(section: Section) -> tuple[date, int] | None:
    day, number = find_date(section.title), SESSION_TITLE.search(section.title)
    return (day or date.min, int(number[1]) if number else 0) if day or number else None


def _holding_none(sections: list[Section], others: list[Section]) -> list[Section]:
    starts = {other.start for other in others}
    return [section for section in sections if starts.isdisjoint(range(section.start, section.stop))]


def _lines_of(sections: list[Section]) -> set[int]:
    return {line for section in sections for line in range(section.start, section.stop)}


def _holds(section: Section, line: int) -> bool:
    return section.start <= line < section.stop
