"""Applying a change set whole or not at all, one writer at a time."""

from collections.abc import Callable

from lamina.core.changes import news
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.conflict import Conflict, stale_changes
from lamina.core.changes.lock import locked
from lamina.core.changes.pending import has_unfinished_write
from lamina.core.changes.pruning import prune_if_due
from lamina.core.changes.transaction import Transaction
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace.allowed_files import note_written
from lamina.core.workspace.past_tags import note_tags
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES, Workspace


def apply(workspace: Workspace, change_set: ChangeSet) -> str | None:
    """Write the change set and return its ID in the history, or None if it changes nothing."""
    if change_set.root != workspace.root:
        raise UserError(
            tr("This change was planned for {root}, not for {root2}.", root=change_set.root, root2=workspace.root)
        )
    if not change_set.changes and change_set.reverses is None:
        return None
    with locked(workspace):
        finish_interrupted_write(workspace)
        if stale := stale_changes(workspace, change_set):
            raise Conflict(change_set, stale)
        texts = [change for change in change_set.changes if change.path.suffix.lower() in MARKDOWN_SUFFIXES]
        # Before the write, so that a kill cannot take a file and its tag together.
        note_tags(workspace, {change.path: change.sensitivity for change in texts if change.after is None})
        transaction = Transaction.of(workspace, change_set)
        note_written(workspace, {change.path: True for change in change_set.changes if change.after is not None})
        transaction.carry_out()
        note_written(workspace, {change.path: False for change in change_set.changes if change.after is None})
        note_tags(workspace, {change.path: change.sensitivity for change in texts if change.after is not None})
        prune_if_due(workspace, transaction.number, change_set)
        return transaction.number


def plan_and_apply(workspace: Workspace, plan: Callable[[], ChangeSet]) -> tuple[ChangeSet, str | None]:
    """Plan and apply a change set under one lock, so that writers running at once all succeed."""
    with locked(workspace):
        finish_interrupted_write(workspace)
        change_set = plan()
        return change_set, apply(workspace, change_set)


def finish_interrupted_write(workspace: Workspace) -> None:
    """Finish or roll back a write that was killed. The news of it is kept for `recover`."""
    if has_unfinished_write(workspace):
        from lamina.core.changes.recovery import recover_abandoned_write

        with locked(workspace):  # a writer that is alive still holds it
            recover_abandoned_write(workspace)


def recover(workspace: Workspace) -> str | None:
    """Finish or roll back a killed write, and return the unread news of interruptions. The caller must show it."""
    try:
        finish_interrupted_write(workspace)
    except UserError as error:  # looking must still work
        return " ".join([*news.take(workspace), str(error)])
    return " ".join(news.take(workspace)) or None
