"""The keys of exercises."""

from lamina.tui.keys import Command, go_on, group
from lamina.tui.keys.shared import DETAILS, FIND, TICKING, UNDOING

LOAD = group("Loading an exercise", Command("f2", "name", "Title", "Give the exercise a title", in_bar=True))
CHECKLIST = group(
    "The claude.ai checklist",
    go_on("Save", "Take what is ticked off the list"),
    *TICKING,
    Command("p", "review", "Privacy", "Check the files for personal data before you upload them", in_bar=True),
    Command("A", "allow_originals", "Allow PDF", "Let the PDF of flagged pages be uploaded, unmasked", in_bar=True),
    Command("x", "skip_originals", "Skip PDF", "Do without the PDF of flagged pages", in_bar=True),
    Command("y", "copy_errand", "Copy", "Copy the instructions to paste, or the file's path"),
)
ORIGINALS = group(
    "Flagged pages",
    Command("O", "originals", "Originals", "Leave out the PDF of flagged pages, or take it again", in_bar=True),
)
EXERCISES = group(
    "The course",
    Command("enter", "open", "Open", "Load it, or read the summary of one that is done", in_bar=True),
    Command(
        "l",
        "load",
        "Load or queue",
        "Choose files to load, to queue or to add to the course",
        in_bar=True,
        short="Load",
    ),
    Command("F", "finish", "Finish", "Finish the active exercise, and go on to the next", in_bar=True),
    Command("p", "review", "Privacy", "Check its files for personal data before you upload them", in_bar=True),
    Command(
        "x", "remove", "Remove", "Clear the active exercise, or take this out of the queue or the course", in_bar=True
    ),
    Command("R", "restore", "Restore", "Bring a past exercise back", in_bar=True),
    Command("plus,equals_sign", "shift(-1)", "Sooner", "Move it up the queue or the course", in_bar=True),
    Command("minus", "shift(1)", "Later", "Move it down the queue or the course", in_bar=True),
    FIND._replace(in_bar=True),
    Command("space", "toggle_folder", "Fold", "Show or hide what is in the folder or the book", in_bar=True),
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
    go_on("Go on", "Choose what comes next, and see the whole change")._replace(name="preview"),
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
