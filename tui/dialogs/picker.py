"""Choosing one thing from a list. A long list is narrowed by typing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input

from lamina.core.messages import tr
from lamina.core.text.display import one_line
from lamina.core.text.words import fold
from lamina.tui import keys
from lamina.tui.base_screen import Dialog
from lamina.tui.dialogs.picker_rows import Option as Option
from lamina.tui.dialogs.picker_rows import OptionRow, option_rows
from lamina.tui.keys import Command, Group
from lamina.tui.theme import console_for
from lamina.tui.widgets import paint
from lamina.tui.widgets.fields import Field
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.rows import Row, RowList, hint

T = TypeVar("T")
_SHORT_LIST = 7
_CLOSE_ENOUGH = 0.75
# As the stylesheets have them.
_WIDEST, _WHOLE_LINES = 84, 3


class Picker(Dialog[T]):
    CSS_PATH = Path(__file__).with_suffix(".tcss")
    GROUPS: ClassVar[tuple[Group, ...]] = (keys.LEAVING,)
    BINDINGS = [
        Binding("down", "step(1)"),
        Binding("up", "step(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("pageup", "page(-1)"),
    ]

    def __init__(
        self,
        title: str,
        options: Sequence[Option[T]],
        *,
        intro: str | Text = "",
        filters: bool | None = None,
        start: int = 0,
    ) -> None:
        super().__init__()
        self._title, self._options, self._start = title, options, start
        self._filters = len(options) > _SHORT_LIST if filters is None else filters
        self._list = RowList[T](focusable=not self._filters)
        self._wraps = len(options) <= _SHORT_LIST
        self._all, self._width = option_rows(options, wraps=self._wraps), _WIDEST
        self._opening, self._whole = Line(paint.text(intro), id="intro"), Line(id="whole")
        self._opening.display, self._whole.display = bool(intro), False

    def compose(self) -> ComposeResult:
        with Widget(classes="dialog") as box:
            box.border_title = paint.title(self._title)
            yield self._opening
            if self._filters:
                yield Field(placeholder=tr("Type to narrow the list"))
            yield from (self._list, self._whole, self.key_bar)

    def bar_commands(self) -> list[Command]:
        return [keys.on_enter("Choose"), keys.BACK]

    def on_mount(self) -> None:
        self._list.set_items(self._all, self._start)
        self._show_full_option()

    def on_resize(self) -> None:
        """Size the box for the whole list, so that it stays still while typing narrows it."""
        self._width = width = max(4, min(_WIDEST, self.size.width * 96 // 100) - 4)
        room, console = self.size.height * 9 // 10 - 3 - self._filters, console_for(self.app.theme)
        wanted = sum(len(row.lines(width, console)) for row in self._all[:room])
        self._whole.display = not self._wraps and any(self._is_row_truncated(row) for row in self._all)
        room -= _WHOLE_LINES * self._whole.display
        if self._opening.display:  # it gives way to the options
            lines = max(1, min(len(self._opening.lines(width)), room - 1 - min(wanted, room * 2 // 3)))
            self._opening.styles.height, room = lines, room - lines - 1
        self._list.styles.height = max(1, min(wanted, room))
        self._show_full_option()

    def on_input_changed(self, event: Input.Changed) -> None:
        rows = self.matching(event.value) if event.value.strip() else self._all
        self._list.set_items(rows or [hint(tr("Nothing matches."))])
        self._show_full_option()

    def on_lazy_view_moved(self) -> None:
        self._show_full_option()

    def on_input_submitted(self) -> None:
        self.on_lazy_view_chosen()

    def on_lazy_view_chosen(self) -> None:
        if self._list.value is not None:
            self.leave(self._list.value)

    def action_step(self, by: int) -> None:
        self._list.action_move(by)

    def action_page(self, by: int) -> None:
        self._list.action_page(by)

    @property
    def option_rows(self) -> list[OptionRow[T]]:
        return [row for row in self._all if isinstance(row, OptionRow)]

    def matching(self, typed: str) -> list[OptionRow[T]]:
        """Return the rows that match what is typed, the best first."""
        from rapidfuzz import fuzz

        query = fold(typed.strip())

        def match_score(option: Option[T]) -> float:
            label, rest = fold(option.label), fold(f"{option.remark} {option.below}")
            if query in label:
                return 3 if label.startswith(query) else 2
            return 1 if query in rest else fuzz.partial_ratio(query, label) / 100

        scored = [(match_score(row.option), row) for row in self.option_rows]
        return [row for points, row in sorted(scored, key=lambda each: -each[0]) if points >= _CLOSE_ENOUGH]

    def _is_row_truncated(self, row: Row[T] | None) -> bool:
        return isinstance(row, OptionRow) and row.is_cut(self._width)

    def _show_full_option(self) -> None:
        """Show the selected option's text under the list, since a long list cuts each option to one line."""
        row, rest = self._list.current, ""
        if isinstance(row, OptionRow):
            option = row.option
            is_label_cut = cell_len(option.label) > self._width // 2 or not (option.remark or option.below)
            rest = " · ".join(filter(None, (option.label * is_label_cut, option.remark, option.below)))
        self._whole.show(paint.text(one_line(rest)))


def find_a_row(rows: RowList[Any]) -> None:
    """Move a list's cursor to the row that the user names."""

    def jump_to_row(index: int | None) -> None:
        if index is not None and rows.items is listed:
            rows.jump_to(index)
            rows.post_message(rows.Moved(rows))

    listed = rows.items
    options = [
        Option(row.left.plain.strip(), index, (row.below or row.right).plain.strip())
        for index, row in enumerate(listed)
        if row.selectable
    ]
    if options:
        rows.app.push_screen(Picker(tr("Go to"), options, filters=True), jump_to_row)
