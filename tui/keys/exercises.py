"""The keys of exercises."""

from lamina.tui.keys import Command, go_on, group
from lamina.tui.keys.shared import DETAILS, FIND, TICKING, UNDOING

LOAD = group("Loading an exercise", Command("f2", "name", "Title", "Give the exercise a title", in_bar=True))
CHECKLIST = group(
    "The claude.ai checklist",
    go_on("Save", "Take what is ticked off the list"),
    *TICKING,
    Command("p", "review", "Privacy", "Check the files for personal data before you upload them", in_bar=True),
)
EXERCISES = group(
    "Exercises",
    Command("enter", "open", "Open", "Load a queued exercise, or read a past one's summary", in_bar=True),
    Command("l", "load", "Load or queue", "Choose files to load now or later", in_bar=True, short="Load"),
    Command("F", "finish", "Finish", "Document the active exercise", in_bar=True),
    Command("p", "review", "Privacy", "Check its files for personal data before you upload them", in_bar=True),
    Command("x", "remove", "Remove", "Clear the active exercise, or take one out of the queue", in_bar=True),
    Command("R", "restore", "Restore", "Bring a past exercise back", in_bar=True),
    Command("plus,equals_sign", "shift(-1)", "Sooner", "Move it up the queue", in_bar=True),
    Command("minus", "shift(1)", "Later", "Move it down the queue", in_bar=True),
    FIND,
    *UNDOING,
    *DETAILS,
)
SUMMARY = group(
    "An exercise's summary",
    go_on("Go on", "See where each line would go in the skill"),
    Command(
        "ctrl+t",
        "copy_prompt",
        "Ask Claude",
        "Copy the request for a chat; pasting its answer fills the form",
        in_bar=True,
        short="Ask",
    ),
    Command("tab", "app.focus_next", "Next part", "Go to the next part", in_bar=True),
)
LESSONS = group(
    "Lessons for the skill",
    go_on("Preview", "See the summary and the skill's diff"),
    Command("a", "choose('add')", "Add", "Add it to the topic", in_bar=True),
    Command(
        "m",
        "choose('merge')",
        "Merge",
        "Let what the skill says stand for both, and count a repeated mistake",
        in_bar=True,
    ),
    Command(
        "p", "choose('supersede')", "Replace", "Replace what it repeats or contradicts", in_bar=True, name="supersede"
    ),
    Command("x", "choose('skip')", "Skip", "Keep it in the summary only", in_bar=True),
    Command("d", "distil", "Shorten", "Make room in the skill first", in_bar=True, name="distil"),
    *UNDOING,
    *DETAILS,
)
