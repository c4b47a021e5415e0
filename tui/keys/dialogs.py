"""The keys of the dialogs that any screen may open."""

from lamina.tui.keys import Command, go_on, group
from lamina.tui.keys.shared import DETAILS, FILE_BY_FILE, HARMLESS, TICKING

CONFIRM = group(
    "Confirming",
    Command("enter,ctrl+s", "apply", "Apply", "Write the whole change", in_bar=True),
    Command("m", "merge", "Merge", "Merge with a file that changed in the meantime", in_bar=True),
    Command("o", "make_room", "Make room", "Move a section out of the file that is over its budget", in_bar=True),
    *FILE_BY_FILE,
    HARMLESS,
    Command(
        "full_stop", "unfold", "All files", "Show or fold away the files that Lamina keeps for itself", in_bar=True
    ),
)
SETTLE = group(
    "When the memory already says something",
    Command("m", "settle('merge')", "Merge", "Add nothing: the stored text stands for both"),
    Command(
        "p",
        "settle('supersede')",
        "Replace",
        "Replace the stored text, which stays searchable in the archive",
        name="supersede",
    ),
    Command("b", "settle('keep-both')", "Keep both", "Store the new text as well"),
)
PROMPT = group("Editing in a box", go_on("Done", "Keep the text, and go on"))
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
MATERIAL = group(
    "Converted material",
    go_on("Preview", "See the files that will be written"),
    *TICKING,
    Command("p", "pages", "Pages", "Take only some pages of the selected PDF", in_bar=True),
    *DETAILS,
)
MERGE = group(
    "Merging",
    go_on("Preview", "See the diff of the merge"),
    Command("1", "keep('theirs')", "First", "Keep the first version: the file's, or this machine's", in_bar=True),
    Command("2", "keep('ours')", "Second", "Keep the second: Lamina's, the remote's or the copy's", in_bar=True),
    Command("b", "keep('both')", "Both", "Keep both versions here", in_bar=True),
    Command("e", "write", "Edit", "Write these lines yourself", in_bar=True),
    *DETAILS,
)
