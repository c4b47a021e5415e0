"""Widgets of one or a few lines, which draw themselves for the width that they get."""

from collections.abc import Callable, Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from lamina.tui.theme import console_for
from lamina.tui.widgets import paint


def at_most(lines: list[Text], count: int, width: int) -> list[Text]:
    """Return the first `count` lines, with an ellipsis if more were cut off."""
    if not 0 < count < len(lines):
        return lines
    last = lines[count - 1].copy()
    last.rstrip()
    return [*lines[: count - 1], paint.clipped(paint.text(last, ("…", "muted")), width)]


class Line(Widget):
    """Shows a text, wrapped; or one line that a function draws for the width. It never crowds out what is below."""

    DEFAULT_CSS = "Line { height: auto; max-height: 35vh; padding: 0 1; }"

    def __init__(self, content: Text | Callable[[int], Text] | None = None, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._content = content

    def show(self, content: Text | Callable[[int], Text] | None) -> None:
        before = len(self.lines(self.size.width))
        self._content = content
        self.refresh(layout=len(self.lines(self.size.width)) != before or not self.size.width)

    def lines(self, width: int) -> list[Text]:
        if callable(self._content):
            return [paint.clipped(self._content(width), width)]
        return paint.wrapped(self._content, width, console_for(self.app.theme)) if self._content else []

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.lines(width))

    def render_line(self, y: int) -> Strip:
        lines = at_most(self.lines(self.size.width), self.size.height, self.size.width)
        content = lines[y] if y < len(lines) else Text()
        return paint.strip_of(content, self.size.width, console_for(self.app.theme), self.rich_style)


class Tabs(Line):
    """A row of labels with one current. It slides to keep that one in view, and takes clicks."""

    class Picked(Message):
        def __init__(self, tabs: "Tabs") -> None:
            super().__init__()
            self.tabs = tabs

    def __init__(self, labels: Sequence[str] = (), *, id: str | None = None) -> None:
        super().__init__(self._draw_labels, id=id)
        self.labels, self.current = list(labels), 0
        self._spans: list[tuple[int, int]] = []

    def set(self, labels: Sequence[str], current: int) -> None:
        self.labels, self.current = list(labels), current
        self.refresh()

    def step(self, by: int) -> None:
        """Go to the next or previous tab."""
        if self.labels:
            self._pick_tab((self.current + by) % len(self.labels))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        clicked = [index for end, index in self._spans if offset and offset.x < end]
        if clicked:
            self._pick_tab(clicked[0])

    def _pick_tab(self, index: int) -> None:
        self.current = index
        self.refresh()
        self.post_message(self.Picked(self))

    def _draw_labels(self, width: int) -> Text:
        widths = [cell_len(label) + 2 for label in self.labels]
        # A row that almost fits is set tighter, rather than made to slide.
        first, is_tight = 0, 0 < sum(widths) - width < len(widths)
        while not is_tight and first < self.current and sum(widths[first : self.current + 2]) + 2 > width:
            first += 1
        row, self._spans = paint.muted("‹" if first else ""), []
        for index, label in enumerate(self.labels[first:], first):
            is_current = index == self.current
            padded = f" {label} " if is_current or not is_tight else f" {label}"
            padded = f"‹{label}›" if is_current and self.has_focus else padded
            row.append_text(paint.text((padded, "current" if is_current else "muted")))
            self._spans.append((row.cell_len, index))
        return row


class Choice(Tabs, can_focus=True):
    """Tabs as a form field."""

    BINDINGS = [("left,h", "step(-1)"), ("right,l,space", "step(1)")]
    DEFAULT_CSS = "Choice:focus { background: $panel; }"

    @property
    def value(self) -> str:
        return self.labels[self.current]

    def select(self, label: str) -> None:
        if label in self.labels:
            self.set(self.labels, self.labels.index(label))

    def action_step(self, by: int) -> None:
        self.step(by)
