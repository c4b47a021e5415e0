"""A scrolling view that draws only the items on screen, so its speed does not depend on their number.

Its position is an item and a row within it. No item's height is guessed, and the end is found from the end.
"""

from collections.abc import Sequence
from typing import Generic, Protocol, TypeVar

from rich.console import Console
from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from lamina.tui import keys
from lamina.tui.theme import console_for
from lamina.tui.widgets import paint
from lamina.tui.widgets.paths import fit_path

_WHEEL_ROWS = 3
_CACHED_ITEMS = 1_000
_MEASURED_ITEMS = 60
_AROUND_A_TITLE = 4

Position = tuple[int, int]


class ViewItem(Protocol):
    @property
    def selectable(self) -> bool: ...

    def lines(self, width: int, console: Console) -> list[Text]: ...


ItemT = TypeVar("ItemT", bound=ViewItem)


class LazyView(Widget, Generic[ItemT], can_focus=True):
    BINDINGS = keys.bindings(keys.MOVING)

    class Moved(Message):
        """Posted when the cursor has moved."""

        def __init__(self, view: Widget) -> None:
            super().__init__()
            self.view = view

    class Chosen(Message):
        """Posted on Enter or a double click."""

        def __init__(self, view: Widget) -> None:
            super().__init__()
            self.view = view

    def __init__(
        self, *, id: str | None = None, classes: str = "", focusable: bool = True, has_cursor: bool = True
    ) -> None:
        """Set up the view. Without a cursor, the keys scroll. One that cannot be focused always shows its cursor."""
        super().__init__(id=id, classes=classes)
        self.can_focus, self.has_cursor = focusable, has_cursor
        self.items: Sequence[ItemT] = ()
        self.cursor = 0
        self._top: Position = (0, 0)
        self._wanted_above: int | None = None
        self._rows: dict[int, list[Text]] = {}
        self._strips: dict[object, Strip] = {}
        self._frame: list[Strip] = []
        self._rows_for = (0, "")
        self._window: list[Position] | None = None
        self._window_size = Size()
        self._place: str | None = None
        self.how_to_scroll = ""
        """Shown on the border while there is more than fits."""

    @property
    def current(self) -> ItemT | None:
        """Return the item under the cursor, if it can be selected."""
        item = self.items[self.cursor] if self.cursor < len(self.items) else None
        return item if item and item.selectable else None

    def set_items(self, items: Sequence[ItemT], cursor: int | None = 0) -> None:
        """Replace the items. With `cursor=None`, the cursor and the scrolling stay as they are."""
        self.items, self._rows, self._strips = items, {}, {}
        self._top = (0, 0) if cursor is not None else (min(self._top[0], max(0, len(items) - 1)), 0)
        wanted = min(self.cursor if cursor is None else cursor, max(0, len(items) - 1))
        self.cursor = next(
            (i for i in (self._next_selectable(wanted, 1), self._next_selectable(wanted, -1)) if i is not None), 0
        )
        self._wanted_above = -1 if self.has_cursor and self.cursor and cursor is not None else None
        self._redraw(layout=self.styles.height is not None and self.styles.height.is_auto)

    def jump_to(self, index: int, rows_above: int = 2) -> None:
        """Put the cursor on an item, with a little of what precedes it in view."""
        self.cursor, self._wanted_above = index, rows_above
        self._redraw()

    def name_the_place(self, path: str) -> None:
        """Make a path the box's title. Its end stays in view at any width."""
        self._place = path
        paint.set_border_titles(self, fit_path(path, self.size.width - _AROUND_A_TITLE) if self.size.width else path)

    def item_lines(self, item: ItemT, width: int, console: Console) -> list[Text]:
        return item.lines(width, console)

    def action_move(self, by: int) -> None:
        if not self.has_cursor:
            self.scroll_rows(by)
            return
        window, target = self._visible_positions(), self._next_selectable(self.cursor + by, by)
        edge = window[-1 if by > 0 else 0] if window else None
        more_of_it = (
            edge and edge[0] == self.cursor and edge[1] != (len(self._cached_lines(self.cursor)) - 1 if by > 0 else 0)
        )
        if more_of_it or target is None:
            self.scroll_rows(by)
        else:
            self._move_cursor_to(target)

    def action_page(self, by: int) -> None:
        before = self._visible_positions()[:1]
        self.scroll_rows(by * max(1, self.size.height - 1))
        if self._visible_positions()[:1] == before:
            self.action_bottom() if by > 0 else self.action_top()

    def action_top(self) -> None:
        self._top = (0, 0)
        self._move_cursor_to(self._next_selectable(0, 1) if self.has_cursor else None)

    def action_bottom(self) -> None:
        self._top = self._top_of_last_page()
        self._move_cursor_to(self._next_selectable(len(self.items) - 1, -1) if self.has_cursor else None)

    def action_choose(self) -> None:
        self.post_message(self.Chosen(self))

    def scroll_rows(self, rows: int) -> None:
        self._visible_positions()
        self._top = self._position_moved_by(self._top, rows)
        self._redraw()
        shown = [index for index, _ in self._visible_positions() if self.items[index].selectable]
        if self.has_cursor and shown and self.cursor not in shown:
            self.cursor = shown[0] if self.cursor < shown[0] else shown[-1]
            self._redraw()
            self.post_message(self.Moved(self))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_rows(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_rows(-_WHEEL_ROWS)

    def on_click(self, event: events.Click) -> None:
        offset, window = event.get_content_offset(self), self._visible_positions()
        if offset and offset.x == self.size.width - 1 and self._scrollbar_rows():
            self._top = (offset.y * (len(self.items) - 1) // max(1, self.size.height - 1), 0)
            self._redraw()
            self.scroll_rows(0)
        elif offset and offset.y < len(window) and self.has_cursor and self.items[window[offset.y][0]].selectable:
            self._move_cursor_to(window[offset.y][0])
            if event.chain > 1:
                self.action_choose()

    def on_resize(self) -> None:
        if self._place is not None:
            self.name_the_place(self._place)
        if self._wanted_above is None and self.has_cursor and self.cursor:
            self._wanted_above = -1
        self._redraw()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        console = console_for(self.app.theme)
        measured = self.items[:_MEASURED_ITEMS]
        return max(1, sum(len(self.item_lines(item, max(4, width - 2), console)) for item in measured))

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual works a widget's size and style out anew at each access, so a frame asks only once.
        self._frame = self._draw_frame()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self._frame[y] if y < len(self._frame) else Strip.blank(self.size.width, self.rich_style)

    def _draw_frame(self) -> list[Strip]:
        (width, height), theme, base = self.size, self.app.theme, self.rich_style
        window, thumb, console = self._visible_positions(), self._scrollbar_rows(), console_for(theme)
        shows_cursor = self.has_cursor and self.current is not None and (self.has_focus or not self.can_focus)
        if self.how_to_scroll and bool(thumb) != bool(self.border_subtitle):
            self.call_later(paint.set_border_titles, self, below=self.how_to_scroll if thumb else "")
        frame = []
        for y, (index, row) in enumerate([*window, *[(-1, 0)] * (height - len(window))]):
            lit = shows_cursor and index == self.cursor
            if (key := (index, row, lit, y in thumb, width, theme, base)) not in self._strips:
                fill = base + console.get_style("cursor") if lit else base
                gutter = Segment("▌", fill + console.get_style("primary")) if lit else Segment(" ", fill)
                edge = Segment("▐", fill + console.get_style("rule")) if y in thumb else Segment(" ", fill)
                content = self._cached_lines(index)[row] if index >= 0 else Text()
                body = paint.strip_of(content, max(0, width - 2), console, fill)
                self._strips[key] = Strip([gutter, *body, edge], max(2, width))
            frame.append(self._strips[key])
        return frame

    def _move_cursor_to(self, index: int | None) -> None:
        if index is not None:
            self.cursor, self._wanted_above = index, -1
            self.post_message(self.Moved(self))
        self._redraw()

    def _next_selectable(self, start: int, step: int) -> int | None:
        indexes = range(start, len(self.items) if step > 0 else -1, step) if start < len(self.items) else ()
        return next((index for index in indexes if index >= 0 and self.items[index].selectable), None)

    def _redraw(self, *, layout: bool = False) -> None:
        self._window = None
        self.refresh(layout=layout)

    def _cached_lines(self, index: int) -> list[Text]:
        key = (max(4, self.size.width - 2), self.app.theme)
        if key != self._rows_for or len(self._rows) > _CACHED_ITEMS:
            self._rows, self._strips, self._rows_for = {}, {}, key
        if index not in self._rows:
            self._rows[index] = self.item_lines(self.items[index], key[0], console_for(key[1])) or [Text()]
        return self._rows[index]

    def _position_moved_by(self, position: Position, rows: int) -> Position:
        if not self.items:
            return (0, 0)
        index, row = position[0], position[1] + rows
        while row < 0 and index > 0:
            index -= 1
            row += len(self._cached_lines(index))
        while row >= len(self._cached_lines(index)) and index < len(self.items) - 1:
            row -= len(self._cached_lines(index))
            index += 1
        return index, max(0, min(row, len(self._cached_lines(index)) - 1))

    def _top_of_last_page(self) -> Position:
        last = len(self.items) - 1
        return (
            self._position_moved_by((last, len(self._cached_lines(last))), -self.size.height) if self.items else (0, 0)
        )

    def _visible_positions(self) -> list[Position]:
        """Return the item and row on each line of the screen, after any scrolling that waited for a size."""
        height = self.size.height
        if not self.items or not height:
            return []
        # A frame can be drawn at a new size before the resize event comes, which behind a dialog may be never.
        if self._window is None or self._window_size != self.size:
            self._window_size = self.size
            self._apply_pending_scroll(height)
            self._window = self._positions_from(self._top, height)
            if len(self._window) < height and self._top != (0, 0):
                self._top = self._top_of_last_page()
                self._window = self._positions_from(self._top, height)
        return self._window

    def _apply_pending_scroll(self, height: int) -> None:
        above, self._wanted_above = self._wanted_above, None
        if above is not None and above >= 0:
            self._top = self._position_moved_by((self.cursor, 0), -min(above, height // 3))
        elif above is not None:  # only as far as it takes to see the cursor
            lowest = self._position_moved_by((self.cursor, len(self._cached_lines(self.cursor))), -height)
            is_first = self._next_selectable(self.cursor - 1, -1) is None  # then the labels above it show too
            self._top = min(lowest if is_first else max(self._top, lowest), (self.cursor, 0))
        self._top = self._position_moved_by(self._top, 0)

    def _positions_from(self, top: Position, height: int) -> list[Position]:
        window: list[Position] = []
        for index in range(top[0], len(self.items)):
            window += [(index, row) for row in range(top[1] if index == top[0] else 0, len(self._cached_lines(index)))]
            if len(window) >= height:
                break
        return window[:height]

    def _scrollbar_rows(self) -> range:
        window, count, height = self._visible_positions(), len(self.items), self.size.height
        if not window:
            return range(0)
        at_end = window[-1][0] == count - 1 and window[-1][1] == len(self._cached_lines(count - 1)) - 1
        if window[0] == (0, 0) and at_end:
            return range(0)
        size = max(1, min(height - 1, height * (window[-1][0] - window[0][0] + 1) // count))
        start = height - size if at_end else min(height - size, height * window[0][0] // count)
        return range(start, start + size)
