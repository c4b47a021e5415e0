"""The keys of a screen as a table, in as many columns as it takes to show them all at once."""

from collections.abc import Sequence
from itertools import accumulate, count, product, zip_longest

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text
from textual import events

from lamina.tui.keys import MOVING, Command
from lamina.tui.widgets import paint
from lamina.tui.widgets.lazy_view import LazyView
from lamina.tui.widgets.rows import Row

Section = tuple[str, Sequence[Command]]
Cell = Command | str
"""A string is a heading, or if empty the gap above one."""
_GAP = 1


def in_columns(sections: Sequence[Section], height: int, *, spaced: bool, whole: bool) -> list[list[Cell]]:
    """Run the sections down columns of this height. With `whole`, one that would be cut starts a new column."""
    columns: list[list[Cell]] = [[]]
    for title, commands in sections:
        gap = [""] * (spaced and bool(columns[-1]))
        if columns[-1] and len(columns[-1]) + len(gap) + 1 + (len(commands) if whole else 1) > height:
            columns.append([title])
        else:
            columns[-1] += [*gap, title]
        for command in commands:
            if len(columns[-1]) >= height:
                columns.append([])
            columns[-1].append(command)
    return columns


def fitted(sections: Sequence[Section], width: int, height: int) -> list[list[Cell]]:
    """Return the airiest columns that fit the room. Where none do, the columns grow longer."""
    layouts = (
        in_columns(sections, rows, spaced=spaced, whole=whole)
        for rows in count(max(2, height))
        for whole, spaced in product((True, False), repeat=2)
    )
    return next(each for each in layouts if _total_width(each) <= width or len(each) == 1)


class KeyTable(LazyView[Row[int]]):
    """Each item is one line across the columns, and one command is selected."""

    BINDINGS = [("left,h", "across(-1)"), ("right,l", "across(1)")]

    def __init__(self, sections: Sequence[Section]) -> None:
        super().__init__(has_cursor=False)
        self._sections, self._selected, self._spare = sections, 0, 0
        self._columns: list[list[Cell]] = [[command for _, commands in sections for command in commands]]

    @property
    def command(self) -> Command:
        return self._commands[self._selected][2]

    @property
    def _commands(self) -> list[tuple[int, int, Command]]:
        """Return each command with its column and line, in the order of reading."""
        cells = ((x, y, cell) for x, column in enumerate(self._columns) for y, cell in enumerate(column))
        return [(x, y, cell) for x, y, cell in cells if isinstance(cell, Command)]

    def set_sections(self, sections: Sequence[Section]) -> None:
        """Take other commands, and keep the selection on the same one. Call `fit` next."""
        selected, commands = self.command, [command for _, each in sections for command in each]
        self._sections, self._selected = sections, commands.index(selected) if selected in commands else 0

    def fit(self, width: int, height: int) -> None:
        """Lay the table out for this room. The keys for moving are listed only where that takes no second column."""
        self._columns = fitted(self._sections, width, height)
        if len(self._columns) > 1 or len(self._columns[0]) > height:
            self._columns = fitted([each for each in self._sections if each[0] != MOVING.title], width, height)
        self._spare = max(0, width - _total_width(self._columns)) // len(self._columns)
        self.styles.height = max(1, min(height, max(map(len, self._columns))))
        self._select(self._selected)

    def action_move(self, by: int) -> None:
        self._select(self._selected + by)

    def action_across(self, by: int) -> None:
        """Go to the nearest command in the next or previous column."""
        x, y, _ = self._commands[self._selected]
        if beside := [(abs(line - y), index) for index, (at, line, _) in enumerate(self._commands) if at == x + by]:
            self._select(min(beside)[1])

    def action_page(self, by: int) -> None:
        self.action_move(by * self.size.height)

    def action_top(self) -> None:
        self._select(0)

    def action_bottom(self) -> None:
        self._select(len(self._commands) - 1)

    def on_click(self, event: events.Click) -> None:
        """Select the command that was clicked, and run it on a double click."""
        event.prevent_default()
        offset, window = event.get_content_offset(self), self._visible_positions()
        if offset and offset.y < len(window):
            ends = accumulate(_width(column) + _GAP + self._spare for column in self._columns)
            place = (sum(end < offset.x for end in ends), window[offset.y][0])
            if clicked := [index for index, each in enumerate(self._commands) if each[:2] == place]:
                self._select(clicked[0])
                if event.chain > 1:
                    self.action_choose()

    def _select(self, index: int) -> None:
        self._selected = max(0, min(index, len(self._commands) - 1))
        x, y, _ = self._commands[self._selected]
        drawn = [self._drawn(column, y if at == x else None) for at, column in enumerate(self._columns)]
        blanks = [Text(" " * (_width(column) + _GAP + self._spare)) for column in self._columns]
        lines = ([cell or blank for cell, blank in zip(row, blanks, strict=True)] for row in zip_longest(*drawn))
        self.set_items([Row(paint.text(*cells), line) for line, cells in enumerate(lines)], None)
        self.jump_to(y, self.size.height // 2)
        self.post_message(self.Moved(self))

    def item_lines(self, item: Row[int], width: int, console: Console) -> list[Text]:
        line = item.left.copy()
        line.rstrip()
        return [paint.clipped(line, width)]

    def _drawn(self, column: Sequence[Cell], selected: int | None) -> list[Text]:
        """Draw a column's cells. A column that is alone has room to say what each command does."""
        lines, keys, width = [], _key_width(column), _width(column)
        for y, cell in enumerate(column):
            if isinstance(cell, str):
                line = paint.text(" ", (cell, "subheading"))
            else:
                mark = ("▌" if y == selected else " ", "primary")
                line = paint.text(mark, (set_cell_size(cell.key, keys), "key"), f" {cell.label}")
            line.align("left", width)
            if isinstance(cell, Command) and len(self._columns) == 1:
                line.append_text(paint.muted(f"  {cell.about}"))
            if y == selected:
                line.stylize_before("cursor")
            lines.append(paint.text(line, " " * (_GAP + self._spare)))
        return lines


def _key_width(column: Sequence[Cell]) -> int:
    return max((cell_len(cell.key) for cell in column if isinstance(cell, Command)), default=0)


def _width(column: Sequence[Cell]) -> int:
    keys = _key_width(column)
    return 1 + max(cell_len(cell) if isinstance(cell, str) else keys + 1 + cell_len(cell.label) for cell in column)


def _total_width(columns: Sequence[Sequence[Cell]]) -> int:
    return sum(_width(column) + _GAP for column in columns) - _GAP
