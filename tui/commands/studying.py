"""The keys of the screens for exercises and skills."""

from lamina.tui.commands import Command, go_on, group
from lamina.tui.commands.shared import DETAILS, FIND, TICKING, UNDOING

MATERIAL = group(
    "Converted material",
    go_on("Preview", "See the files that will be written"),
    *TICKING,
    Command("p", "pages", "Pages", "Take only some pages of the selected PDF", in_bar=True),
    *DETAILS,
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
    Command("tab", "app.focus_next", "Next part", "Go to the next part", in_bar=True),
)
LESSONS = group(
    "Lessons for the skill",
    go_on("Preview", "See the summary and the skill's diff"),
    Command("a", "choose('add')", "Add", "Add it to its section", in_bar=True),
    Command("m", "choose('merge')", "Merge", "Let what the skill says stand for both", in_bar=True),
    Command("s", "choose('supersede')", "Supersede", "Replace what it repeats or contradicts", in_bar=True),
    Command("x", "choose('skip')", "Skip", "Keep it in the summary only", in_bar=True),
    Command("d", "distil", "Distil", "Make room in the skill first", in_bar=True),
    *UNDOING,
    *DETAILS,
)
SKILL = group(
    "A skill's copies",
    Command("Y", "sync", "Sync", "Copy the skill to Claude Code", in_bar=True),
    Command("p", "pack", "Pack", "Review what will leave, and write the ZIP", in_bar=True),
    Command("f", "fix_names", "Fix names", "Give its files safe names, and update links to them", in_bar=True),
    Command("a", "add", "Add", "Convert files into its references", in_bar=True),
    Command("d", "distil", "Distil", "Merge repeats, and move detail to its references", in_bar=True),
    Command("n", "new", "New", "Start another skill", in_bar=True),
    Command("s", "switch", "Switch", "Show another skill", in_bar=True),
    Command("e", "edit", "Edit", "Open the selection in $EDITOR, at its line", in_bar=True),
    *UNDOING,
)
DISTIL = group("Distilling", go_on("Preview", "See the diff of what is ticked"), *TICKING, *DETAILS)
FIREWALL = group(
    "The firewall",
    go_on("Go on", "Go on, once every flag is settled"),
    Command("r", "rule('redact')", "Redact", "Take this value out of the outgoing copy, wherever it is", in_bar=True),
    Command("a", "rule('allow')", "Allow", "Let this personal value go, wherever it is", in_bar=True),
    Command("exclamation_mark", "harmless", "Not a credential", "Mark the match as harmless", in_bar=True),
    Command("R", "redact_the_rest", "Redact the rest", "Redact all that is still open", in_bar=True, short="Rest"),
    Command("n", "names", "Names", "Edit your list of names to look for", in_bar=True),
    Command("e", "edit", "Edit", "Open the selection in $EDITOR, at its line", in_bar=True),
    *DETAILS,
)

GROUPS = (MATERIAL, EXERCISES, SUMMARY, LESSONS, SKILL, DISTIL, FIREWALL)
