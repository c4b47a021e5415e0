"""The line of keys at the bottom of a screen."""

from collections.abc import Callable

from rich.text import Text
from textual import events

from lamina.tui.keys import Command, key_name
from lamina.tui.services import services_of
from lamina.tui.widgets import paint
from lamina.tui.widgets.line import Line

# The way out and the way to the other keys are the last to give way.
_ESSENTIAL = ("back", "app.help")


class KeyBar(Line):
    DEFAULT_CSS = "KeyBar { height: 1; }"

    def __init__(self, commands: Callable[[], list[Command]]) -> None:
        super().__init__(self._draw_keys_and_progress)
        self._commands = commands
        self._spans: list[tuple[int, Command]] = []

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        clicked = [command for end, command in self._spans if offset and offset.x <= end]
        if clicked:
            self.app.simulate_key(clicked[0].key_beside(self.screen.focused))

    def _draw_keys_and_progress(self, width: int) -> Text:
        work = services_of(self).work_in_progress
        if work is None:
            return self._keys_that_fit(width)
        label, share = work
        status = paint.text((f"{label} ", "muted"), paint.bar(share, "primary"), (f" {share:.0%}", "muted"))
        return paint.spread(self._keys_that_fit(width - status.cell_len - 2), status, width)

    def _keys_that_fit(self, width: int) -> Text:
        shown = self._commands()
        keys = {command.id: key_name(command.key_beside(self.screen.focused)) for command in shown}

        def width_needed(gap: int) -> int:
            return sum(len(keys[command.id]) + 1 + len(command.label) + gap for command in shown) - gap

        if width_needed(2) > width:
            shown = [command._replace(title=command.short or command.title) for command in shown]
        while width_needed(2) > width and (optional := [each for each in shown if each.action not in _ESSENTIAL]):
            shown.remove(optional[-1])
        row, self._spans, gap = Text(), [], " " * (3 if width_needed(3) <= width else 2)
        for command in shown:
            row.append_text(paint.text(gap if row else "", (keys[command.id], "key"), f" {command.label}"))
            self._spans.append((row.cell_len, command))
        return row
