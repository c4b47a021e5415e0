"""A labelled field of the journal form, in which each item has a mark before it."""

from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult
from textual.geometry import Offset
from textual.strip import Strip
from textual.widget import Widget

from lamina.core.layers.draft import items_from_lines
from lamina.core.messages import to_translate, tr
from lamina.core.text.headings import Topic
from lamina.tui.theme import console_for
from lamina.tui.widgets import paint
from lamina.tui.widgets.fields import Writing
from lamina.tui.widgets.line import Line

Mark = tuple[str, str]
OFF: Mark = ("✗", "error")

LABELS = {
    Topic.STATE: to_translate("State"),
    Topic.SHIPPED: to_translate("Shipped"),
    Topic.DECISIONS: to_translate("Decisions"),
    Topic.LEARNED: to_translate("Learned"),
    Topic.UNCLEAR: to_translate("Unclear"),
    Topic.NEXT: to_translate("Next"),
}


class Items(Writing):
    """A text field with one item a line. An indented line continues the item."""

    mark_of: Callable[[str], Mark]

    def item_at(self, row: int) -> str:
        """Return the item that this line belongs to, or ""."""
        lines = self.document.lines
        start = next((at for at in range(row, -1, -1) if not lines[at][:1].isspace()), 0)
        stop = next((at for at in range(row + 1, len(lines)) if not lines[at][:1].isspace()), len(lines))
        return "".join(items_from_lines("\n".join(lines[start:stop]))[:1])

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        if (item := self.item_at(line_index)) and self.mark_of(item) == OFF:
            line.stylize("strike")
        return line


class _Marks(Widget):
    def __init__(self, field: Items) -> None:
        super().__init__(id="marks")
        self._field = field

    def render_line(self, y: int) -> Strip:
        field, mark = self._field, Text()
        row, column = field.wrapped_document.offset_to_location(Offset(0, y))
        if y < field.wrapped_document.height and not column and field.document.lines[row][:1].strip():
            mark = paint.text(field.mark_of(field.item_at(row)))
        return paint.strip_of(mark, self.size.width, console_for(self.app.theme), self.rich_style)


class ItemField(Widget):
    def __init__(self, topic: Topic, field: Items) -> None:
        super().__init__(classes="field")
        self._label, self.field, self._marks = tr(LABELS[topic]), field, _Marks(field)

    def compose(self) -> ComposeResult:
        yield from (Line(paint.text((self._label, "bold")), id="label"), self._marks, self.field)

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def redraw(self) -> None:
        """Draw the marks and the struck lines again."""
        self.field.notify_style_update()
        self.field.refresh()
        self._marks.refresh()
