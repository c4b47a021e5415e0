"""The keys of the screens for working beside Claude."""

from lamina.tui.commands import Command, group
from lamina.tui.commands.shared import DETAILS, FIND, UNDOING

CONNECT = group(
    "Connect",
    Command("c,enter", "connect", "Connect", "Preview the wiring, or what it takes to mend or change it", in_bar=True),
    Command("x", "disconnect", "Disconnect", "Take out exactly what connecting added", in_bar=True),
    Command("o", "observe", "Observe", "Switch the noting of tool calls on or off", in_bar=True),
    Command("s", "share", "Share", "Switch between your own settings and the team's", in_bar=True),
    Command("y", "copy_desktop", "Desktop", "Copy the entry for Claude Desktop", in_bar=True),
    Command("h", "copy_http", "HTTP", "Copy the command that serves the memory to your other machines", in_bar=True),
    Command("t", "check", "Test", "Run each hook again"),
    Command("X", "discard", "Discard draft", "Remove Claude's wrap-up drafts from the inbox", in_bar=True),
    *UNDOING,
)
INSTINCTS = group(
    "Instincts",
    Command(
        "E", "evolve", "Evolve", "Propose a skill, command or agent from the marked ones, or from related ones", True
    ),
    Command("space", "mark", "Mark", "Mark or unmark the instinct", in_bar=True),
    Command("enter", "open", "Open", "Read its latest evidence, or its file", in_bar=True),
    Command("s", "keep", "Keep", "Write the marked ones, or this one, as Homunculus files", in_bar=True),
    Command("x", "silence", "Dismiss", "Stop listing and proposing the marked ones, or this one", in_bar=True),
    Command("e", "edit", "Edit", "Open its file in $EDITOR"),
    Command("y", "copy_selection", "Copy", "Copy it as a sentence"),
    FIND,
    *DETAILS,
    *UNDOING,
)

GROUPS = (CONNECT, INSTINCTS)
