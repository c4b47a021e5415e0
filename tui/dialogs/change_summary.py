"""Says in words what a change does, and tells the user's files from Lamina's bookkeeping."""

from collections.abc import Sequence
from posixpath import basename, commonpath, dirname

from rich.text import Text

from lamina.core.changes.changeset import FileDiff
from lamina.core.layers.indexes import JSON_INDEX
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.workspace.ignoring import RULES_FILE
from lamina.core.workspace.records import INBOX
from lamina.tui.widgets import paint
from lamina.tui.widgets.paths import fit_path

MOST_NAMED = 4
"""Beyond this many files, the summary counts them, and a list names them."""
_LONGEST_PATH = 70
_ONE = {
    "edit": to_translate("changes {name}"),
    "create": to_translate("creates {name}"),
    "move": to_translate("moves {name}"),
    "delete": to_translate("deletes {name}"),
}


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


def summary_of(diffs: Sequence[FileDiff], subject: Text | str = "") -> Text:
    """Return one sentence that says what happens to which files."""
    parts: list[Text] = []
    for action in _ONE:
        alike = [diff for diff in diffs if diff.action == action]
        if len(alike) > 1 and (action == "move" or len(diffs) > MOST_NAMED):
            parts.append(_what_happens_to_all(action, alike))
        else:
            parts += map(_what_happens_to, alike)
    *first, last = parts or [paint.text(tr("changes no file"))]
    return paint.text(subject or tr("This"), " ", Text(", ").join(first), tr(" and ") if first else "", last, ".")


def names_of(folded: Sequence[FileDiff]) -> str:
    """Return the names of the files that are folded away, or their number if they are many."""
    names = dict.fromkeys(tr("the inbox") if dirname(diff.path) == INBOX else basename(diff.path) for diff in folded)
    return ", ".join(names) if len(names) <= MOST_NAMED else tr_count("{count:,} file", "{count:,} files", len(folded))


def _what_happens_to_all(action: str, diffs: Sequence[FileDiff]) -> Text:
    said = {
        "edit": tr("changes {count:,} files", count=len(diffs)),
        "create": tr("creates {count:,} files", count=len(diffs)),
        "move": tr("moves {count:,} files", count=len(diffs)),
        "delete": tr("deletes {count:,} files", count=len(diffs)),
    }[action]
    if not (folder := _common_folder(diffs)):
        return paint.text(said)
    where = tr("{happens} to {folder}") if action == "move" else tr("{happens} in {folder}")
    return paint.filled(where, happens=said, folder=_name(f"{folder}/"))


def _what_happens_to(diff: FileDiff) -> Text:
    name = _name(diff.path)
    if diff.moved_from:
        said = tr("moves {old} to {name} with edits") if diff.lines else tr("moves {old} to {name}")
        return paint.filled(said, old=_name(diff.moved_from), name=name)
    if diff.action != "edit" or not (diff.added or diff.removed):
        return paint.filled(tr(_ONE[diff.action]), name=name)
    if not diff.removed:
        said = tr("adds {lines} to {name}")
    elif not diff.added:
        said = tr("removes {lines} from {name}")
    elif diff.added == diff.removed:
        said = tr("replaces {lines} of {name}")
    else:
        said = tr("replaces {lines} of {name} with {added}")
    lines = tr_count("{count:,} line", "{count:,} lines", diff.removed or diff.added)
    return paint.filled(said, lines=lines, name=name, added=f"{diff.added:,}")


def _common_folder(diffs: Sequence[FileDiff]) -> str:
    try:
        return commonpath([dirname(diff.path) for diff in diffs]).rstrip("/")
    except ValueError:  # some are outside the project
        return ""


def _name(path: str) -> Text:
    return paint.text((fit_path(path, _LONGEST_PATH), "bold"))
