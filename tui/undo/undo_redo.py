"""The undo and redo keys."""

from typing import TYPE_CHECKING

from lamina.core.changes.apply import apply
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.conflict import Conflict
from lamina.core.changes.history import History
from lamina.core.changes.undo import plan_redo, plan_undo
from lamina.core.errors import UserError
from lamina.tui.background import in_background

if TYPE_CHECKING:
    from lamina.tui.app import LaminaApp


def undo(app: "LaminaApp") -> None:
    """The change that was just applied goes at once, since its diff was just seen. Any other is shown first."""
    seen, app.just_applied = app.just_applied, None

    def attempt() -> ChangeSet | None:
        change_set = plan_undo(app.workspace)
        if seen is None or change_set.reverses != seen:
            return None
        original = History(app.workspace).change_set(seen)
        if change_set.changes != tuple(change.reversed() for change in original.changes):
            return None
        apply(app.workspace, change_set)
        return change_set

    def show() -> None:
        app.propose(lambda memory: plan_undo(memory.workspace))

    def failed(error: UserError) -> None:
        show() if isinstance(error, Conflict) else app.tell(str(error), "warning")

    in_background(app, attempt, lambda done: app.applied(done, None) if done else show(), failed)


def redo(app: "LaminaApp") -> None:
    def show(_: object) -> None:
        app.propose(lambda memory: plan_redo(memory.workspace))

    def failed(error: UserError) -> None:
        show(None) if isinstance(error, Conflict) else app.tell(str(error), "warning")

    in_background(app, lambda: plan_redo(app.workspace), show, failed)
