"""A dialog with a text to write, labelled fields under it, and a line that says what they will do."""

from collections.abc import Mapping
from pathlib import Path

from textual.widget import Widget

from lamina.tui.base_screen import Dialog
from lamina.tui.widgets import paint
from lamina.tui.widgets.line import Line


class FormDialog(Dialog[None]):
    CSS_PATH = Path(__file__).with_suffix(".tcss")  # a subclass would look for a bare name in its own folder


def labelled(fields: Mapping[str, Widget]) -> list[Widget]:
    """Return a row for each field, with its label before it."""
    return [Widget(Line(paint.muted(label), id="label"), field, classes="labelled") for label, field in fields.items()]
