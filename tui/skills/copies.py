"""A skill's three copies, as words and marks."""

from rich.text import Text

from lamina.core.skills.api import Copies, Copy
from lamina.tui.keys import HOME
from lamina.tui.widgets import paint

_STATES = {
    "current": ("✓ current", "success"),
    "behind": ("● behind", "warning"),
    "edited": ("! edited", "warning"),
    "none": ("○ none", "muted"),
}


def state_of(copy: Copy) -> tuple[str, str]:
    """Return the label and style for a copy's state."""
    return _STATES[copy.state]


def copies_line(copies: Copies, width: int) -> Text:
    """Return one line with the state of each copy. Where there is little room, a mark stands for "current"."""
    for names, is_terse in ((("Workspace", "Claude Code", "ZIP"), False), (("Here", "Claude Code", "ZIP"), True)):
        parts = []
        for name, copy in zip(names, copies, strict=True):
            word, style = state_of(copy)
            parts.append(
                paint.text((f"{name} ", "muted"), (word[0] if is_terse and copy.state == "current" else word, style))
            )
        line = Text("  ").join(
            [*parts, paint.text((HOME.key("skill"), "key"), ("" if is_terse else " manages", "muted"))]
        )
        if line.cell_len <= width:
            break
    return line
