"""The keys of the doctor and the history."""

from lamina.tui.keys import Command, group
from lamina.tui.keys.shared import DETAILS, FIND, UNDOING, tabs

DOCTOR = group(
    "Doctor",
    Command("f", "fix", "Fix", "Preview the fix for this finding", in_bar=True),
    Command("F", "fix_all", "Fix all", "Preview every fix that takes no judgement, as one change", in_bar=True),
    Command("enter", "open", "Open", "Read the file at the finding's line", in_bar=True),
    Command("x", "silence", "Dismiss", "Never report this finding again", in_bar=True),
    Command("R", "bring_back", "Bring back", "Report a dismissed finding again", in_bar=True),
    *tabs("tab", "view", "Switch between the findings, the overview and what was dismissed"),
    Command("e", "edit", "Edit", "Open the file in $EDITOR, at that line", in_bar=True),
    Command("y", "copy_selection", "Copy", "Copy the finding, to paste to Claude"),
    FIND,
    *DETAILS,
    *UNDOING,
    Command("A", "export", "Export AGENTS.md", "Write the rules that any agent can follow into AGENTS.md"),
)
HISTORY = group(
    "History",
    Command("u", "undo", "Undo", "Take back the selected change", in_bar=True),
    Command("U", "redo", "Redo", "Apply the selected change again", in_bar=True),
    FIND,
    *DETAILS,
)
