"""Running slow work off the UI thread. The work touches no widget; its result comes back as a message."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast

from textual.dom import DOMNode
from textual.worker import get_current_worker

from lamina.core.errors import UserError
from lamina.core.workspace.faults import worded

if TYPE_CHECKING:
    from lamina.tui.app import LaminaApp

T = TypeVar("T")


class Abandoned(Exception):
    """Ends background work whose result nobody is waiting for any more."""


def app_of(node: DOMNode) -> "LaminaApp":
    return cast("LaminaApp", node.app)


def in_background(
    node: DOMNode,
    work: Callable[[], T],
    done: Callable[[T], object] | None = None,
    failed: Callable[[UserError], object] | None = None,
    *,
    replacing: str | None = None,
) -> None:
    """With `replacing`, earlier work of that name on this node is dropped, result and all."""
    app = app_of(node)

    def run() -> None:
        worker = get_current_worker()
        if worker.is_cancelled:
            return
        outcome: Callable[[], object] | None
        try:
            result = work()
            outcome = partial(done, result) if done else None
        except Abandoned:
            return
        except Exception as error:
            outcome = partial(failed or app.complain, worded(app.workspace.homes, error))

        def deliver() -> None:
            if outcome and not worker.is_cancelled and latest.get(replacing, ticket) is ticket:
                outcome()

        node.call_later(deliver)

    ticket = object()
    latest: dict[str | None, object] = node.__dict__.setdefault("_latest_work", {})
    if replacing:
        latest[replacing] = ticket
    group = replacing or "default"
    node.run_worker(
        run, name=group, group=group, description=group, exclusive=bool(replacing), thread=True, exit_on_error=False
    )
