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
    """Run `work` in a thread, then call `done` with its result, or `failed`, on the UI thread.

    With `replacing`, earlier work of that name on this node is dropped, and this work pauses while keys are pressed.
    """
    app: _AppServices = cast(Any, node.app).services

    def run_in_thread() -> None:
        """Do the work in the worker's thread, and pass its outcome to the UI thread."""
        worker = get_current_worker()
        if worker.is_cancelled:
            return
        outcome: Callable[[], object] | None
        try:
            with paced_by(_pacer_for(app.keys) if replacing else None):
                result = work()
            outcome = partial(done, result) if done else None
        except Abandoned:
            return
        except Exception as error:
            outcome = partial(failed or app.show_error, to_user_error(app.workspace.homes, error))

        def deliver_if_still_wanted() -> None:
            if outcome and not worker.is_cancelled and latest.get(replacing, ticket) is ticket:
                outcome()

        node.call_later(deliver_if_still_wanted)

    ticket = object()
    latest: dict[str | None, object] = node.__dict__.setdefault("_latest_work", {})
    if replacing:
        latest[replacing] = ticket
    group = replacing or "default"
    node.run_worker(
        run_in_thread,
        name=group,
        group=group,
        description=group,
        exclusive=bool(replacing),
        thread=True,
        exit_on_error=False,
    )


def _pacer_for(keys: KeyQueue) -> Callable[[], None]:
    """Return a callback that pauses the work just after a key press, and ends it once it is cancelled."""
    worker, started = get_current_worker(), monotonic()

    def pause_or_abandon() -> None:
        while keys.last_at > started and not worker.is_cancelled:
            now = monotonic()
            if now < started + _BRIEF_SECONDS or (rest := keys.last_at + _AFTER_A_KEY_SECONDS - now) <= 0:
                break
            sleep(rest)
        if worker.is_cancelled:
            raise Abandoned

    return pause_or_abandon
