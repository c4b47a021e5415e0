"""Editing a piece of text in a box."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from textual.app import App, ComposeResult
from textual.widget import Widget

from lamina.tui import keys
from lamina.tui.base_screen import Dialog
from lamina.tui.keys import Command
from lamina.tui.keys.dialogs import PROMPT
from lamina.tui.widgets import paint
from lamina.tui.widgets.fields import Field, Writing
from lamina.tui.widgets.line import Line


class Prompt(Dialog[bool]):
    """A box for editing text. Each edit goes to `changed` at once, and it closes with True if confirmed."""

    CSS_PATH = Path(__file__).with_suffix(".tcss")
    GROUPS = (PROMPT, keys.LEAVING)

    def __init__(
        self,
        title: str,
        text: str,
        changed: Callable[[str], object],
        *,
        one_line: bool = False,
        line: int | None = None,
        intro: str = "",
        is_a_suggestion: bool = False,
    ) -> None:
        """Set up the box. A one-line suggestion starts selected, so that typing replaces it."""
        super().__init__()
        self._title, self._changed, self._line, self._intro = title, changed, line, intro
        self._field = Field(text, select=is_a_suggestion) if one_line else Writing(text)

    def compose(self) -> ComposeResult:
        with Widget(classes="dialog") as box:
            box.border_title = paint.title(self._title)
            if self._intro:
                yield Line(paint.text(self._intro), id="intro")
            yield self._field
            yield self.key_bar

    def bar_commands(self) -> list[Command]:
        done, *others = super().bar_commands()[:-1]
        return [done._replace(keys="enter") if isinstance(self._field, Field) else done, *others]

    def on_mount(self) -> None:
        if isinstance(field := self._field, Writing):
            row = min(self._line or field.document.line_count, field.document.line_count) - 1
            self.call_after_refresh(field.scroll_cursor_visible, center=True)
            field.move_cursor((row, len(field.document[row])))

    def on_input_changed(self) -> None:
        self._report_current_text()

    def on_text_area_changed(self) -> None:
        self._report_current_text()

    def on_input_submitted(self) -> None:
        self.action_go_on()

    def action_go_on(self) -> None:
        self._report_current_text()
        self.leave(True)

    def action_back(self) -> None:
        self._report_current_text()
        self.leave(False)

    def _report_current_text(self) -> None:
        self._changed(self._field.value if isinstance(self._field, Field) else self._field.text)


def ask_for_a_line(
    app: App[Any],
    title: str,
    text: str,
    answered: Callable[[str], object],
    *,
    intro: str = "",
    is_a_suggestion: bool = False,
) -> None:
    """Ask for one line of text, and pass it to `answered`, even if empty. Esc drops it."""
    typed = [text]

    def answer_if_confirmed(is_confirmed: bool | None) -> None:
        if is_confirmed:
            answered(typed[-1].strip())

    prompt = Prompt(title, text, typed.append, one_line=True, intro=intro, is_a_suggestion=is_a_suggestion)
    app.push_screen(prompt, answer_if_confirmed)
