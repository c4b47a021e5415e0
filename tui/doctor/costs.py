"""The doctor's overview: what each layer costs, as bars with their trend."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from rich.console import Console
from rich.text import Text

from lamina.core.doctor.api import Sample
from lamina.core.text.charts import change, sparkline
from lamina.core.text.tokens import compact
from lamina.tui.widgets import paint

_TREND_DAYS = 30
_LABELS = 19


@dataclass(frozen=True)
class ChartLine:
    """A line of the cost chart: fixed text, or a function that draws it for a width."""

    content: Text | Callable[[int], Text]
    selectable: bool = False

    def lines(self, width: int, console: Console) -> list[Text]:
        if isinstance(self.content, Text):
            return paint.wrapped(self.content, width, console)
        return [paint.clipped(self.content(width), width)]


def cost_lines(samples: Sequence[Sample], window: int) -> list[ChartLine]:
    """Return the chart of each layer's tokens, and of the journal's size against the status."""
    samples = samples[-_TREND_DAYS:]
    first, now = samples[0], samples[-1]
    since = f"  trend since {first.day}" if samples[1:] else "  the trend starts today"
    lines = [ChartLine(paint.text(("Tokens at the start of a session", "subheading"), (since, "muted")))]
    largest = max(now.tokens.values(), default=1)
    for layer, cost in sorted(now.tokens.items(), key=lambda each: -each[1]):
        costs = [each.tokens.get(layer, 0) for each in samples]
        lines.append(ChartLine(partial(_bar_with_trend, layer, compact(cost), cost / largest, costs)))
    lines.append(
        ChartLine(partial(_bar_with_trend, "in all", compact(now.total), None, [each.total for each in samples]))
    )
    about = f"{now.total / window:.1%} of the window: what Claude Code loads by itself, and the uncut context."
    lines += [ChartLine(paint.muted(about)), ChartLine(Text())]
    lines.append(ChartLine(paint.text(("Words in the journal, for each word in the status", "subheading"))))
    if now.ratio is None:
        return [*lines, ChartLine(paint.muted("There is no status yet."))]
    most = max(now.journal_words, now.status_words)
    journal, status = [each.journal_words for each in samples], [each.status_words for each in samples]
    return [
        *lines,
        ChartLine(partial(_bar_with_trend, "journal", compact(now.journal_words), now.journal_words / most, journal)),
        ChartLine(partial(_bar_with_trend, "status", compact(now.status_words), now.status_words / most, status)),
        ChartLine(partial(_bar_with_trend, "ratio", f"{now.ratio:.1f}", None, [each.ratio or 0 for each in samples])),
        ChartLine(paint.muted("It should rise: the journal grows, and the status stays short.")),
    ]


def _bar_with_trend(label: str, figure: str, share: float | None, past: Sequence[float], width: int) -> Text:
    trend = min(len(past), (width - _LABELS) // 3) if past[1:] else 0
    cells = max(4, min(50, width - _LABELS - trend - 11))
    return paint.text(
        (f"{label:<11}{figure:>6}  ", "bold" if share is None else ""),
        " " * cells if share is None else paint.bar(share, "primary", cells),
        (f"  {sparkline(past, trend)}" if trend else "", "secondary"),
        (f" {change(past[0], past[-1]):>8}" if trend else "", "muted"),
    )
