"""The keys of the screens that change the memory."""

from lamina.tui.commands import Command, go_on, group
from lamina.tui.commands.shared import DETAILS, FILE_BY_FILE, FIND, UNDOING, tabs

WRAP_UP = group(
    "Wrap-up",
    go_on("Next", "Go on to the next step; at the last, apply"),
    Command("ctrl+o", "skip", "Skip", "Leave this step out, and go on", in_bar=True, over_typing=True),
)
JOURNAL_STEP = group(
    "Journal step",
    Command("ctrl+g", "open_source", "Source", "Open the exchange or commit that this line came from", in_bar=True),
    Command(
        "ctrl+t",
        "copy_prompt",
        "Ask Claude",
        "Copy a prompt for a chat; pasting its answer fills the form",
        in_bar=True,
        short="Ask",
    ),
    Command("ctrl+l", "drafter", "Drafter", "Have the drafter in your own config write the draft", in_bar=True),
    Command("tab", "app.focus_next", "Field", "Go to the next field; ↑ and ↓ work too"),
    Command(
        "ctrl+n",
        "adopt",
        "New entry",
        "Switch between a new entry and adding to today's",
        in_bar=True,
    ),
    Command("ctrl+r", "start_over", "Start over", "Drop the saved draft, and fill the fields again", in_bar=True),
)
STATUS_STEP = group(
    "Status step",
    Command("e", "edit_status", "Edit", "Change the new status by hand", in_bar=True),
    Command("x", "drop_line", "Drop", "Take the selected item out of the status, into the archive", in_bar=True),
    Command("m", "status_mode", "Mode", "Rewrite the file, add to it, or leave it alone", in_bar=True),
    Command("s", "status_file", "File", "Choose which file is the status", in_bar=True),
)
CANDIDATES = group(
    "Candidates",
    Command("a", "accept", "Accept", "Make it permanent", in_bar=True),
    Command("x", "reject", "Reject", "Turn it down, until there is new evidence", in_bar=True),
    Command("e", "reword", "Edit", "Change the wording, and accept it", in_bar=True),
    Command("t", "retarget", "Target", "Send it to another file, or to all your projects, and accept it", in_bar=True),
    Command("l", "later", "Later", "Leave it waiting", in_bar=True),
    Command("o", "make_room", "Make room", "Move a section out of a target that is full"),
    *DETAILS,
)
REVIEW = group("Review", go_on("Confirm", "See the diff of all that you decided"), *UNDOING)
CONFIRM = group(
    "Confirming",
    Command("enter,ctrl+s", "apply", "Apply", "Write the whole change", in_bar=True),
    Command("m", "merge", "Merge", "Merge with a file that changed in the meantime", in_bar=True),
    Command("o", "make_room", "Make room", "Move a section out of the file that is over its budget", in_bar=True),
    *FILE_BY_FILE,
    Command("exclamation_mark", "harmless", "Not a credential", "Mark the refused match as harmless", in_bar=True),
)
REMEMBER = group(
    "Remembering",
    go_on("Preview", "See the diff"),
    Command("tab", "app.focus_next", "Field", "Go to the next field; ← and → change a choice", in_bar=True),
)
SETTLE = group(
    "When the memory already says something",
    Command("m", "settle('merge')", "Merge", "Add nothing: the stored text stands for both"),
    Command("s", "settle('supersede')", "Supersede", "Replace the stored text, which stays searchable in the archive"),
    Command("b", "settle('keep-both')", "Keep both", "Store the new text as well"),
)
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
PROMPT = group("Editing in a box", go_on("Done", "Keep the text, and go on"))
HISTORY = group(
    "History",
    Command("u", "undo", "Undo", "Take back the selected change", in_bar=True),
    Command("U", "redo", "Redo", "Apply the selected change again", in_bar=True),
    FIND,
    *DETAILS,
)

GROUPS = (
    WRAP_UP,
    JOURNAL_STEP,
    STATUS_STEP,
    CANDIDATES,
    REVIEW,
    CONFIRM,
    REMEMBER,
    SETTLE,
    DOCTOR,
    PROMPT,
    HISTORY,
)
