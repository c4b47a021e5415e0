"""The keys of the board of projects."""

from lamina.tui.keys import Command, group
from lamina.tui.keys.shared import DETAILS, FIND

BOARD = group(
    "Projects",
    Command("w", "go_to('wrap_up')", "Wrap up", "Go to the project, and wrap its work up", in_bar=True),
    Command("r", "go_to('review')", "Review", "Go to the project, and review what waits", in_bar=True),
    Command("c", "go_to('context')", "Context", "Go to the project, and copy what Claude sees", in_bar=True),
    FIND._replace(in_bar=True),
    *DETAILS,
)
