"""The row of steps: where the wrap-up is, and which steps it passes over."""

from collections.abc import Sequence

from lamina.core.messages import tr
from lamina.tui.widgets.line import Tabs


class StepRow(Tabs):
    def __init__(self, steps: Sequence[str]) -> None:
        super().__init__()
        self._steps, self.at = steps, steps[0]
        self.skipped: set[str] = set()
        self._idle = set(steps[1:-1])
        self.shown = list(steps)

    def neighbour(self, by: int) -> str:
        """Return the next or previous step that has something to decide."""
        ahead = self._steps[self._steps.index(self.at) :: by][1:]
        return next(step for step in ahead if step not in self._idle)

    def takes(self, step: str) -> bool:
        """True if the wrap-up has this step and it was not skipped."""
        return step in self._steps and step not in self.skipped

    def set_idle(self, step: str, is_idle: bool) -> None:
        """Mark whether a step has nothing to decide, and so does not appear."""
        self._idle = self._idle | {step} if is_idle else self._idle - {step}
        self.move_to(self.at)

    def move_to(self, step: str) -> None:
        self.at = step
        self.shown = [name for name in self._steps if name == step or name not in self._idle]
        done, passed_over = self.shown[: self.shown.index(step)], self.skipped - {step}
        labels = [
            f"{'–' if name in passed_over else '✓' if name in done else number} {tr(name)}"
            for number, name in enumerate(self.shown, 1)
        ]
        self.set(labels, len(done))
