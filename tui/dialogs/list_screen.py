"""A screen with a line of state, a list, and the selection's detail beside it."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from textual.app import ComposeResult

from lamina.tui.base_screen import Base
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, DiffView
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.rows import Row, RowList
from lamina.tui.widgets.split import Split

T = TypeVar("T")


class ListScreen(Base[bool], Generic[T]):
    """A list with a detail box beside it. It closes with True if a change was applied."""

    AUTO_FOCUS = "RowList"
    SHARES = ("minor", "major")
    """Of the room: the list's, and the detail box's."""

    def __init__(self, title: str, about: str = "") -> None:
        super().__init__()
        self._heading = self.heading(title, about)
        self.state = Line()
        self.rows = RowList[T](classes=f"box {self.SHARES[0]}")
        self.detail = DiffView(classes=f"box {self.SHARES[1]}", focusable=False)
        self.split = Split(self.rows, self.detail)

    def compose(self) -> ComposeResult:
        yield from (self._heading, self.state, self.split, self.key_bar)

    def describe(self, value: T) -> tuple[str, Sequence[DiffLine]]:
        """Return the title and lines of the detail box for a row's value."""
        raise NotImplementedError

    def show_rows(self, rows: Sequence[Row[T]], title: str = "") -> None:
        self.rows.border_title = paint.title(title)
        self.rows.set_items(rows, None)
        self.on_lazy_view_moved()

    def on_lazy_view_moved(self) -> None:
        title, lines = ("", ()) if self.rows.value is None else self.describe(self.rows.value)
        self.detail.border_title = paint.title(title)
        self.detail.set_items(lines)
        self.key_bar.refresh()


def text_line(text: str, style: str = "", *, bullet: bool = False) -> DiffLine:
    """Return a line of plain text for the detail box."""
    return DiffLine(paint.text((text, style)), bullet=bullet)
