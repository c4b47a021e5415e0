import asyncio
from contextlib import asynccontextmanager
from functools import wraps
from unittest.mock import patch

from textual import events

from lamina.tui.app import LaminaApp

WIDE, NARROW = (140, 40), (80, 24)
# A new watch reads everything once after a second, which would hide an event that it missed.
PAST_CATCHING_UP = 2


def in_the_app(test):
    """Run an async test on an event loop of its own."""

    @wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


class Person:
    """Presses keys, waits for the app to go idle after each, and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def settle(self):
        """Wait until no key, worker, message or drawing is left. Textual's own wait goes by processor use, and ends early under load."""
        quiet = 0
        while quiet < 2 and self.app._exception is None:
            await self.pilot.pause(0.01 if self._is_working else 0)
            quiet = 0 if self._is_working or self._is_drawing else quiet + 1

    @property
    def _is_working(self):
        app = self.app
        if app.services.memory is None or app.services.keys.is_busy or app._resize_event is not None:
            return True
        return any(not worker.is_finished for worker in app.workers)

    @property
    def _is_drawing(self):
        app, screen = self.app, self.app.screen
        if screen._callbacks or screen._dirty_widgets or app.animator._animations or app.message_queue_size:
            return True
        return any(
            each.message_queue_size or each._next_callbacks or each._layout_required or each._repaint_required
            for each in screen.walk_children(with_self=True)
        )

    async def press(self, *keys):
        for key in keys:
            with patch("textual.app.wait_for_idle", asyncio.sleep):  # `settle` waits, and is exact
                await self.pilot.press(key)
            await self.settle()

    async def type(self, text):
        """All at once, as a fast typist does."""
        for character in text:
            self.app.post_message(events.Key({" ": "space", "\n": "enter"}.get(character, character), character))
        await self.settle()

    async def until(self, condition):
        async with asyncio.timeout(20):
            while not condition():
                await asyncio.sleep(0.05)

    async def sees(self, text):
        """For what arrives by itself, such as a change to a file."""
        await self.until(lambda: text in self.screen)

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def at(self):
        return type(self.app.screen).__name__

    @property
    def told(self):
        return " ".join(notification.message for notification in self.app._notifications)


@asynccontextmanager
async def opened(project, size=WIDE):
    async with LaminaApp(project.workspace).run_test(size=size, notifications=True) as pilot:
        person = Person(pilot)
        await person.settle()
        yield person
