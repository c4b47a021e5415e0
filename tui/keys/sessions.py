"""The keys of sessions and instincts."""

from lamina.tui.keys import Command, go_on, group
from lamina.tui.keys.shared import DETAILS, FIND, TICKING, UNDOING

SESSIONS = group(
    "Sessions",
    Command("R", "resume", "Resume", "Copy the command that resumes it in its agent", in_bar=True),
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
    Command("R", "resume", "Resume", "Copy the command that resumes it in its agent", in_bar=True),
    Command("v", "source", "Source", "Switch between the formatted text and its source"),
)
CONVERSATIONS = group(
    "Importing",
    go_on("Import", "Import what is ticked"),
    *TICKING,
)
INSTINCTS = group(
    "Instincts",
    Command(
        "E",
        "evolve",
        "Turn into",
        "Propose a skill, command or agent from the marked ones, or from related ones",
        True,
        name="evolve",
    ),
    Command("space", "mark", "Mark", "Mark or unmark the instinct", in_bar=True),
    Command("enter", "open", "Open", "Read its latest evidence, or its file", in_bar=True),
    Command("a", "keep", "Keep", "Write the marked ones, or this one, as Homunculus files", in_bar=True),
    Command("x", "silence", "Dismiss", "Stop listing and proposing the marked ones, or this one", in_bar=True),
    Command("e", "edit", "Edit", "Open its file in $EDITOR"),
    Command("y", "copy_selection", "Copy", "Copy it as a sentence"),
    FIND,
    *DETAILS,
    *UNDOING,
)
