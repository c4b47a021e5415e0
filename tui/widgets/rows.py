"""Lists."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from rich.console import Console
from rich.text import Text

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

    @property
    def selectable(self) -> bool:
        return self.value is not None

    def lines(self, width: int, console: Console) -> list[Text]:
        if self.value is None and not self.right:
            return paint.wrapped(self.left, width, console)
        return [paint.spread(self.left, self.right, width), *([paint.clipped(self.below, width)] if self.below else [])]


class RowList(LazyView[Row[T]]):
    @property
    def value(self) -> T | None:
        return self.current.value if self.current else None

    def update_rows(self, rows: Sequence[Row[T]], identity: Callable[[T], object]) -> None:
        """Replace the rows, keeping the cursor on the same thing if it is still there."""
        before = None if self.value is None else identity(self.value)
        same = (index for index, row in enumerate(rows) if row.value is not None and identity(row.value) == before)
        self.cursor = next(same, self.cursor)
        self.set_items(rows, None)
