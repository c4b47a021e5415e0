"""The keys of reviewing and remembering."""

from lamina.tui.keys import Command, go_on, group
from lamina.tui.keys.shared import DETAILS, UNDOING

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
JUDGING = group(
    "Asking a model",
    Command(
        "ctrl+l",
        "drafter",
        "Drafter",
        "Have your drafter, or else your `claude`, look for repeats, conflicts and rules worth keeping",
        in_bar=True,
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
    go_on("Preview", "See the diff"),
    Command("tab", "app.focus_next", "Field", "Go to the next field; ← and → change a choice", in_bar=True),
)
