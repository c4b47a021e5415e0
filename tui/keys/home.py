"""The keys of the home screen's panes. They act on the selected row."""

from lamina.tui.keys import Command, group

STEPS = group(
    "Steps and questions",
    Command("space", "tick", "Tick", "Close the selected step or question"),
    Command("a", "add", "Add", "Add a next step or an open question"),
    Command("p", "rephrase", "Rephrase", "Change the words of the selected step or question"),
)
WORK = group(
    "A branch",
    Command("right_square_bracket", "ending(1)", "Words down", "Scroll its last words down"),
    Command("left_square_bracket", "ending(-1)", "Words up", "Scroll its last words up"),
)
