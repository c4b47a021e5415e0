"""Says in words what a change does, and tells the user's files from Lamina's bookkeeping."""

from collections.abc import Sequence
from posixpath import basename, commonpath, dirname

from rich.text import Text

from lamina.core.changes.changeset import FileDiff
from lamina.core.layers.indexes import JSON_INDEX
from lamina.core.text.words import counted
from lamina.core.workspace.ignoring import RULES_FILE
from lamina.core.workspace.records import INBOX
from lamina.tui.widgets import paint
from lamina.tui.widgets.paths import fit_path

MOST_NAMED = 4
"""Beyond this many files, the summary counts them, and a list names them."""
_LONGEST_PATH = 70
_VERBS = {"edit": "changes", "create": "creates", "move": "moves", "delete": "deletes"}


def is_bookkeeping(diff: FileDiff) -> bool:
    """True for a record, an index or an ignore rule that Lamina writes along with the user's text."""
    folder, name = dirname(diff.path), basename(diff.path)
    if diff.moved_from:
        return name == ".gitkeep"
    if name == RULES_FILE or diff.path.endswith(".git/info/exclude"):
        return not diff.removed  # losing a rule lets git see a file, which the user has to know
    if name == JSON_INDEX:
        return basename(folder) == "learnings"
    return name == ".gitkeep" or folder == INBOX or (folder == ".lamina" and name.endswith(".json"))


def without_bookkeeping(diffs: Sequence[FileDiff]) -> tuple[list[FileDiff], list[FileDiff]]:
    """Return the diffs to show and those to fold away. A change of nothing but bookkeeping is shown whole."""
    shown = [diff for diff in diffs if not is_bookkeeping(diff)]
    return (shown, [diff for diff in diffs if is_bookkeeping(diff)]) if shown else (list(diffs), [])


def summary_of(diffs: Sequence[FileDiff], subject: Text | str = "This") -> Text:
    """Return one sentence that says what happens to which files."""
    parts: list[Text] = []
    for action, verb in _VERBS.items():
        alike = [diff for diff in diffs if diff.action == action]
        if len(alike) > 1 and (action == "move" or len(diffs) > MOST_NAMED):
            folder = _common_folder(alike)
            where = paint.text(" to " if action == "move" else " in ", _name(f"{folder}/")) if folder else ""
            parts.append(paint.text(f"{verb} {counted(len(alike), 'file')}", where))
        else:
            parts += map(_what_happens_to, alike)
    *first, last = parts or [paint.text("changes no file")]
    return paint.text(subject, " ", Text(", ").join(first), " and " if first else "", last, ".")


def names_of(folded: Sequence[FileDiff]) -> str:
    """Return the names of the files that are folded away, or their number if they are many."""
    names = dict.fromkeys("the inbox" if dirname(diff.path) == INBOX else basename(diff.path) for diff in folded)
    return ", ".join(names) if len(names) <= MOST_NAMED else counted(len(folded), "file")


def _what_happens_to(diff: FileDiff) -> Text:
    name = _name(diff.path)
    if diff.moved_from:
        return paint.text("moves ", _name(diff.moved_from), " to ", name, " with edits" if diff.lines else "")
    if diff.action != "edit" or not (diff.added or diff.removed):
        return paint.text(f"{_VERBS[diff.action]} ", name)
    added, removed = counted(diff.added, "line"), counted(diff.removed, "line")
    if diff.added and diff.removed:
        return paint.text(f"replaces {removed} of ", name, f" with {diff.added:,}" * (diff.added != diff.removed))
    return paint.text(f"adds {added} to " if diff.added else f"removes {removed} from ", name)


def _common_folder(diffs: Sequence[FileDiff]) -> str:
    try:
        return commonpath([dirname(diff.path) for diff in diffs]).rstrip("/")
    except ValueError:  # some are outside the project
        return ""


def _name(path: str) -> Text:
    return paint.text((fit_path(path, _LONGEST_PATH), "bold"))
