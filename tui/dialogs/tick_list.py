"""What the screens with a list to tick share."""

from collections.abc import Collection
from typing import Any, Generic, TypeVar

from lamina.tui.widgets.rows import RowList

T = TypeVar("T")


class Ticking(Generic[T]):
    """A mixin that lets the user tick a list's rows, with the `TICKING` commands or Enter."""

    rows: RowList[Any]
    ticked: set[T]

    @property
    def tickable(self) -> Collection[T]:
        """Return the values that can be ticked."""
        raise NotImplementedError

    def draw_rows(self) -> None:
        raise NotImplementedError

    def tick_mark(self, value: T) -> tuple[str, str]:
        return ("☑ ", "success") if value in self.ticked else ("☐ ", "muted")

    def on_lazy_view_chosen(self) -> None:
        self.action_tick()

    def action_tick(self) -> None:
        if (value := self.rows.value) is not None and value in self.tickable:
            self.ticked ^= {value}
            self.draw_rows()
            self.rows.action_move(1)

    def action_tick_all(self) -> None:
        self.ticked = set() if self.ticked == set(self.tickable) else set(self.tickable)
        self.draw_rows()
