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
    """The change that was just applied goes at once, since its diff was just seen. Any other is shown first."""
    seen, services.just_applied = services.just_applied, None

    def attempt() -> ChangeSet | None:
        change_set = plan_undo(services.workspace)
        if seen is None or change_set.reverses != seen:
            return None
        original = History(services.workspace).change_set(seen)
        if change_set.changes != tuple(change.reversed() for change in original.changes):
            return None
        apply(services.workspace, change_set)
        return change_set

    def show() -> None:
        services.propose(lambda memory: plan_undo(memory.workspace))

    def failed(error: UserError) -> None:
        show() if isinstance(error, Conflict) else services.tell(str(error), "warning")

    in_background(services.app, attempt, lambda done: services.applied(done, None) if done else show(), failed)


def redo(services: Services) -> None:
    def show(_: object) -> None:
        services.propose(lambda memory: plan_redo(memory.workspace))

    def failed(error: UserError) -> None:
        show(None) if isinstance(error, Conflict) else services.tell(str(error), "warning")

    in_background(services.app, lambda: plan_redo(services.workspace), show, failed)
