"""The first reading of the memory, which starts before the app does, and what follows it once."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from lamina.core.changes.pending import is_pending
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.workspace.workspace import Workspace
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.home.content import Glance, Overview, first_reading, overview
from lamina.tui.keys import HOME

if TYPE_CHECKING:
    from lamina.core.projects.first_look import FirstLook

_WAIT_FOR_FIRST_READING = 0.25


class StartUp:
    def __init__(self, home: Base[None], workspace: Workspace, show: Callable[[Overview | Glance], None]) -> None:
        """Start reading now, beside Textual's own start-up, so that the first frame is usually a full one."""
        self._home, self._show = home, show
        pool = ThreadPoolExecutor(1)
        self._reading = pool.submit(_recover_and_read, workspace)
        pool.shutdown(wait=False)

    async def show_first_frame(self) -> None:
        """Show the first reading, or a placeholder if that is slow."""
        try:
            first = await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(self._reading)), _WAIT_FOR_FIRST_READING)
        except Exception:  # it is slow, or has failed, which the background work reports
            self._show(Glance(None))
            in_background(self._home, self._reading.result, self._show_first_reading)
        else:
            self._show_first_reading(first)

    def _show_first_reading(self, first: tuple[Overview | Glance, str | None]) -> None:
        (reading, recovered), home, services = first, self._home, self._home.services
        if isinstance(reading, Glance):
            self._show(reading)
            home.call_after_refresh(
                in_background, home, lambda: overview(services.current_memory(), None), self._finish
            )
        else:
            self._finish(reading)
        if recovered:
            services.tell(recovered, "warning")

    def _finish(self, reading: Overview) -> None:
        """Show the first full reading, start the background work, and ask any set-up question."""
        home, services, memory = self._home, self._home.services, reading.memory
        if memory.root != services.workspace.root:  # the user has switched meanwhile
            return
        self._show(reading)
        services.set_memory(memory)
        home.call_after_refresh(services.sessions_changed)
        home.call_after_refresh(in_background, home, lambda: _run_queued_hook_work(memory.workspace))
        if memory.workspace.place.needs_a_pick:
            home.call_after_refresh(home.run_action, "dialog('pick_worktree')")
        elif memory.is_empty:
            home.call_after_refresh(home.run_action, "dialog('set_up')")
        else:
            home.call_after_refresh(in_background, home, lambda: _first_look(memory), self._say_what_was_found)

    def _say_what_was_found(self, look: "FirstLook | None") -> None:
        """On a project's first opening, show the screen if the status is in doubt, and otherwise one line."""
        services = self._home.services
        if look and look.is_in_doubt and self._home.is_current:
            services.push_screen(services.screens.named("found"))
        elif look:
            services.toast(
                tr("Found {summary}. {key} shows why.", summary=look.summary, key=HOME.key("found")), "information"
            )


def _recover_and_read(workspace: Workspace) -> tuple[Overview | Glance, str | None]:
    """Recover from any interrupted change, then read the memory for the first frame."""
    recovered = None
    if is_pending(workspace):
        from lamina.core.changes.apply import recover

        recovered = recover(workspace)
    return first_reading(workspace), recovered


def _run_queued_hook_work(workspace: Workspace) -> None:
    from lamina.core.connect.queued_work import catch_up

    catch_up(workspace)


def _first_look(memory: Memory) -> "FirstLook | None":
    from lamina.core.projects.first_look import first_look

    return first_look(memory)
