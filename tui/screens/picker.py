"""Choosing one thing from a list. A long list is narrowed by typing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input

from lamina.core.text.display import one_line
from lamina.core.text.words import fold
from lamina.tui import commands
from lamina.tui.commands import Command, Group
from lamina.tui.screens.base import Dialog
from lamina.tui.widgets import paint
from lamina.tui.widgets.fields import Field
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.rows import Row, RowList

T = TypeVar("T")
_SHORT_LIST = 7


@dataclass(frozen=True)
class Option(Generic[T]):
    """One without a value is a heading."""

    label: str
    value: T | None
    remark: str = ""
    key: str = ""
    below: str = ""


class Picker(Dialog[T]):
    CSS_PATH = "picker.tcss"
    GROUPS: ClassVar[tuple[Group, ...]] = (commands.LEAVING,)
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
        self._title, self._options, self._intro, self._start = title, options, intro, start
        self._filters = len(options) > _SHORT_LIST if filters is None else filters
        self._list = RowList[T](focusable=not self._filters)

    def compose(self) -> ComposeResult:
        with Widget(classes="dialog") as box:
            box.border_title = paint.title(self._title)
            if self._intro:
                yield Line(paint.text(self._intro), id="intro")
            if self._filters:
                yield Field(placeholder="Type to narrow the list")
            yield self._list
            yield self.key_bar

    def bar_commands(self) -> list[Command]:
        return [Command("enter", "choose", "Choose", ""), commands.BACK]

    def on_mount(self) -> None:
        self._list.set_items(self._rows(self._options), self._start)

    def on_resize(self) -> None:
        """The height is that of the whole list, so that the box stays still while typing narrows it."""
        around = 3 + self._filters + 3 * bool(self._intro)
        wanted = sum(1 + bool(each.below) + (each.value is None) for each in self._options)
        self._list.styles.height = max(1, min(wanted, self.size.height * 9 // 10 - around))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value)

    def on_input_submitted(self) -> None:
        self.on_lazy_view_chosen()

    def on_lazy_view_chosen(self) -> None:
        if self._list.value is not None:
            self.leave(self._list.value)

    def action_step(self, by: int) -> None:
        self._list.action_move(by)

    def action_page(self, by: int) -> None:
        self._list.action_page(by)

    def _narrow(self, typed: str) -> None:
        from rapidfuzz import fuzz

        query = fold(typed.strip())

        def score(option: Option[T]) -> float:
            label, rest = fold(option.label), fold(f"{option.remark} {option.below}")
            return (
                3
                if label.startswith(query)
                else 2
                if query in label
                else 1
                if query in rest
                else fuzz.partial_ratio(query, label) / 100
            )

        ranked = sorted(
            (each for each in self._options if each.value is not None and score(each) >= 0.75), key=score, reverse=True
        )
        self._list.set_items(
            self._rows(ranked if query else self._options) or [Row(paint.text(("Nothing matches.", "muted")))]
        )

    def _rows(self, options: Sequence[Option[T]]) -> list[Row[T]]:
        keys = max((len(each.key) for each in self._options), default=0)
        labels = max((len(each.label) for each in self._options if each.value is not None and each.remark), default=0)
        rows: list[Row[T]] = []
        for each in options:
            if each.value is None:
                rows.append(Row(paint.text("\n" * bool(rows), (each.label, "subheading"))))
                continue
            label = paint.text(
                (each.key.ljust(keys + 2) if keys else "", "key"),
                one_line(each.label).ljust(min(labels, 32)),
                (f"  {one_line(each.remark)}", "muted"),
            )
            rows.append(
                Row(label, each.value, below=paint.text((f"  {one_line(each.below)}", "muted")) if each.below else None)
            )
        return rows
