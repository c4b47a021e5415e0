"""A Markdown table, laid out in columns one row at a time."""

from dataclasses import dataclass, field
from functools import cached_property

from rich.console import Console
from rich.text import Text

from lamina.core.text.regex import regex
from lamina.tui.widgets import paint
from lamina.tui.widgets.inline import inline

_RULE = regex(r"[\s|:-]+$")
_EDGE = regex(r"(?<!\\)\|")
_CODE = regex(r"`+[^`]+`+")
_SAMPLED_ROWS = 40
_LONGEST_SAMPLE = 3_000
_NARROWEST_COLUMN = 7


@dataclass
class Table:
    rows: list[str] = field(default_factory=list)

    def is_rule(self, number: int) -> bool:
        """True if the row is the line of dashes under the head. Further down, dashes are what the cells say."""
        return number == 2 and len(self.rows) > 1 and bool(_RULE.match(self.rows[1]))

    @cached_property
    def natural_widths(self) -> list[int]:
        sample = [row[:_LONGEST_SAMPLE] for n, row in enumerate(self.rows[:_SAMPLED_ROWS], 1) if not self.is_rule(n)]
        # The head says how many columns there are, so that one row with a stray pipe cannot squeeze the others.
        columns = max(len(_split_at_pipes(row)) for row in (sample[:1] if self.is_rule(2) else sample))
        cells = [[cell.cell_len for cell in _styled_cells(row, columns)] for row in sample]
        return [max((row[i] for row in cells if i < len(row)), default=0) or 1 for i in range(columns)]

    def widths(self, room: int) -> list[int]:
        """Return the column widths that fit in `room`, or [] if none do. Only wide columns shrink."""
        natural = self.natural_widths
        room -= 2 * (len(natural) - 1)
        cap = max(natural, default=0)
        while sum(min(width, cap) for width in natural) > room and cap >= _NARROWEST_COLUMN:
            cap = min(cap - 1, room)
        return [min(width, cap) for width in natural] if sum(min(width, cap) for width in natural) <= room else []

    def lines(self, number: int, widths: list[int], console: Console) -> list[Text]:
        """Return the drawn lines of one row, counted from 1."""
        if self.is_rule(number):
            return [paint.text(("  ".join("─" * width for width in widths), "rule"))]
        cells = _styled_cells(self.rows[number - 1], len(widths))
        columns = [paint.wrapped(cell, width, console) for cell, width in zip(cells, widths, strict=False)]
        lines = []
        for row in range(max(map(len, columns))):
            line = Text(end="")
            for column, width in zip(columns, widths, strict=False):
                cell = column[row] if row < len(column) else Text()
                line.append_text(paint.text(cell, " " * (width + 2 - cell.cell_len)))
            line.stylize("bold" if number == 1 else "none")
            lines.append(line)
        return lines


def _styled_cells(row: str, columns: int) -> list[Text]:
    """Split a row into styled cells. Surplus pipes stay in its code spans, or else in its last cell."""
    cells = _split_at_pipes(row)
    if len(cells) > columns:
        cells = _split_at_pipes(_CODE.sub(lambda code: _EDGE.sub(r"\\|", code[0]), row))
    if len(cells) > columns:
        cells[columns - 1 :] = ["|".join(cells[columns - 1 :])]
    return [inline(cell.strip().replace("\\|", "|")) for cell in cells]


def _split_at_pipes(row: str) -> list[str]:
    cells = _EDGE.split(row.strip().removeprefix("|"))
    return cells[:-1] if len(cells) > 1 and not cells[-1] else cells
