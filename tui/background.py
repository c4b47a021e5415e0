"""Running slow work off the UI thread. The work touches no widget; its result comes back as a message."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast

from textual.dom import DOMNode
from textual.worker import get_current_worker

from lamina.core.errors import UserError, explain
from lamina.core.workspace.storage import store

if TYPE_CHECKING:
    from lamina.tui.app import LaminaApp

T = TypeVar("T")
ERROR_LOG = "last-error.txt"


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
            outcome = partial(failed or app.complain, _worded(app, error))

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


def _worded(app: "LaminaApp", error: Exception) -> UserError:
    if isinstance(error, UserError):
        return error
    if isinstance(error, OSError):
        return UserError(explain(error))
    log = app.workspace.homes.data / ERROR_LOG
    with suppress(OSError):
        store(log, "".join(traceback.format_exception(error)).encode("utf-8", "replace"))
    return UserError(f"Lamina hit a fault of its own ({type(error).__name__}).", hint=f"The details are in {log}.")
