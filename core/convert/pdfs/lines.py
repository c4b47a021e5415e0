"""Joining runs of text into lines, with their exponents and indices."""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import groupby

from lamina.core.convert.exponents import lowered, raised
from lamina.core.convert.pdfs.geometry import Run

_HYPHENS = ("\x02", "\ufffe")  # pdfium's marks for a word that goes on in the next line
_BETWEEN_MARKS = re.compile(r"</mark>(\s*)<mark>")
_SMALLER = 0.9
# How far a baseline moves, in ems.
_LEAST_UP, _MOST_UP, _LEAST_DOWN, _MOST_DOWN = 0.17, 0.75, 0.07, 0.5
_SPACE = 0.16
_LONGEST_SCRIPT = 24


class Line:
    """Runs that are read one after the other."""

    def __init__(self, first: Run) -> None:
        self.runs = [first]
        self.levels = [0]
        """For each run: 1 in an exponent, -1 in an index, and otherwise 0."""
        self.is_stacked = False
        """True if it has more levels than the text can show, such as an exponent's exponent."""
        self._base = first

    def take(self, run: Run) -> bool:
        """Add a run and return True, if it continues this line."""
        last, base = self.runs[-1], self._base
        if last.text.endswith(_HYPHENS) or not (run.is_upright and base.is_upright):
            return "\n" not in run.before and self._add(run, 0)
        size = max(run.size, base.size)
        rise = (run.y - base.y) / size
        if abs(rise) > _MOST_UP or run.left < (base.left if self.levels[-1] else last.left) - 0.3 * size:
            return False
        is_near = run.left - last.right < 0.45 * size
        if run.size < _SMALLER * base.size and is_near and (level := _level(rise, run)):
            self.is_stacked |= level == self.levels[-1] and abs(run.y - last.y) > 0.1 * size
            return self._add(run, level)
        if base.size < _SMALLER * run.size and is_near and len(self.runs) == 1 and _level(-rise, base) > 0:
            self.levels[0] = int(base.text.isalnum())  # a footnote's number, or an isotope's
        elif abs(rise) > _LEAST_UP and run.left - last.right < _SPACE * size and run.text[0].isalnum():
            self.is_stacked |= last.text[-1].isalnum() and any(map(str.isdigit, last.text[-1] + run.text[0]))
        if abs(rise) > _MOST_DOWN and "\n" in run.before:
            return False
        return self._add(run, 0)

    def text(self) -> str:
        if len(self.runs) == 1:
            return self.runs[0].text
        parts, last = [], None
        for level, members in groupby(zip(self.levels, self.runs, strict=True), lambda pair: pair[0]):
            words = []
            for _, run in members:
                words += [_space_between(last, run) if last else "", run.text]
                last = run
            said = "".join(words[1:])
            parts.append(words[0] + said if not level else raised(said) if level > 0 else lowered(said))
        return "".join(parts)

    @property
    def is_highlighted(self) -> bool:
        return any(run.marked for run in self.runs)

    def marked_text(self) -> str:
        """Return the text with `<mark>` around what is highlighted."""
        if not self.is_highlighted:
            return self.text()
        marked = copy(self)
        marked.runs = [
            replace(run, text=run.marked) if run.marked and not level else run
            for run, level in zip(self.runs, self.levels, strict=True)
        ]
        return _BETWEEN_MARKS.sub(r"\1", marked.text())

    def _add(self, run: Run, level: int) -> bool:
        self.runs.append(run)
        self.levels.append(level)
        if not level:
            self._base = run
        return True


def join_runs(runs: Sequence[Run]) -> list[Line]:
    """Join runs, which are in reading order, into lines."""
    lines: list[Line] = []
    for run in runs:
        if not (lines and lines[-1].take(run)):
            lines.append(Line(run))
    return lines


def rows_of(runs: Sequence[Run]) -> list[list[Run]]:
    """Group upright runs by their height on the page, from the top. Each row goes from left to right."""
    rows: list[list[Run]] = []
    for run in sorted((run for run in runs if run.is_upright), key=lambda run: -run.y):
        if rows and rows[-1][0].y - run.y < 0.55 * max(run.size, rows[-1][0].size):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [sorted(row, key=lambda run: run.left) if len(row) > 1 else row for row in rows]


def _level(rise: float, run: Run) -> int:
    if len(run.text) > _LONGEST_SCRIPT:
        return 0
    return 1 if _LEAST_UP <= rise <= _MOST_UP else -1 if _LEAST_DOWN <= -rise <= _MOST_DOWN else 0


def _space_between(last: Run, run: Run) -> str:
    gap = (run.left - last.right) / max(last.size, run.size)
    if run.before and "\n" not in run.before and (gap > 0.05 or last.y == run.y):
        return run.before
    is_apart = gap > _SPACE or (bool(run.before) and (gap < -2 or (" " in run.before and gap > 0.05)))
    return " " if is_apart and not last.text.removesuffix("</mark>").endswith(_HYPHENS) else ""
