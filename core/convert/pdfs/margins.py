"""Dropping what repeats from page to page: running headers and footers, page numbers, logos and backgrounds."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from lamina.core.convert.pdfs.geometry import Box, Picture
from lamina.core.convert.pdfs.layout import which_lines_are_code
from lamina.core.convert.pdfs.lines import Line
from lamina.core.convert.pdfs.page import Page
from lamina.core.convert.pdfs.tables import Table

# How many pages on each side a page is compared with. Left and right pages often differ.
_REACH = 2
# Shares of the page.
_LOGO_MARGIN, _HEADER_MARGIN, _MARGIN = 0.1, 0.14, 0.2
_LARGEST_HEADER = 0.03  # larger type is a slide's title, even if the slide's text is as large
_MOST_ROWS = 3
_MOST_CORNERS = 12
_FEWEST_STRIPS = 4  # some programs cut one picture into strips
_NUMBER = re.compile(r"(\d{1,6})")
_PAGE_NUMBER = re.compile(r"[ -]*\d+[ -]*")


class _Edge(NamedTuple):
    """A line in a margin."""

    place: int
    """Among the page's lines."""
    parts: list[str]
    """Its text, with the numbers at the odd places."""
    y: float
    may_hold_the_page_number: bool


class Margins:
    """Reads a document's pages as they are needed, and compares each with its neighbours."""

    def __init__(self, read: Callable[[int], Page], total: int) -> None:
        self._total = total
        self._page = lru_cache(4 * _REACH)(read)
        self._edges = lru_cache(4 * _REACH)(lambda index: list(_edges(self._page(index))))

    def body_of(self, index: int) -> Page:
        """Return a page without what its neighbours repeat. A header stays on the first page that has it."""
        page = self._page(index)
        near = [other for other in range(self._total)[max(0, index - _REACH) : index + _REACH + 1] if other != index]
        running = [edge for edge in self._edges(index) if self._is_running(edge, index, near)]
        dropped = _places_without_code(running, page)
        others = [self._page(other) for other in near]
        pictures = [each for each in page.shapes.pictures if not _is_decoration(each, page, others)]
        panels = [
            box
            for box in page.shapes.panels
            if not _is_in_the_margin(box, page.box, _LOGO_MARGIN)
            and not (len(others) > 1 and all(box in other.shapes.panels for other in others))
        ]
        lines = [line for place, line in enumerate(page.lines) if place not in dropped]
        tables = [table for table in page.tables if not self._is_a_letterhead(table, index, near)]
        return replace(page, lines=lines, tables=tables, shapes=replace(page.shapes, pictures=pictures, panels=panels))

    def pages_around(self, index: int) -> list[Page]:
        """Return a page and its neighbours, whole."""
        return [self._page(other) for other in range(self._total)[max(0, index - _REACH) : index + _REACH + 1]]

    def _is_a_letterhead(self, table: Table, index: int, near: list[int]) -> bool:
        """True of a table in the margin that an earlier page has too."""
        return _is_in_the_margin(table.box, self._page(index).box, _MARGIN) and any(
            _is_repeated(_as_an_edge(table), _as_an_edge(twin), index - other)
            for other in near
            if other < index
            for twin in self._page(other).tables
        )

    def _is_running(self, edge: _Edge, index: int, near: list[int]) -> bool:
        """True of a page number, and of a header that two neighbours have, one of them before this page."""
        twins = [other for other in near if any(_is_repeated(edge, twin, index - other) for twin in self._edges(other))]
        if _PAGE_NUMBER.fullmatch("".join(edge.parts)):
            return bool(twins)
        box = self._page(index).box
        is_outermost = min(box.top - edge.y, edge.y - box.bottom) < _HEADER_MARGIN * box.height
        is_small = self._page(index).lines[edge.place][0].runs[0].size < _LARGEST_HEADER * box.height
        return len(twins) > 1 and twins[0] < index and is_outermost and is_small


def _edges(page: Page) -> Iterator[_Edge]:
    """Yield the lines that run up a side margin, and the small ones at the top and bottom that a gap sets off."""
    if not page.lines:
        return
    for place, (line, printed) in enumerate(page.lines):
        if (
            not line.runs[0].is_upright
            and min(printed.x - page.box.left, page.box.right - printed.x) < _LOGO_MARGIN * page.box.width
        ):
            yield _Edge(place, _NUMBER.split(printed.text), page.box.top, True)
    sizes = sorted(line.runs[0].size for line, _ in page.lines)
    size, margin = sizes[len(sizes) // 2], _MARGIN * page.box.height
    heights = [printed.y for _, printed in page.lines] + [y for table in page.tables for y in table.box[1::2]]
    for border, inwards in ((page.box.top, -1), (page.box.bottom, 1)):
        depths = sorted({round((y - border) * inwards) for y in heights})
        rows = [depth for depth in depths[:_MOST_ROWS] if depth < margin]
        following = [*depths[1:], page.box.height]
        deepest = max((row for row, then in zip(rows, following, strict=False) if then - row > 1.7 * size), default=-1)
        for place, (line, printed) in enumerate(page.lines):
            if round((printed.y - border) * inwards) <= deepest and line.runs[0].size < 1.1 * size:
                # At the top, "Exercise 3" is not a page number, even if there is one exercise to a page.
                may_be_numbered = inwards > 0 or _has_a_number_apart(line, page.box)
                yield _Edge(place, _NUMBER.split(printed.text), printed.y, may_be_numbered)


def _places_without_code(edges: list[_Edge], page: Page) -> set[int]:
    """Return the places of the lines that are not code. Listings often start alike, and need their first line."""
    numbered = {edge.place for edge in edges if _has_a_number_apart(page.lines[edge.place][0], page.box)}
    if len(numbered) == len(edges):
        return numbered
    is_code = which_lines_are_code([printed for _, printed in page.lines])
    return numbered | {edge.place for edge in edges if not is_code[edge.place]}


def _has_a_number_apart(line: Line, page: Box) -> bool:
    """True if a line is a number, or has one at an end, far from its other end."""
    is_wide = len(line.runs) == 1 or line.runs[-1].right - line.runs[0].left > page.width / 3
    return is_wide and any(_PAGE_NUMBER.fullmatch(run.text) for run in (line.runs[0], line.runs[-1]))


def _as_an_edge(table: Table) -> _Edge:
    return _Edge(0, _NUMBER.split(table.markdown), table.box.top, True)


def _is_repeated(edge: _Edge, twin: _Edge, distance: int) -> bool:
    """True if two lines are at one height and say the same, but for the numbers of their pages."""
    if abs(edge.y - twin.y) > 2 or edge.parts[::2] != twin.parts[::2]:
        return False
    steps = {int(ours) - int(theirs) for ours, theirs in zip(edge.parts[1::2], twin.parts[1::2], strict=True)}
    if distance in steps:
        return edge.may_hold_the_page_number and steps <= {0, distance}
    return steps <= {0} and any(map(str.isalpha, "".join(edge.parts)))


def _is_in_the_margin(box: Box, page: Box, share: float) -> bool:
    upright, level = share * page.height, share * page.width * 0.7
    return (
        box.bottom > page.top - upright
        or box.top < page.bottom + upright
        or box.right < page.left + level
        or box.left > page.right - level
    )


def _is_decoration(picture: Picture, page: Page, others: list[Page]) -> bool:
    """True of a logo in the margin, a stripe, a plain shape that runs off two edges, and a shared background."""
    if _is_in_the_margin(picture.box, page.box, _LOGO_MARGIN) and picture.box.area < 0.05 * page.box.area:
        return True
    is_a_stripe = picture.box.width > 0.9 * page.box.width and picture.box.height < 0.03 * page.box.width
    if is_a_stripe and page.lines and len(page.shapes.pictures) < _FEWEST_STRIPS:
        return True
    edges = sum(way * (ours - its) > -1 for ours, its, way in zip(picture.box, page.box, (-1, -1, 1, 1), strict=True))
    if edges > 1 and not picture.is_an_image and picture.weight <= _MOST_CORNERS and page.lines:
        return True
    copies = sum(picture in other.shapes.pictures for other in others)
    if not copies:
        return False
    if _is_in_the_margin(picture.box, page.box, _MARGIN):
        return True
    is_at_the_border = not page.box.contains(picture.box, -9)
    is_behind_text = picture.is_an_image and any(map(picture.box.holds, page.runs))
    return bool(page.lines) and (is_behind_text or (is_at_the_border and copies > 1))
