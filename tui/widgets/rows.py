"""Lists of rows that can be selected, and the hints that empty ones show."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from rich.console import Console
from rich.text import Text

from lamina.core.messages import tr
from lamina.tui.keys import key_name
from lamina.tui.services import services_of
from lamina.tui.widgets import paint
from lamina.tui.widgets.lazy_view import LazyView

T = TypeVar("T")


@dataclass(frozen=True)
class Row(Generic[T]):
    """One line, with an optional second. A row without a value is a label, which wraps and is never selected."""

    left: Text
    value: T | None = None
    right: Text = field(default_factory=Text)
    below: Text | None = None
    way_on: str = ""
    """In an empty list, the home screen's command that Enter runs."""

    @property
    def selectable(self) -> bool:
        return self.value is not None

    def lines(self, width: int, console: Console) -> list[Text]:
        if self.value is None and not self.right:
            return paint.wrapped(self.left, width, console)
        return [paint.spread(self.left, self.right, width), *([paint.clipped(self.below, width)] if self.below else [])]


def hint(template: str, *keys: str) -> Row[Any]:
    """Return the muted row that an empty list shows. Each `{}` is replaced by a key."""
    first, *rest = template.split("{}")
    parts = (part for key, after in zip(keys, rest, strict=True) for part in ((key, "key"), (after, "muted")))
    return Row(paint.text((first, "muted"), *parts))


def invitation(template: str, way_on: str) -> Row[Any]:
    """Return the row for an empty list that another screen fills. `{}` is Enter, which opens that screen."""
    return replace(hint(template, key_name("enter")), way_on=way_on)


class RowList(LazyView[Row[T]]):
    filled: Callable[[bool], object] | None = None
    """Told after each change of rows whether any can be selected."""
    _choices: Sequence[int] = ()
    _height = 0

    @property
    def value(self) -> T | None:
        """Return the selected row's value, if any."""
        return self.current.value if self.current else None

    @property
    def way_on(self) -> str:
        """Return the home screen's command that Enter runs in an empty list, or ""."""
        return self.items[0].way_on if self.items else ""

    def action_choose(self) -> None:
        if self.way_on:
            services_of(self).run_from_home(self.way_on)
        else:
            super().action_choose()

    def set_items(self, items: Sequence[Row[T]], cursor: int | None = 0) -> None:
        self._choices = [index for index, row in enumerate(items) if row.selectable]
        self._height = len(items) + sum(row.below is not None for row in items)
        super().set_items(items, cursor)
        if self.filled:
            self.filled(bool(self._choices))

    def show_waiting(self, message: str) -> None:
        """Show a message until the first rows arrive."""
        super().set_items([hint(message)])

    def _redraw(self, *, layout: bool = False) -> None:
        """Redraw, and put the cursor's position on the border if the box has more rows than it shows."""
        super()._redraw(layout=layout)
        is_long = self.has_class("box") and len(self._choices) > 1 and self._height > self.size.height > 0
        position = (
            tr("{position:,} of {total:,}", position=bisect_right(self._choices, self.cursor), total=len(self._choices))
            if is_long
            else ""
        )
        paint.set_border_titles(self, below=position)

    def update_rows(self, rows: Sequence[Row[T]], identity: Callable[[T], object]) -> None:
        """Replace the rows, keeping the cursor on the same thing if it is still there."""
        before = None if self.value is None else identity(self.value)
        same = (index for index, row in enumerate(rows) if row.value is not None and identity(row.value) == before)
        self.cursor = next(same, self.cursor)
        self.set_items(rows, None)
