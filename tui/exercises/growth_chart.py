"""Each exercise's size beside the skill's, as pairs of columns."""

from collections.abc import Sequence

from rich.text import Text

from lamina.core.layers.exercise import Shelved
from lamina.core.messages import tr
from lamina.core.text.charts import columns
from lamina.core.text.tokens import compact
from lamina.tui.widgets import paint
from lamina.tui.widgets.line import Line

_AXIS = 6
_WIDEST = 3
_SHORT_SCREEN = 30


class GrowthChart(Line):
    def __init__(self) -> None:
        super().__init__()
        self._exercises: Sequence[Shelved] = ()
        self._selected: Shelved | None = None

    def draw(self, exercises: Sequence[Shelved], selected: Shelved | None) -> None:
        """Set the exercises to chart, and the one to mark."""
        is_new = bool(exercises) != bool(self._exercises)
        self._exercises, self._selected = exercises, selected
        self.refresh(layout=is_new)

    def lines(self, width: int) -> list[Text]:
        if not self._exercises:
            return []
        room = max(2, width - _AXIS)
        cell = max(1, min(_WIDEST, (room // len(self._exercises) - 1) // 2))
        gap = " " if room // len(self._exercises) > 2 else ""
        fitting = room // (2 * cell + len(gap))
        at = self._exercises.index(self._selected) if self._selected in self._exercises else len(self._exercises)
        first = max(0, min(at, len(self._exercises) - fitting))
        shown = self._exercises[first : first + fitting]
        top = max(max(each.tokens, each.skill_tokens) for each in shown)
        height = 3 if self.screen.size.height < _SHORT_SCREEN else 7
        series = (columns([getattr(each, size) for each in shown], top, height) for size in ("tokens", "skill_tokens"))
        lines = []
        for row, (rag, skill) in enumerate(zip(*series, strict=True)):
            pairs = (
                paint.text((a * cell, "primary"), (b * cell, "warning"), gap) for a, b in zip(rag, skill, strict=True)
            )
            lines.append(paint.text((f"{compact(top) if row == 0 else '':>{_AXIS - 2}} │", "muted"), *pairs))
        marks = "".join(("▲" if each == self._selected else "─").center(2 * cell + len(gap), "─") for each in shown)
        left, right = tr("Tokens, oldest first. Left"), tr("right")
        legend = paint.text(
            (f"{left} ", "muted"), ("█ RAG", "primary"), (f", {right} ", "muted"), ("█ skill", "warning")
        )
        return [paint.clipped(legend, width), *lines, paint.muted(f"{0:>{_AXIS - 2}} └{marks}")]
