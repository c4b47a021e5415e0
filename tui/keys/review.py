"""The keys of reviewing and remembering."""

from lamina.tui.keys import Command, go_on, group
from lamina.tui.keys.shared import DETAILS, UNDOING

CANDIDATES = group(
    "What waits for review",
    Command("a", "accept", "Accept", "Make it permanent", in_bar=True),
    Command("x", "reject", "Reject", "Turn it down, until there is new evidence", in_bar=True),
    Command("e", "reword", "Edit", "Change the wording, and accept it", in_bar=True),
    Command(
        "t",
        "retarget",
        "Where",
        "Send it to another file, or to all your projects, and accept it",
        in_bar=True,
        name="target",
    ),
    Command("l", "later", "Later", "Leave it waiting", in_bar=True),
    Command("o", "make_room", "Make room", "Move a section out of a target that is full"),
    *DETAILS,
)
JUDGING = group(
    "Asking a model",
    Command(
        "ctrl+l",
        "drafter",
        "Check for me",
        "Have your drafter, or else your agent, look for repeats, conflicts and rules worth keeping",
        in_bar=True,
        name="drafter",
    ),
    Command(
        "ctrl+t",
        "copy_prompt",
        "Ask Claude",
        "Copy the same request for a chat, then paste its answer",
        in_bar=True,
        short="Ask",
    ),
)
REVIEW = group("Review", go_on("Confirm", "See the diff of all that you decided"), *UNDOING)
REMEMBER = group(
    "Remembering",
    Command("enter", "save", "Save", "See what will be written; Enter there writes it", in_bar=True, over_typing=True),
    Command(
        "tab", "place", "Where", "Choose another place, or make it private", in_bar=True, over_typing=True, name="field"
    ),
    Command("ctrl+j,shift+enter", "new_line", "New line", "Start another line", in_bar=True, over_typing=True),
    go_on("Preview", "The same as Save")._replace(in_bar=False),
)
