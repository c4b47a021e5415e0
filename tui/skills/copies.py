"""A skill's three copies, as words and marks."""

from rich.text import Text

from lamina.core.messages import tr
from lamina.core.skills.api import Copies, Copy
from lamina.tui.keys import HOME
from lamina.tui.widgets import paint

_MARKS = {"current": ("✓", "success"), "behind": ("●", "warning"), "edited": ("!", "warning"), "none": ("○", "muted")}


def state_of(copy: Copy) -> tuple[str, str]:
    """Return the label and style for a copy's state."""
    mark, style = _MARKS[copy.state]
    return f"{mark} {copy.state_label}", style


def copies_line(copies: Copies, width: int) -> Text:
    """Return one line with the state of each copy. Where there is little room, a mark stands for "current"."""
    for is_terse in (False, True):
        parts = []
        for copy in copies:
            name = tr("Here") if is_terse and copy is copies.workspace else copy.name
            word, style = state_of(copy)
            parts.append(
                paint.text((f"{name} ", "muted"), (word[0] if is_terse and copy.state == "current" else word, style))
            )
        line = Text("  ").join(
            [*parts, paint.text((HOME.key("skill"), "key"), ("" if is_terse else tr(" manages"), "muted"))]
        )
        if line.cell_len <= width:
            break
    return line
