"""Cutting lines into the units that a merge must not tear: entries, list items and paragraphs."""

from collections.abc import Callable, Sequence
from itertools import dropwhile, pairwise
from typing import NamedTuple

from lamina.core.layers.log_order import has_newest_entry_first
from lamina.core.text.dates.parse import find_date
from lamina.core.text.markdown import BULLET, Kind, Markdown, Section
from lamina.core.text.splice import edits

Lines = Sequence[str]


class Unit(NamedTuple):
    """Lines that a merge keeps together: an entry, a list item or a paragraph."""

    lines: tuple[str, ...]
    """With their ends, and with the blank lines above them."""
    is_entry: bool = False
    heading: Section | None = None

    @property
    def key(self) -> str:
        """The unit's text without blank lines, by which units are compared."""
        return "\n".join(line.rstrip() for line in self.lines if line.strip())

    @property
    def is_row(self) -> bool:
        """True for a list item or a table row."""
        return bool(BULLET.match(self.key)) or self.key.startswith("|")


def unit_cutter(*versions: Lines) -> Callable[[Lines], list[Unit]]:
    """Return a function that cuts lines into units in a way that suits all these versions: by header or heading."""
    pages = [_parse_lines(lines) for lines in versions]
    stacked = any(len(page.headers) > 1 or (page.headers and "**Rule:**" in page.text) for page in pages)
    level = min((section.level for page in pages for section in _sections_below_title(page)), default=0)

    def cut(lines: Lines) -> list[Unit]:
        page = _parse_lines(lines)
        headings = {} if stacked else {s.start: s for s in _sections_below_title(page) if s.level == level}
        entries = [header.start for header in page.headers] if stacked else list(headings)
        starts = {_with_blanks(page, start): start for start in (*_loose(page, min(entries, default=None)), *entries)}
        end = _with_blanks(page, len(lines))
        return [
            Unit(tuple(lines[start:stop]), starts.get(start) in entries, headings.get(starts.get(start, -1)))
            for start, stop in pairwise(sorted({0, *starts, end, len(lines)}))
        ]

    return cut


def union_of_units(here: Lines, there: Lines, end: str) -> list[str]:
    """Return all the units of both sides, each once. Those from there come first, so shared text stays in place."""
    cut = unit_cutter(here, there)
    ours, theirs = cut(here), cut(there)
    loose, entries = (
        _union_in_order(*([unit for unit in side if unit.key and unit.is_entry is kind] for side in (ours, theirs)))
        for kind in (False, True)
    )
    blank_tail = next((side[-1:] for side in (theirs, ours) if side and not side[-1].key), [])
    return join_units([*loose, *_by_date(entries, theirs + ours), *blank_tail], end, (ours, theirs))


def join_units(units: Sequence[Unit], end: str, sources: Sequence[Sequence[Unit]]) -> list[str]:
    """Join units into lines. New neighbours get a blank line between them, unless they are rows of one list."""
    pairs = [pair for side in sources for pair in pairwise(side)]
    neighbours = {(above.key, below.key) for above, below in pairs}
    rows_are_spaced = any(above.is_row and below.is_row and not below.lines[0].strip() for above, below in pairs)
    lines: list[str] = []
    for above, unit in zip([None, *units], units, strict=False):
        own = [line if line.endswith(("\n", "\r")) else line + end for line in unit.lines]
        if above is None or (above.key, unit.key) in neighbours:
            lines += own
        elif above.is_row and unit.is_row and not rows_are_spaced:
            lines += dropwhile(str.isspace, own)
        else:
            if own[0].strip() and lines[-1].strip() and not unit.is_row:
                lines.append(end)
            lines += own
    return lines


def _union_in_order(here: list[Unit], there: list[Unit]) -> list[Unit]:
    known, result, position = {unit.key for unit in there}, [], 0
    for _, stop, start, our_stop in edits([unit.key for unit in there], [unit.key for unit in here]):
        result += [*there[position:stop], *(unit for unit in here[start:our_stop] if unit.key not in known)]
        position = stop
    return result + there[position:]


def _by_date(entries: list[Unit], all_units: list[Unit]) -> list[Unit]:
    """Sort entries by date, in the file's own direction. If any has no date, keep the order."""
    days = [unit.heading and find_date(unit.heading.title) for unit in entries]
    if not all(days):
        return entries
    pairs = ((a.heading, b.heading) for a, b in pairwise(all_units) if a.heading and b.heading)
    newest_first = any(a.start < b.start and has_newest_entry_first([a, b]) for a, b in pairs)
    order = sorted(range(len(entries)), key=lambda index: str(days[index]), reverse=newest_first)
    return [entries[index] for index in order]


def _parse_lines(lines: Lines) -> Markdown:
    return Markdown("".join(line.rstrip("\r\n") + "\n" for line in lines))


def _sections_below_title(page: Markdown) -> list[Section]:
    sections = page.sections
    has_title = sections and sections[0].level == 1 and not any(page.items(0, sections[0].start))
    return sections[1:] if has_title else sections


def _loose(page: Markdown, stop: int | None) -> list[int]:
    """Return the line at which each unit starts, above the first entry."""
    rows = (i for i, line in enumerate(page.lines[:stop]) if line.startswith("|") and page.kinds[i] is Kind.TEXT)
    titles = (section.start for section in page.sections if stop is None or section.start < stop)
    return [*(item.start for item in page.items(0, stop)), *rows, *titles]


def _with_blanks(page: Markdown, start: int) -> int:
    """Return `start`, moved up over the blank lines above it."""
    while start and not page.lines[start - 1].strip():
        start -= 1
    return start
