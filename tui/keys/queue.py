"""Giving each key to the screen that the keys before it led to.

Textual sends a key to whatever has the focus when the key arrives. In a burst, as from a fast typist or a slow
link, `w` would open the wrap-up while the letters after it still ran the home screen's commands.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual.app import App
from textual.events import Event
from textual.message_pump import MessagePump

# A widget that is removed never answers.
_PATIENCE_SECONDS = 2.0
_CHECK_SECONDS = 0.02


class KeyQueue:
    def __init__(self, app: App[Any], dispatch: Callable[[Event], Awaitable[None]]) -> None:
        self._app, self._dispatch = app, dispatch
        self._waiting: deque[Event] = deque()
        self._task: asyncio.Task[None] | None = None
        self.last_at = float("-inf")
        """When the latest key came, by `time.monotonic`."""

    @property
    def is_busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def add(self, event: Event) -> None:
        self.last_at = time.monotonic()
        self._waiting.append(event)
        if not self.is_busy:
            self._task = asyncio.create_task(self._dispatch_waiting_keys())

    async def _dispatch_waiting_keys(self) -> None:
        app = self._app
        while self._waiting and app.is_running and app.screen_stack:
            screen, focused = app.screen, app.focused
            app.call_later(self._dispatch, self._waiting.popleft())
            # The way that a key travels: to the focused widget, then up through its ancestors to the bindings.
            way = [app, *(focused or screen).ancestors_with_self]
            for node in way:
                await _wait_for_messages(node)
            if app.screen_stack and (app.screen is not screen or app.focused is not focused):
                for node in (app.screen, app, app.screen, app):
                    await _wait_for_messages(node)


async def _wait_for_messages(node: MessagePump) -> None:
    """Wait until the node has handled the messages that it has now."""
    reached = asyncio.Event()
    if not node.call_later(reached.set):
        return
    for _ in range(int(_PATIENCE_SECONDS / _CHECK_SECONDS)):
        with suppress(TimeoutError):
            async with asyncio.timeout(_CHECK_SECONDS):
                await reached.wait()
        if reached.is_set() or not node.is_attached:
            return
