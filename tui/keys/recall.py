"""The keys of the screen that shows what prompts recalled."""

from lamina.tui.keys import Command, group
from lamina.tui.keys.shared import DETAILS, FIND, UNDOING

RECALL = group(
    "Recall",
    Command("x", "silence", "Stop", "Stop recalling it in this project, or recall it again", in_bar=True),
    Command("a", "everywhere", "Make global", "Recall it in all your projects, or take that back", in_bar=True),
    Command("t", "try_prompt", "Try a prompt", "See what a prompt would recall", in_bar=True, short="Try"),
    Command("space", "switch", "Switch off", "Switch recall off or on, in all your projects", in_bar=True),
    Command("e", "edit", "Edit", "Open it in $EDITOR, at its line"),
    Command("y", "copy_selection", "Copy", "Copy its text"),
    FIND,
    *DETAILS,
    *UNDOING,
)
