"""The line under the home screen's panes, which offers the most pressing step that the user has not opened yet."""

from pathlib import Path
from typing import TYPE_CHECKING

from textual.timer import Timer

from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.tui.background import in_background
from lamina.tui.keys import HOME
from lamina.tui.services import services_of
from lamina.tui.widgets import paint
from lamina.tui.widgets.line import Line

if TYPE_CHECKING:
    from lamina.tui.home.next_step import NextStep

_LOOK_AGAIN_SECONDS = 3
_STAY_UNTIL_TAKEN = ("set_up", "load", "wrap_up")


class NextStepLine(Line):
    def __init__(self) -> None:
        super().__init__(id="next-step")
        self._offered: NextStep | None = None
        self._looking_again: Timer | None = None
        self._looked_into: set[tuple[Path, NextStep]] = set()

    def load(self, memory: Memory) -> None:
        """Find the next step in the background, and show it."""
        services = services_of(self)

        def read_steps() -> "list[NextStep]":
            from lamina.tui.home.live_session import live_session
            from lamina.tui.home.next_step import next_steps

            return next_steps(memory, services.library, is_in_session=live_session(services.library) is not None)

        def show_first_unseen(steps: "list[NextStep]") -> None:
            step = self._offered = next((each for each in steps if (memory.root, each) not in self._looked_into), None)
            self.show(step and paint.text((tr("Next: "), "accent"), (HOME.key(step.action), "key"), f" {step.effect}"))
            if self._looking_again:
                self._looking_again.stop()
            if step and step.is_taken_outside:
                self._looking_again = self.set_timer(_LOOK_AGAIN_SECONDS, lambda: self.load(services.memory or memory))

        in_background(self, read_steps, show_first_unseen, replacing="next step")

    def mark_seen(self, action: str) -> None:
        """Note that the user has run this command of the home screen, so that it is not offered again."""
        if self._offered and self._offered.action == action and action not in _STAY_UNTIL_TAKEN:
            self._looked_into.add((services_of(self).workspace.root, self._offered))
