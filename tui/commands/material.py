"""The keys of the screens for sessions and exercises."""

from lamina.tui.commands import Command, go_on, group
from lamina.tui.commands.shared import DETAILS, FIND, TICKING, UNDOING

SESSIONS = group(
    "Sessions",
    Command("c", "resume", "Resume", "Copy the command that resumes it in Claude Code", in_bar=True),
    Command("i", "import", "Import", "Attach transcripts, a claude.ai export or saved chats", in_bar=True),
    Command("B", "rebuild", "Rebuild", "Write the missing journal entries", in_bar=True),
    Command("a", "archive", "Archive", "Keep a copy of every session now, as each wrap-up does", in_bar=True),
    Command("x", "forget", "Forget", "Remove it from Lamina's copies and the search, for good", in_bar=True),
    FIND,
    *DETAILS,
    *UNDOING,
)
SESSION = group(
    "Reading a session",
    Command("y", "copy_block", "Copy block", "Copy this prompt and its reply", in_bar=True),
    Command("right_square_bracket", "block(1)", "Next", "Go to the next prompt", in_bar=True),
    Command("left_square_bracket", "block(-1)", "Previous", "Go to the previous prompt", in_bar=True),
    Command("n", "match(1)", "Next match", "Go to the next match of the search", in_bar=True),
    Command("N", "match(-1)", "Previous match", "Go to the previous match"),
    Command("c", "resume", "Resume", "Copy the command that resumes it in Claude Code", in_bar=True),
    Command("v", "source", "Source", "Switch between the formatted text and its source"),
)
CONVERSATIONS = group(
    "Importing",
    go_on("Import", "Import what is ticked"),
    *TICKING,
)
DRAFTER = group(
    "The drafter",
    Command("enter,ctrl+s", "send", "Send", "Run the drafter on this text", in_bar=True),
    Command("escape", "back", "Cancel", "Stop the drafter, and keep the plain draft", in_bar=True),
)
FILES = group(
    "Choosing files",
    go_on("Choose", "Take what is marked, or else the selection"),
    Command("enter", "enter", "Open", "Go into the folder, or take the file", in_bar=True, over_typing=True),
    Command("tab", "mark", "Mark", "Mark or unmark the selection", in_bar=True, over_typing=True),
    Command("down", "step(1)", "Down", "Select the next entry", over_typing=True),
    Command("up", "step(-1)", "Up", "Select the previous entry", over_typing=True),
    Command("pagedown", "page(1)", "Page down", "Next page", over_typing=True),
    Command("pageup", "page(-1)", "Page up", "Previous page", over_typing=True),
)
LOAD = group("Loading an exercise", Command("ctrl+t", "name", "Title", "Give the exercise a title", in_bar=True))
CHECKLIST = group(
    "The claude.ai checklist",
    go_on("Save", "Take what is ticked off the list"),
    *TICKING,
    Command("p", "review", "Privacy", "Check the files for personal data before you upload them", in_bar=True),
)

GROUPS = (SESSIONS, SESSION, CONVERSATIONS, DRAFTER, FILES, LOAD, CHECKLIST)
