"""The undo and redo keys."""

from lamina.core.changes.apply import apply
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.conflict import Conflict
from lamina.core.changes.history import History
from lamina.core.changes.undo import plan_redo, plan_undo
from lamina.core.errors import UserError
from lamina.tui.background import in_background
from lamina.tui.services import Services


def undo(services: Services) -> None:
    """Undo the last change: at once if its diff was just seen, and otherwise after a preview."""
    seen, services.just_applied = services.just_applied, None

    def undo_if_just_seen() -> ChangeSet | None:
        change_set = plan_undo(services.workspace)
        if seen is None or change_set.reverses != seen:
            return None
        original = History(services.workspace).change_set(seen)
        if change_set.changes != tuple(change.reversed() for change in original.changes):
            return None
        apply(services.workspace, change_set)
        return change_set

    def preview_undo() -> None:
        services.propose(lambda memory: plan_undo(memory.workspace))

    def preview_or_warn(error: UserError) -> None:
        preview_undo() if isinstance(error, Conflict) else services.tell(str(error), "warning")

    in_background(
        services.app,
        undo_if_just_seen,
        lambda done: services.applied(done, None) if done else preview_undo(),
        preview_or_warn,
    )


def redo(services: Services) -> None:
    def preview_redo(_: object) -> None:
        services.propose(lambda memory: plan_redo(memory.workspace))

    def preview_or_warn(error: UserError) -> None:
        preview_redo(None) if isinstance(error, Conflict) else services.tell(str(error), "warning")

    in_background(services.app, lambda: plan_redo(services.workspace), preview_redo, preview_or_warn)
