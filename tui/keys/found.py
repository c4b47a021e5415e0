"""The keys of the screen that shows what Lamina found."""

from lamina.tui.keys import Command, group
from lamina.tui.keys.shared import UNDOING

FOUND = group(
    "Found",
    Command("s", "use_as_status", "Use as status", "Read and write the status in this file", in_bar=True),
    Command("M", "choose_layer", "Use as", "Say what kind of memory this file is, or that it is none", in_bar=True),
    Command("l", "choose_lesson_unit", "Lessons are", "Say what one lesson is in this file", in_bar=True),
    Command("a", "add_file", "Add a file", "Pick a file that Lamina did not find", in_bar=True),
    *UNDOING,
)
