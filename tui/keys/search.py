"""The keys of searching, reading, browsing and the context."""

from lamina.tui.keys import Command, group
from lamina.tui.keys.shared import DETAILS, FIND, NEXT_TAB, PREVIOUS_TAB, UNDOING

SEARCH = group(
    "Search",
    Command(
        "enter", "open", "Open", "Read the hit at its line, or repeat a recent search", in_bar=True, over_typing=True
    ),
    Command("tab", "layer(1)", "Layer", "Search only the next layer", in_bar=True, over_typing=True),
    Command("shift+tab", "layer(-1)", "Previous layer", "Search only the previous layer", over_typing=True),
    Command("down", "step(1)", "Next hit", "Select the next hit", over_typing=True),
    Command("up", "step(-1)", "Previous hit", "Select the previous hit", over_typing=True),
    Command("pagedown", "preview(1)", "Preview down", "Scroll the preview down", over_typing=True),
    Command("pageup", "preview(-1)", "Preview up", "Scroll the preview up", over_typing=True),
    Command("ctrl+f", "mark", "Mark", "Mark or unmark the hit; marks last across queries", in_bar=True),
    Command("ctrl+x", "unmark", "Unmark all", "Take every mark off", over_typing=True),
    Command("ctrl+y", "copy_hits", "Copy", "Copy the marked hits, or this one, with their sources", in_bar=True),
    Command("ctrl+r", "recent", "Recent", "Choose from your recent searches", in_bar=True),
    Command("ctrl+t", "context", "Context", "Copy the context, with the best passages on this query", in_bar=True),
    Command("ctrl+g", "edit", "Edit", "Open the hit in $EDITOR", in_bar=True),
    Command("ctrl+k", "follow", "Links", "Follow a link or a backlink of the hit", over_typing=True),
    Command("ctrl+l", "meaning", "By meaning", "Switch semantic search on or off", over_typing=True),
    Command("f3", "everywhere", "All workspaces", "Search every workspace that Lamina has opened, or only this"),
)
READER = group(
    "Reading",
    Command("n", "match(1)", "Next match", "Go to the next match of the search", in_bar=True),
    Command("N", "match(-1)", "Previous match", "Go to the previous match"),
    Command("Z", "fold_all", "Outline", "Fold or unfold every section", in_bar=True),
)
COMMIT = group(
    "Reading a commit",
    Command("y", "copy_message", "Copy", "Copy its message", in_bar=True),
    Command("dollar_sign", "copy_command", "Copy git show", "Copy the command that shows what it changed", in_bar=True),
)
BROWSE = group(
    "Browse",
    Command(NEXT_TAB, "layer(1)", "Next layer", "Show the next layer", in_bar=True, short="Layer"),
    Command(PREVIOUS_TAB, "layer(-1)", "Previous layer", "Show the previous layer"),
    Command("R", "restore", "Restore", "Bring this archived exercise back", in_bar=True),
    FIND,
    *DETAILS,
    *UNDOING,
)
CONTEXT = group(
    "What Claude sees",
    Command("enter,c", "copy", "Copy", "Copy the context as it is now", in_bar=True, over_typing=True),
    Command("space", "toggle_section", "On/off", "Switch the selected part on or off", in_bar=True),
    Command("o", "trim", "Trim", "Make the selected part smaller, for every session of Claude Code", in_bar=True),
    Command("e", "edit", "Edit", "Open the part's file in $EDITOR", in_bar=True),
    Command("tab", "audience", "Chat/code", "Change the reader: Claude Code, Codex or a chat", in_bar=True),
    Command("minus", "budget(-1)", "Less", "Lower this copy's budget; in the start text, trim the part", in_bar=True),
    Command("plus,equals_sign", "budget(1)", "More", "Raise this copy's budget, or the part's limit", in_bar=True),
    Command("a", "about", "About", "Spend what the essentials leave on the best passages on a topic", in_bar=True),
    Command("E", "save", "Save", "Save it to a file, where no clipboard works", in_bar=True),
    Command("u", "undo", "Undo", "Take back the last change, such as the wrap-up just applied", in_bar=True),
    Command("U", "redo", "Redo", "Apply again what was undone"),
    Command("v", "source", "Source", "Switch between the formatted text and its source"),
    FIND,
    *DETAILS,
)
