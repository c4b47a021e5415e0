"""Text fields. A terminal obeys control codes even in these, so none is let in."""

from textual import events
from textual.widgets import Input, TextArea

from lamina.core.text.display import one_line, printable


class Field(Input):
    """A text field of one line."""

    def __init__(self, value: str = "", placeholder: str = "", *, id: str | None = None, select: bool = False) -> None:
        super().__init__(one_line(value), placeholder, id=id, select_on_focus=select)
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        return printable(value).replace("\n", " ").replace("\t", " ")


class Writing(TextArea):
    """A text field of several lines. At its top and bottom, the arrow keys go on to the next field."""

    def __init__(self, text: str = "", placeholder: str = "", *, id: str | None = None) -> None:
        super().__init__(printable(text), id=id, placeholder=placeholder, highlight_cursor_line=False)
        self.cursor_blink = False

    def fill(self, text: str) -> None:
        """Replace the text without posting a change."""
        with self.prevent(TextArea.Changed):
            self.load_text(printable(text))
        self.move_cursor(self.document.end)

    def on_paste(self, event: events.Paste) -> None:
        event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))

    def action_cursor_down(self, select: bool = False) -> None:
        if not select and self.navigator.is_last_wrapped_line(self.cursor_location):
            self.screen.focus_next()
        else:
            super().action_cursor_down(select)

    def action_cursor_up(self, select: bool = False) -> None:
        if not select and self.navigator.is_first_wrapped_line(self.cursor_location):
            self.screen.focus_previous()
        else:
            super().action_cursor_up(select)
