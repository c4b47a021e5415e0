"""A lesson as lines for a detail box."""

from lamina.core.privacy.credentials import mask
from lamina.core.text.markdown import Kind, Markdown
from lamina.tui.dialogs.list_screen import text_line
from lamina.tui.widgets.diff_view import DiffLine


def lesson_lines(text: str) -> list[DiffLine]:
    """Return a lesson behind a bullet, exactly as it is written, since a formula's signs look like Markdown's."""
    page = Markdown(mask(text))
    return [
        text_line(f"  {line}" if at else line, "" if kind is Kind.TEXT else "code", bullet=not at)
        for at, (line, kind) in enumerate(zip(page.lines, page.kinds, strict=True))
    ]
