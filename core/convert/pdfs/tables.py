"""Finding ruled tables, and rows of text that may be a table without rules."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lamina.core.convert.pdfs.geometry import Box, Run, Shapes, around
from lamina.core.convert.pdfs.layout import clean_text
from lamina.core.convert.pdfs.lines import Line, join_runs

_SLACK = 2.5
_NARROWEST_CELL = 5
_MOST_RULES = 600
_COLUMN_GAP = 0.9
_PROSE_LINE = 28
_LABEL = re.compile(r"\W{1,3}|[oO]|[(\[]?(?:\d{1,2}(?:\.\d+)*[.)\]º-]+|\d+(?:\.\d+)+|[a-zA-Z][.)\]]+|[ivxIVX]+[.)])")
_ITEM = re.compile(r"(?:[•●○▪■◦]|[a-z]\)|\d{1,2}\))(?: |$)")
_BREAK = re.compile("[\x02\ufffe](?=.)")
_LEADERS = re.compile(r"(?: ?[.·_…]){4}")


class Table(NamedTuple):
    """A ruled table."""

    box: Box
    runs: list[Run]
    markdown: str
    is_certain: bool
    """False if cells are merged, or seem to hold rows or columns of their own."""


def ruled_tables(shapes: Shapes, runs: Sequence[Run]) -> list[Table]:
    """Return each grid of rules that has text in more than one column, or is ruled to be filled in."""
    if not (shapes.across and shapes.down):
        return []
    across = _joined(shapes.across)
    down = [_mirrored(rule) for rule in _joined(map(_mirrored, shapes.down))]
    if len(across) + len(down) > _MOST_RULES:
        return []
    tables: list[Table] = []
    for grid in sorted(_grids(across, down), key=lambda grid: around(grid[0] + grid[1]).area):
        if table := _table(*grid, runs):
            tables.append(table)
            runs = [run for run in runs if not table.box.holds(run)]
    return tables


def has_columns(rows: Sequence[Sequence[Run]]) -> bool:
    """True if nearby rows have gaps in the same places, as a table's have. Prose and lists do not count."""
    gapped = [
        (row[0], gaps)
        for row in rows
        if len(row) > 1 and (gaps := [gap for item in _items(row) for gap in _gaps(item)])
    ]
    for index, (first, gaps) in enumerate(gapped):
        shared = [
            sum(any(min(end, to) - max(start, since) > 0.4 * first.size for since, to in others) for start, end in gaps)
            for other, others in gapped[index + 1 : index + 4]
            if first.y - other.y < 9 * first.size
        ]
        if any(count > 1 for count in shared) or sum(map(bool, shared)) > 1:
            return True
    return False


def _items(row: Sequence[Run]) -> Iterator[Sequence[Run]]:
    """Cut a row before the item of a list in another column. Bullets with no words after them are a table's ticks."""
    starts = [
        at
        for at in range(1, len(row))
        if (label := _ITEM.match(row[at].text))
        and any(map(str.isalpha, "".join(run.text for run in row[at : at + 2])[label.end() :]))
    ]
    return (row[start:end] for start, end in pairwise([0, *starts, len(row)]))


def _gaps(row: Sequence[Run]) -> list[tuple[float, float]]:
    """Return where a row's wide gaps start and end, but for one after a list's label or between lines of prose."""
    cells, gaps, edge = [row[0].text], [], row[0].right
    for run in row[1:]:
        if run.left - edge > _COLUMN_GAP * run.size:
            gaps.append((edge, run.left))
            cells.append("")
        cells[-1] += run.text
        edge = max(edge, run.right)
    if gaps and _LABEL.fullmatch(cells[0]) and not cells[1][0].isdigit():
        del cells[0], gaps[0]
    if not gaps or any(map(_LEADERS.search, cells)) or min(map(len, cells)) > _PROSE_LINE:
        return []
    widths = [end - start for start, end in gaps]
    is_justified = len(gaps) > 3 and max(widths) < min(widths) + 0.5 and sum(cell[-1].isalpha() for cell in cells) > 3
    return [] if is_justified and max(map(len, cells)) > 4 else gaps


def _mirrored(box: Box) -> Box:
    return Box(box.bottom, box.left, box.top, box.right)


def _joined(rules: Iterable[Box]) -> list[Box]:
    """Join the pieces of each horizontal rule. The results have no thickness."""
    levels: list[tuple[float, list[Box]]] = []
    for rule in sorted(rules, key=lambda rule: rule.bottom + rule.top):
        if levels and (rule.bottom + rule.top) / 2 - levels[-1][0] < 1.5:
            levels[-1][1].append(rule)
        else:
            levels.append(((rule.bottom + rule.top) / 2, [rule]))
    joined: list[Box] = []
    for y, pieces in levels:
        for piece in sorted(pieces):
            if joined and joined[-1].top == y and piece.left - joined[-1].right < 1.5 * _SLACK:
                joined[-1] = Box(joined[-1].left, y, max(piece.right, joined[-1].right), y)
            else:
                joined.append(Box(piece.left, y, piece.right, y))
    return joined


def _grids(across: list[Box], down: list[Box]) -> Iterator[tuple[list[Box], list[Box]]]:
    """Yield the horizontal and the vertical rules of each group that touch one another."""
    groups: list[tuple[set[Box], list[Box]]] = []
    for upright in down:
        if crossed := {rule for rule in across if rule.touches(upright, _SLACK)}:
            met = [group for group in groups if group[0] & crossed]
            groups = [group for group in groups if not group[0] & crossed]
            groups.append((crossed.union(*(each for each, _ in met)), [upright, *(r for _, each in met for r in each)]))
    return ((sorted(crossed), uprights) for crossed, uprights in groups)


def _borders(places: Iterable[float]) -> list[float]:
    borders: list[float] = []
    for place in sorted(places):
        if not borders or place - borders[-1] > _NARROWEST_CELL:
            borders.append(place)
    return borders


def _table(across: list[Box], down: list[Box], runs: Sequence[Run]) -> Table | None:
    box = around(across + down)
    xs = _borders([box.left, box.right, *(rule.left for rule in down)])
    ys = _borders([box.bottom, box.top, *(rule.top for rule in across)])
    if len(xs) < 3 or len(ys) < 2:
        return None
    inside = [run for run in runs if box.holds(run)]
    cells: list[list[list[Run]]] = [[[] for _ in xs[1:]] for _ in ys[1:]]
    is_certain = _is_fully_ruled(across, down, xs, ys)
    for run in inside:
        column = bisect(xs, run.left + min(_SLACK, (run.right - run.left) / 2), 1, len(xs) - 1) - 1
        cells[-bisect(ys, run.middle, 1, len(ys) - 1)][column].append(run)
        is_certain &= run.is_upright and xs[column] - _SLACK < run.left and run.right < xs[column + 1] + _SLACK
    rows = [[join_runs(cell) for cell in row] for row in cells]
    is_to_fill_in = is_certain and len(rows) > 1 and all(len(cell) < 2 for row in rows for cell in row)
    if sum(map(any, zip(*rows, strict=True))) < 2 and not is_to_fill_in:
        return None
    texts = [[_cell_text(cell) for cell in row] for row in rows]
    texts.insert(1, ["---"] * len(texts[0]))
    markdown = "\n".join(f"| {' | '.join(row)} |" for row in texts)
    return Table(box, inside, markdown, is_certain and not any(map(_hides_cells, rows)))


def _is_fully_ruled(across: list[Box], down: list[Box], xs: list[float], ys: list[float]) -> bool:
    """True if every inner border runs the table's whole length, so that no cells are merged."""

    def is_whole(rules: list[Box], place: float, ends: list[float]) -> bool:
        near = [rule for rule in rules if 0 <= rule.top - place <= _NARROWEST_CELL]
        return all(any(rule.left < (a + b) / 2 < rule.right for rule in near) for a, b in pairwise(ends))

    uprights = [_mirrored(rule) for rule in down]
    return all(is_whole(across, y, xs) for y in ys[1:-1]) and all(is_whole(uprights, x, ys) for x in xs[1:-1])


def _hides_cells(row: list[list[Line]]) -> bool:
    """True if a ruled row seems to be several rows, or one of its cells several columns."""
    tall = [cell for cell in row if len(cell) > 1]
    if len(tall) > 1 and (
        len({len(cell) for cell in row if cell}) == 1
        or any(sum(not any(map(str.isalpha, line.text())) for line in cell) > 1 for cell in tall)
        or any(len(cell) > 3 and all(len(line.text()) < _PROSE_LINE / 2 for line in cell) for cell in tall)
    ):
        return True
    return any(line.is_stacked or _gaps(line.runs) for cell in row for line in cell)


def _cell_text(lines: list[Line]) -> str:
    printed = (_BREAK.sub("-<br>", line.marked_text()) for line in lines)
    return "<br>".join(" ".join(clean_text(text).split()) for text in printed).replace("|", "\\|")
