"""Every command, declared once. The bindings, key bar, palette, help and docs/reference/keys.md all come from here.

This module has the home screen's and the shared ones. The others are beside it, out of the start-up time.
Users can remap keys, so a hint never spells one out: it asks the group, as in `HOME.key("wrap_up")`.
"""

from collections.abc import Mapping
from typing import NamedTuple

from textual.binding import Binding, BindingType
from textual.keys import REPLACED_KEYS, key_to_character
from textual.widget import Widget

from lamina.core.messages import tr

KEY_NAMES = {"escape": "Esc", "left": "←", "right": "→", "up": "↑", "down": "↓", "pageup": "PgUp", "pagedown": "PgDn"}
_remapped: dict[str, str] = {}


class Command(NamedTuple):
    """One thing that a key does: its keys, its action, and its words, in English, for the key bar and help."""

    keys: str
    """The defaults, comma-separated; the first is the one that is shown."""
    action: str
    title: str
    help: str
    in_bar: bool = False
    over_typing: bool = False
    """It wins over a focused text field."""
    short: str = ""
    """The title in a crowded key bar."""
    topic: str = ""
    """In help, the heading of this command and those after it."""
    name: str = ""
    """Its name in users' configs, if that is not its title."""

    @property
    def id(self) -> str:
        """Return the ID to remap it by. Commands with the same action and keys, such as each Undo, share one."""
        action = self.action.removeprefix("app.")
        # Links are followed with different keys, whichever each screen can spare.
        return action if action == "follow" else f"{action} {self.keys}"

    @property
    def bound(self) -> list[str]:
        """Return the keys that run it: the user's, or else the defaults."""
        return _remapped.get(self.id, self.keys).split(",")

    @property
    def key(self) -> str:
        """Return the name of its first key, as it is shown."""
        return key_name(self.bound[0])

    @property
    def label(self) -> str:
        """Return its title in the user's language."""
        return tr(self.title)

    @property
    def about(self) -> str:
        """Return its help in the user's language."""
        return tr(self.help)

    def key_beside(self, focused: Widget | None) -> str:
        """Return the first of its keys that the focused widget would not take as typing."""
        taken = {key for key in self.bound if focused and focused.check_consume_key(key, character_of(key) or None)}
        return next((key for key in self.bound if key not in taken), self.bound[0])


class Group(NamedTuple):
    """A titled set of commands."""

    title: str
    commands: tuple[Command, ...]

    def command(self, action: str) -> Command:
        """Return the command for an action. `app.undo` is asked for as "undo", and `open('search')` as "search"."""
        for command in self.commands:
            if action in (command.action.removeprefix("app."), *command.action.split("'")[1:2]):
                return command
        raise LookupError(f"{self.title} has no action {action}")

    def key(self, action: str) -> str:
        """Return the name of an action's key, for a hint."""
        return self.command(action).key


def remap(keys_by_id: Mapping[str, str]) -> None:
    """Replace the user's own keys, which hints and the key bar then show."""
    _remapped.clear()
    _remapped.update(keys_by_id)


def character_of(key: str) -> str:
    """Return what the key types into a text field, if anything."""
    character = key_to_character(REPLACED_KEYS.get(key, key)) or ""
    return character if character.isprintable() else ""


def key_name(key: str) -> str:
    if character := character_of(key).strip():
        return character
    return "+".join(KEY_NAMES.get(part, part.capitalize()) for part in key.split("+"))


def bindings(*groups: Group) -> list[BindingType]:
    """Return Textual's bindings for the commands of these groups."""
    commands = (command for each in groups for command in each.commands)
    return [Binding(each.keys, each.action, show=False, priority=each.over_typing, id=each.id) for each in commands]


def group(title: str, *commands: Command) -> Group:
    return Group(title, commands)


def go_on(title: str, help_text: str) -> Command:
    """Return the Ctrl+S command that goes on to a screen's next step."""
    return Command("ctrl+s,ctrl+enter", "go_on", title, help_text, in_bar=True, over_typing=True)


def retitled(commands: list[Command], titles: Mapping[str, str]) -> list[Command]:
    """Return the commands with new titles, given by action. An empty title changes nothing."""
    return [each._replace(title=titles.get(each.action) or each.title) for each in commands]


def on_enter(title: str) -> Command:
    """Return a list's Enter command, with a screen's own title for the key bar."""
    return MOVING.command("choose")._replace(title=title)


BACK = Command("escape", "back", "Back", "Go back; typing is kept. Outside a text field, q does too", in_bar=True)
HELP = Command("question_mark,f1", "app.help", "Help", "List the keys that work here", in_bar=True)

EVERYWHERE = group(
    "Everywhere",
    HELP,
    Command("ctrl+p", "app.palette", "Commands", "Find any command by name", over_typing=True, name="palette"),
    Command("ctrl+v", "app.paste", "Paste", "Paste; an answer from Claude opens its own flow", over_typing=True),
    Command("ctrl+q", "app.quit", "Quit", "Leave, keeping drafts; in a list, Ctrl+C does too", over_typing=True),
)
MOVING = group(
    "Moving",
    Command("j,down", "move(1)", "Down", "Next line"),
    Command("k,up", "move(-1)", "Up", "Previous line"),
    Command("pagedown,ctrl+d", "page(1)", "Page down", "Next page"),
    Command("pageup,ctrl+u", "page(-1)", "Page up", "Previous page"),
    Command("g,home", "top", "Top", "First line"),
    Command("G,end", "bottom", "Bottom", "Last line"),
    Command("enter", "choose", "Open", "Open the selection, or fold a section"),
)
SELECTION = group(
    "The selection",
    Command("e", "edit", "Edit", "Open it in $EDITOR, at its line"),
    Command("v", "source", "Source", "Switch between the formatted text and its source"),
    Command("y", "copy_selection", "Copy", "Copy it; on a heading, the whole section"),
    Command("M", "choose_layer", "Use as", "Say what kind of memory its file is, or that it is none"),
)
REVISE = Command("V", "revise", "Revise", "Copy a prompt to revise your commonest mistakes and oldest topics")
HOME = group(
    "Home",
    Command("w", "open('wrap_up')", "Wrap up", "End the session: journal, status, review, exercise", in_bar=True),
    Command("slash", "open('search')", "Search", "Search the whole memory as you type", in_bar=True),
    Command(
        "c",
        "open('context')",
        "What Claude sees",
        "Show, trim and copy what starts the next session",
        in_bar=True,
        short="Context",
        name="copy_context",
    ),
    Command("r", "open('review')", "Review", "Decide what becomes permanent", in_bar=True),
    Command("n", "open('remember')", "Remember", "Store one lesson, fact, rule or note", in_bar=True),
    Command("b", "open('browse')", "Browse", "Look through the memory files and the journal", in_bar=True),
    Command("u", "app.undo", "Undo", "Take back the last change", in_bar=True),
    Command("U", "app.redo", "Redo", "Apply again what was undone"),
    Command("h", "open('history')", "History", "List past changes, and undo any of them"),
    Command("J", "open('journal')", "Journal entry", "Write a journal entry without wrapping up"),
    Command(
        "d",
        "open('doctor')",
        "Doctor",
        "Fix what is stale, contradictory or over budget",
        in_bar=True,
        topic="Upkeep",
    ),
    Command("S", "open('sessions')", "Sessions", "Read, import and resume sessions with Claude", in_bar=True),
    Command("N", "open('notes')", "Notes", "Write, rename, retag and forget linked notes", in_bar=True),
    Command("L", "open('graph')", "Graph", "Walk the links, and see what depends on what"),
    Command("I", "open('instincts')", "Instincts", "See the habits in your sessions, and turn them into skills"),
    Command("O", "open('recall')", "Recall", "See what prompts recalled; stop a lesson, or make it global"),
    Command("m", "open('found')", "What was found", "See what each file is taken for, and correct it"),
    Command("B", "dialog('rebuild')", "Rebuild", "Write a journal and status from git and sessions"),
    Command("exclamation_mark", "dialog('warnings')", "Warnings", "List the files that could not be read properly"),
    Command(
        "l",
        "dialog('load')",
        "Load exercise",
        "Find a file or a chapter, and convert it into the exercise",
        topic="Exercises, skills",
    ),
    Command("F", "dialog('finish')", "Finish exercise", "Add its lessons to the skill, and go on to the next"),
    Command("x", "dialog('clear')", "Clear exercise", "Move the exercise to the archive"),
    Command("R", "dialog('restore')", "Restore exercise", "Bring an exercise back from the archive"),
    Command("E", "open('exercises')", "Course", "See what is done, current and next", in_bar=True, name="exercises"),
    Command("t", "dialog('checklist')", "Checklist", "Tick off uploads and removals in claude.ai"),
    REVISE._replace(action="dialog('revise')"),
    Command("s", "dialog('switch_skill')", "Switch skill", "Show another skill"),
    Command(
        "K",
        "dialog('skill')",
        "Manage skill",
        "Check, shorten, sync or pack it, or start one",
        in_bar=True,
        short="Skill",
    ),
    Command(
        "C",
        "open('connect')",
        "Connect",
        "Have Claude Code start with this memory, or stop that",
        topic="Sharing",
    ),
    Command("A", "export_agents", "Export AGENTS.md", "Write the rules that any agent can follow"),
    Command("Y", "open('sync')", "Sync", "Exchange the memory with your other machines"),
    Command("P", "open('publish')", "Publish", "Put the PUBLIC files in the public repository"),
    Command("i", "dialog('set_up')", "Set up", "Create the memory files that are missing", topic="Lamina"),
    Command("W", "dialog('switch_workspace')", "Workspace", "Switch to another one that Lamina has opened"),
    Command("T", "app.choose_theme", "Theme", "Try the themes, and keep one"),
    Command("q", "app.quit", "Quit", "Leave Lamina"),
)
ONLY_WHERE_USED = frozenset({
    "review", "undo", "redo", "history", "journal", "rebuild", "set_up", "sessions", "instincts", "notes", "graph",
    "load", "exercises", "finish", "clear", "restore", "checklist", "skill", "switch_skill", "export_agents",
    "sync", "publish",
})  # fmt: skip
"""The actions of home that stay out of the key bar and help until the project is seen to have a use for them."""
PANES = group(
    "Panes",
    Command("1", "pane(0)", "Status", "Go to the Status pane"),
    Command("2", "pane(1)", "Exercise", "Go to the Exercise pane, or Work"),
    Command("3", "pane(2)", "Skill", "Go to the Skill pane"),
    Command("4", "pane(3)", "Learnings", "Go to the Learnings pane"),
    Command("tab", "cycle(1)", "Next pane", "Go to the next pane"),
    Command("shift+tab", "cycle(-1)", "Previous pane", "Go to the previous pane"),
    Command("z", "zoom", "Zoom", "Fill the screen with this pane, or go back"),
    Command("Z", "fold_all", "Outline", "Fold or unfold every section"),
)
LEAVING = group("Any screen but home", BACK)
