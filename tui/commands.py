"""Every command, declared once. The bindings, key bar, palette, help and docs/keys.md all come from here."""

from typing import NamedTuple

from textual.binding import Binding, BindingType

_KEY_NAMES = {
    "slash": "/", "question_mark": "?", "exclamation_mark": "!", "escape": "Esc", "plus": "+", "minus": "-",
    "left": "←", "right": "→", "up": "↑", "down": "↓", "pageup": "PgUp", "pagedown": "PgDn",
    "left_square_bracket": "[", "right_square_bracket": "]", "equals_sign": "=",
}  # fmt: skip


class Command(NamedTuple):
    keys: str
    """Comma-separated; the first is the one that is shown."""
    action: str
    title: str
    help: str
    in_bar: bool = False
    over_typing: bool = False
    """It wins over a focused text field."""
    short: str = ""
    """The title in a crowded key bar."""

    @property
    def key(self) -> str:
        return key_name(self.keys.partition(",")[0])

    @property
    def all_keys(self) -> str:
        return " ".join(key_name(key) for key in self.keys.split(",") if key != "ctrl+enter")


class Group(NamedTuple):
    title: str
    commands: tuple[Command, ...]


def key_name(key: str) -> str:
    if key in _KEY_NAMES or len(key) == 1:
        return _KEY_NAMES.get(key, key)
    return "+".join(_KEY_NAMES.get(part, part.capitalize()) for part in key.split("+"))


def bindings(*groups: Group) -> list[BindingType]:
    commands = (command for group in groups for command in group.commands)
    return [Binding(each.keys, each.action, show=False, priority=each.over_typing) for each in commands]


def _group(title: str, *commands: Command) -> Group:
    return Group(title, commands)


def _go_on(title: str, help_text: str) -> Command:
    return Command("ctrl+s,ctrl+enter", "go_on", title, help_text, in_bar=True, over_typing=True)


BACK = Command("escape", "back", "Back", "Go back; typing is kept", in_bar=True)
HELP = Command("question_mark,f1", "app.help", "Help", "List the keys that work here", in_bar=True)

EVERYWHERE = _group(
    "Everywhere",
    HELP,
    Command("ctrl+p", "app.palette", "Palette", "Find a command by name", over_typing=True),
    Command("ctrl+q", "app.quit", "Quit", "Leave Lamina; drafts are kept", over_typing=True),
)
MOVING = _group(
    "Moving",
    Command("j,down", "move(1)", "Down", "Next line"),
    Command("k,up", "move(-1)", "Up", "Previous line"),
    Command("pagedown,ctrl+d", "page(1)", "Page down", "Next page"),
    Command("pageup,ctrl+u", "page(-1)", "Page up", "Previous page"),
    Command("g,home", "top", "Top", "First line"),
    Command("G,end", "bottom", "Bottom", "Last line"),
    Command("enter", "choose", "Open", "Open the selection, or fold a section"),
)
SELECTION = _group(
    "The selection",
    Command("e", "edit", "Edit", "Open it in $EDITOR, at its line"),
    Command("v", "source", "Source", "Switch between the formatted text and its source"),
    Command("y", "copy_selection", "Copy", "Copy it; on a heading, the whole section"),
)
HOME = _group(
    "Home",
    Command("w", "open('wrap_up')", "Wrap up", "End the session: journal, status, review, exercise", in_bar=True),
    Command("slash", "open('search')", "Search", "Search every layer as you type", in_bar=True),
    Command(
        "c", "open('context')", "Copy context", "Copy the text that starts the next session", in_bar=True, short="Copy"
    ),
    Command("r", "open('review')", "Review", "Decide what becomes permanent", in_bar=True),
    Command("n", "open('remember')", "Remember", "Store one lesson, fact, rule or note", in_bar=True),
    Command("b", "open('browse')", "Browse", "Look through every layer, and the journal's timeline", in_bar=True),
    Command("u", "app.undo", "Undo", "Take back the last change", in_bar=True),
    Command("S", "open('sessions')", "Sessions", "Read, import and resume sessions with Claude", in_bar=True),
    Command("U", "app.redo", "Redo", "Apply again what was undone"),
    Command("h", "open('history')", "History", "List past changes, and undo any of them"),
    Command("J", "open('journal')", "Journal entry", "Write a journal entry without wrapping up"),
    Command("l", "dialog('load')", "Load exercise", "Copy files or a folder in as the exercise"),
    Command("x", "dialog('clear')", "Clear exercise", "Move the exercise to the archive"),
    Command("R", "dialog('restore')", "Restore exercise", "Bring an exercise back from the archive"),
    Command("t", "dialog('checklist')", "Checklist", "Tick off uploads and removals in your claude.ai Project"),
    Command("s", "dialog('switch_skill')", "Switch skill", "Show another skill"),
    Command("B", "dialog('rebuild')", "Rebuild", "Recover the journal and status from git and sessions"),
    Command("i", "dialog('set_up')", "Set up", "Create the memory files that are missing"),
    Command("exclamation_mark", "dialog('warnings')", "Warnings", "List the files that could not be read properly"),
    Command("T", "app.switch_theme", "Theme", "Switch between the dark and the light theme"),
    Command("q", "app.quit", "Quit", "Leave Lamina"),
)
PANES = _group(
    "Panes",
    *(
        Command(str(number), f"pane({number - 1})", name, f"Go to the {name} pane")
        for number, name in enumerate(("Status", "Exercise", "Skill", "Learnings"), 1)
    ),
    Command("tab", "cycle(1)", "Next pane", "Go to the next pane"),
    Command("shift+tab", "cycle(-1)", "Previous pane", "Go to the previous pane"),
    Command("z", "zoom", "Zoom", "Fill the screen with this pane, or go back"),
    Command("o", "fold_all", "Outline", "Fold or unfold every section"),
)
READER = _group(
    "Reading",
    Command("n", "match(1)", "Next match", "Go to the next match of the search", in_bar=True),
    Command("N", "match(-1)", "Previous match", "Go to the previous match"),
    Command("o", "fold_all", "Outline", "Fold or unfold every section", in_bar=True),
)
SEARCH = _group(
    "Search",
    Command("enter", "open", "Open", "Read the hit at its line", in_bar=True, over_typing=True),
    Command("tab", "layer(1)", "Layer", "Search only the next layer", in_bar=True, over_typing=True),
    Command("shift+tab", "layer(-1)", "Previous layer", "Search only the previous layer", over_typing=True),
    Command("down,ctrl+n", "step(1)", "Next hit", "Select the next hit", over_typing=True),
    Command("up", "step(-1)", "Previous hit", "Select the previous hit", over_typing=True),
    Command("pagedown", "preview(1)", "Preview down", "Scroll the preview down", over_typing=True),
    Command("pageup", "preview(-1)", "Preview up", "Scroll the preview up", over_typing=True),
    Command("ctrl+o", "edit", "Edit", "Open the hit in $EDITOR", in_bar=True),
    Command("ctrl+y", "copy_selection", "Copy", "Copy the hit's passage", in_bar=True),
)
BROWSE = _group(
    "Browse",
    Command("tab,right,l", "layer(1)", "Next layer", "Show the next layer", in_bar=True),
    Command("shift+tab,left,h", "layer(-1)", "Previous layer", "Show the previous layer"),
    Command("R", "restore", "Restore", "Bring this archived exercise back", in_bar=True),
)
CONTEXT = _group(
    "Copy context",
    Command("enter,c", "copy", "Copy", "Copy the context as it is now", in_bar=True, over_typing=True),
    Command("space", "toggle_section", "On/off", "Switch the selected section on or off", in_bar=True),
    Command("plus,equals_sign", "budget(1)", "More", "Raise the budget", in_bar=True),
    Command("minus", "budget(-1)", "Less", "Lower the budget", in_bar=True),
    Command("f", "audience", "Chat/code", "For Claude Code, leave out the rules that it loads by itself", in_bar=True),
    Command("s", "save", "Save", "Save it to a file, where no clipboard works", in_bar=True),
    Command("u", "undo", "Undo", "Take back the wrap-up that was just applied", in_bar=True),
)
WRAP_UP = _group(
    "Wrap-up",
    _go_on("Next", "Go on to the next step; at the last, apply"),
    Command("ctrl+o", "skip", "Skip", "Leave this step out, and go on", in_bar=True, over_typing=True),
)
JOURNAL_STEP = _group(
    "Journal step",
    Command("ctrl+g", "open_source", "Source", "Open the exchange or commit that this line came from", in_bar=True),
    Command(
        "ctrl+t",
        "copy_prompt",
        "Ask Claude",
        "Copy a prompt for a chat; pasting its answer fills the form",
        in_bar=True,
        short="Ask",
    ),
    Command("ctrl+l", "drafter", "Drafter", "Have the drafter in your own config write the draft", in_bar=True),
    Command("tab", "app.focus_next", "Field", "Go to the next field; ↑ and ↓ work too"),
    Command(
        "ctrl+n",
        "adopt",
        "New entry",
        "Switch between a new entry and adding to today's",
        in_bar=True,
    ),
    Command("ctrl+r", "start_over", "Start over", "Drop the saved draft, and fill the fields again", in_bar=True),
)
STATUS_STEP = _group(
    "Status step",
    Command("e", "edit_status", "Edit", "Change the new status by hand", in_bar=True),
    Command("m", "status_mode", "Mode", "Rewrite the file, add to it, or leave it alone", in_bar=True),
    Command("f", "status_file", "File", "Choose which file is the status", in_bar=True),
)
CANDIDATES = _group(
    "Candidates",
    Command("a", "accept", "Accept", "Make it permanent", in_bar=True),
    Command("e", "reword", "Edit", "Change the wording, and accept it", in_bar=True),
    Command("t", "retarget", "Target", "Send it to facts, a skill or the rules, and accept it", in_bar=True),
    Command("x", "reject", "Reject", "Turn it down for good", in_bar=True),
    Command("l", "later", "Later", "Leave it waiting", in_bar=True),
    Command("o", "open_target", "Make room", "Open the target in $EDITOR"),
)
REVIEW = _group("Review", _go_on("Confirm", "See the diff of all that you decided"))
CONFIRM = _group(
    "Confirming",
    Command("enter,y,ctrl+s", "apply", "Apply", "Write the whole change", in_bar=True),
    Command("m", "merge", "Merge", "Merge with a file that changed in the meantime", in_bar=True),
    Command("right_square_bracket", "file(1)", "Next file", "Go to the next file's diff", in_bar=True),
    Command("left_square_bracket", "file(-1)", "Previous file", "Go to the previous file's diff"),
    Command("exclamation_mark", "harmless", "Not a credential", "Mark the refused match as harmless", in_bar=True),
)
MERGE = _group(
    "Merging",
    _go_on("Preview", "See the diff of the merge"),
    Command("b", "keep('both')", "Both", "Keep both versions here", in_bar=True),
    Command("f", "keep('theirs')", "File's", "Keep what the file has now", in_bar=True),
    Command("l", "keep('ours')", "Lamina's", "Keep what Lamina meant to write", in_bar=True),
)
HISTORY = _group(
    "History",
    Command("u", "undo", "Undo", "Take back the selected change", in_bar=True),
    Command("U", "redo", "Redo", "Apply the selected change again", in_bar=True),
)
FILES = _group(
    "Choosing files",
    _go_on("Choose", "Take what is marked, or else the selection"),
    Command("enter", "enter", "Open", "Go into the folder, or take the file", in_bar=True, over_typing=True),
    Command("tab", "mark", "Mark", "Mark or unmark the selection", in_bar=True, over_typing=True),
    Command("down", "step(1)", "Down", "Select the next entry", over_typing=True),
    Command("up", "step(-1)", "Up", "Select the previous entry", over_typing=True),
)
LOAD = _group("Loading an exercise", Command("ctrl+t", "name", "Title", "Give the exercise a title", in_bar=True))
SESSIONS = _group(
    "Sessions",
    Command("c", "resume", "Resume", "Copy the command that resumes it in Claude Code", in_bar=True),
    Command("i", "import", "Import", "Attach transcripts, a claude.ai export or saved chats", in_bar=True),
    Command("B", "rebuild", "Rebuild", "Write the missing journal entries", in_bar=True),
    Command("a", "archive", "Archive", "Keep a copy of every session now, as each wrap-up does", in_bar=True),
    Command("x", "forget", "Forget", "Remove it from Lamina's copies and the search, for good", in_bar=True),
)
SESSION = _group(
    "Reading a session",
    Command("y", "copy_block", "Copy block", "Copy this prompt and its reply", in_bar=True),
    Command("right_square_bracket", "block(1)", "Next", "Go to the next prompt", in_bar=True),
    Command("left_square_bracket", "block(-1)", "Previous", "Go to the previous prompt", in_bar=True),
    Command("n", "match(1)", "Next match", "Go to the next match of the search", in_bar=True),
    Command("N", "match(-1)", "Previous match", "Go to the previous match"),
    Command("c", "resume", "Resume", "Copy the command that resumes it in Claude Code", in_bar=True),
    Command("v", "source", "Source", "Switch between the formatted text and its source"),
)
CONVERSATIONS = _group(
    "Importing",
    _go_on("Import", "Import what is ticked"),
    Command("space", "tick", "Tick", "Tick or untick the selection", in_bar=True),
    Command("a", "tick_all", "All", "Tick or untick everything", in_bar=True),
)
DRAFTER = _group(
    "The drafter",
    Command("enter,ctrl+s", "send", "Send", "Run the drafter on this text", in_bar=True),
    Command("escape", "back", "Cancel", "Stop the drafter, and keep the plain draft", in_bar=True),
)
REMEMBER = _group(
    "Remembering",
    _go_on("Preview", "See the diff"),
    Command("tab", "app.focus_next", "Field", "Go to the next field; ← and → change a choice", in_bar=True),
)
CHECKLIST = _group(
    "The claude.ai checklist",
    _go_on("Save", "Take what is ticked off the list"),
    Command("space", "tick", "Tick", "Tick or untick the selection", in_bar=True),
    Command("a", "tick_all", "All", "Tick everything", in_bar=True),
)
PROMPT = _group("Editing in a box", _go_on("Done", "Keep the text, and go on"))
LEAVING = _group("Any screen but home", BACK)

GROUPS = (
    HOME, PANES, MOVING, SELECTION, EVERYWHERE, LEAVING, WRAP_UP, JOURNAL_STEP, STATUS_STEP, CANDIDATES, REVIEW,
    CONFIRM, MERGE, SEARCH, READER, BROWSE, CONTEXT, SESSIONS, SESSION, CONVERSATIONS, DRAFTER, FILES, LOAD,
    CHECKLIST, REMEMBER, PROMPT, HISTORY,
)  # fmt: skip
