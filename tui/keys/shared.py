"""Commands that several screens have. Each is declared here, so that it has the same key on all of them."""

from lamina.tui.keys import Command

DETAILS = (
    Command("greater_than_sign,shift+down", "detail(1)", "Details down", "Scroll the box beside the list down"),
    Command("less_than_sign,shift+up", "detail(-1)", "Details up", "Scroll the box beside the list up"),
)
FIND = Command("slash", "find", "Find", "Go to a row by its name")
UNDOING = (
    Command("u", "app.undo", "Undo", "Take back the last change"),
    Command("U", "app.redo", "Redo", "Apply again what was undone"),
)
TICKING = (
    Command("space", "tick", "Tick", "Tick or untick the selection", in_bar=True),
    Command("a", "tick_all", "All", "Tick or untick everything", in_bar=True),
)
HARMLESS = Command("H", "harmless", "Not a credential", "Mark the refused match as harmless", in_bar=True)
FILE_BY_FILE = (
    Command("right_square_bracket", "file(1)", "Next file", "Go to the next file's diff", in_bar=True),
    Command("left_square_bracket", "file(-1)", "Previous file", "Go to the previous file's diff"),
)
NEXT_TAB, PREVIOUS_TAB = "tab,right,l", "shift+tab,left,h"
