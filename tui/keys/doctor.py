"""The keys of the doctor, trimming the rules, and the history."""

from lamina.tui.keys import Command, go_on, group
from lamina.tui.keys.shared import DETAILS, FIND, NEXT_TAB, PREVIOUS_TAB, TICKING, UNDOING

DOCTOR = group(
    "Doctor",
    Command("f", "fix", "Fix", "Preview the fix for this finding", in_bar=True),
    Command("F", "fix_all", "Fix all", "Preview every fix that takes no judgement, as one change", in_bar=True),
    Command("o", "trim", "Trim", "Move sections out of the rules that Claude pays for at every start", in_bar=True),
    Command("enter", "open", "Open", "Read the file at the finding's line", in_bar=True),
    Command("x", "silence", "Dismiss", "Never report this finding again", in_bar=True),
    Command("R", "bring_back", "Bring back", "Report a dismissed finding again", in_bar=True),
    Command(
        NEXT_TAB,
        "tab(1)",
        "Next view",
        "Switch between the findings, the overview and what was dismissed",
        in_bar=True,
        short="View",
    ),
    Command(PREVIOUS_TAB, "tab(-1)", "Previous view", "Show the previous view"),
    Command("e", "edit", "Edit", "Open the file in $EDITOR, at that line", in_bar=True),
    Command("y", "copy_selection", "Copy", "Copy the finding, to paste to Claude"),
    FIND,
    *DETAILS,
    *UNDOING,
    Command("A", "export", "Export AGENTS.md", "Write the rules that any agent can follow into AGENTS.md"),
)
TRIM = group(
    "Trimming the rules",
    go_on("Preview", "See the diff of what is ticked"),
    TICKING[0],
    Command(
        "t",
        "retarget",
        "Move to",
        "Send it to a doc, a path-scoped rule or a skill, and tick it",
        in_bar=True,
        name="target",
    ),
    Command("a", "tick_all", "Suggested", "Untick everything, or tick what is suggested", in_bar=True),
    Command("e", "edit", "Edit", "Open the section in $EDITOR"),
    FIND,
    *DETAILS,
)
HISTORY = group(
    "History",
    Command("u", "undo", "Undo", "Take back the selected change", in_bar=True),
    Command("U", "redo", "Redo", "Apply the selected change again", in_bar=True),
    FIND,
    *DETAILS,
)
