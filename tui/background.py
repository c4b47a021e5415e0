"""Running slow work off the UI thread. The work touches no widget; its result comes back as a message."""

from collections.abc import Callable
from functools import partial
from time import monotonic, sleep
from typing import Any, Protocol, TypeVar, cast

from textual.dom import DOMNode
from textual.worker import get_current_worker

from lamina.core.errors import UserError
from lamina.core.pace import paced_by
from lamina.core.workspace.error_messages import to_user_error
from lamina.core.workspace.workspace import Workspace
from lamina.tui.keys.queue import KeyQueue

T = TypeVar("T")

# Work that is over this soon is not worth pausing. A longer one rests until the key's own work has been painted.
_BRIEF_SECONDS, _AFTER_A_KEY_SECONDS = 0.1, 0.2


class Abandoned(Exception):
    """Ends background work whose result nobody is waiting for any more."""


class _AppServices(Protocol):
    """The part of the app's services that background work needs."""

    workspace: Workspace
    keys: KeyQueue

    def show_error(self, error: UserError) -> None: ...


def in_background(
    node: DOMNode,
    work: Callable[[], T],
    done: Callable[[T], object] | None = None,
    failed: Callable[[UserError], object] | None = None,
    *,
    replacing: str | None = None,
) -> None:
    """With `replacing`, earlier work of that name on this node is dropped, result and all.

    Such work also gives way to the keys that are pressed after it has started.
    """
    app: _AppServices = cast(Any, node.app).services

    def run() -> None:
        worker = get_current_worker()
        if worker.is_cancelled:
            return
        outcome: Callable[[], object] | None
        try:
            with paced_by(_giving_way(app.keys) if replacing else None):
                result = work()
            outcome = partial(done, result) if done else None
        except Abandoned:
            return
        except Exception as error:
            outcome = partial(failed or app.show_error, to_user_error(app.workspace.homes, error))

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


def _giving_way(keys: KeyQueue) -> Callable[[], None]:
    worker, started = get_current_worker(), monotonic()

    def give_way() -> None:
        while keys.last_at > started and not worker.is_cancelled:
            now = monotonic()
            if now < started + _BRIEF_SECONDS or (rest := keys.last_at + _AFTER_A_KEY_SECONDS - now) <= 0:
                break
            sleep(rest)
        if worker.is_cancelled:
            raise Abandoned

    return give_way
