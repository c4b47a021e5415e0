"""Undo and redo, as change sets like any other. Later edits are merged, or the plan is a Conflict."""

from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.changes.conflict import Conflict, stale_changes
from lamina.core.changes.history import History
from lamina.core.changes.shared_wiring import spare_shared_wiring
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace.workspace import Workspace


def plan_undo(workspace: Workspace, number: str | None = None) -> ChangeSet:
    """Plan to undo a history entry; by default the user's own last change, skipping what Claude wrote."""
    history = History(workspace)
    if number is None:
        number = next((entry.id for entry in history.entries() if not entry.undone and not entry.unasked), None)
    if number is None and any(not entry.undone for entry in history.entries()):
        raise UserError(
            tr("There is nothing of yours to undo."),
            hint=tr("What Claude wrote is undone from the history, by its ID."),
        )
    if number is None:
        raise UserError(tr("There is nothing to undo."))
    original = history.change_set(number)
    if history.record(number).get("undone_at") is not None:
        raise UserError(tr("“{title}” is already undone.", title=original.title), hint=tr("Redo brings it back."))
    changes = tuple(change.reversed() for change in original.changes if not _ignores_later_files(change, original))
    undo = ChangeSet(tr("Undo “{title}”", title=original.title), workspace.root, changes, reverses=number, undoing=True)
    return _merge_with_later_edits(workspace, spare_shared_wiring(workspace, undo, original))


def _ignores_later_files(change: Change, original: ChangeSet) -> bool:
    """True if the change made a .gitignore for a whole folder that has gained other files since."""
    if change.path.name != ".gitignore" or (change.before, change.after) != (None, b"*\n"):
        return False
    own = {each.path for each in original.changes if each.before is None}
    return any(path.is_file() and path not in own for path in change.path.parent.rglob("*"))


def plan_redo(workspace: Workspace, number: str | None = None) -> ChangeSet:
    history = History(workspace)
    undone = [entry for entry in history.entries() if entry.undone and number in (None, entry.id)]
    if not undone:
        raise UserError(tr("There is nothing to redo."))
    entry = max(undone, key=lambda entry: entry.undone_at or 0)
    original = history.change_set(entry.id)
    redo = ChangeSet(tr("Redo “{title}”", title=entry.title), workspace.root, original.changes, reverses=entry.id)
    return _merge_with_later_edits(workspace, spare_shared_wiring(workspace, redo, original))


def _merge_with_later_edits(workspace: Workspace, change_set: ChangeSet) -> ChangeSet:
    """Return the change set merged with later edits. Raises Conflict where they disagree."""
    conflict = Conflict(change_set, stale_changes(workspace, change_set))
    if any(clash.disputes for clash in conflict.clashes):
        raise conflict
    return conflict.merged()
