"""The keys of the Connect screen."""

from lamina.tui.keys import Command, group
from lamina.tui.keys.shared import UNDOING

CONNECT = group(
    "Connect",
    Command(
        "enter,C", "connect", "Connect", "Preview the settings that connect it, or fix or change them", in_bar=True
    ),
    Command("x", "disconnect", "Disconnect", "Take out exactly what connecting added", in_bar=True),
    Command("space", "observe", "Log tools", "Switch the noting of tool calls on or off", in_bar=True, name="observe"),
    Command("s", "share", "Share", "Put the hooks in the team's settings too, or take them out", in_bar=True),
    Command("S", "status_line", "Status line", "Add Lamina to Claude Code's status line, or take it out"),
    Command("a", "codex", "Codex", "Connect it to Codex too, or disconnect that", in_bar=True),
    Command("y", "copy_desktop", "Desktop", "Copy the entry for Claude Desktop", in_bar=True),
    Command("h", "copy_http", "HTTP", "Copy the command that serves the memory to your other machines", in_bar=True),
    Command("t", "check", "Test", "Run each hook again"),
    Command("X", "discard", "Discard draft", "Remove Claude's wrap-up drafts from the inbox", in_bar=True),
    *UNDOING,
)
