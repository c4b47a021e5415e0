"""The doctor's overview: what each layer costs, as bars with their trend."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from rich.console import Console
from rich.text import Text

from lamina.core.doctor.api import Charge, Sample, by_kind
from lamina.core.messages import tr
from lamina.core.text.charts import change, sparkline
from lamina.core.text.display import one_line
from lamina.core.text.tokens import compact
from lamina.tui.widgets import paint

_TREND_DAYS = 30
_LABELS = 19
_LARGEST = 8


@dataclass(frozen=True)
class ChartLine:
    """A line of the cost chart: fixed text, or a function that draws it for a width."""

    content: Text | Callable[[int], Text]
    selectable: bool = False

    def lines(self, width: int, console: Console) -> list[Text]:
        if isinstance(self.content, Text):
            return paint.wrapped(self.content, width, console)
        return [paint.clipped(self.content(width), width)]


def what_claude_pays(charges: Sequence[Charge], width: int) -> Text:
    """Return the doctor's first line: the tokens at every start, and as many of their kinds as fit."""
    if not charges:
        return paint.muted(tr("Claude loads nothing at the start."))
    tokens_paid = f"{sum(each.tokens for each in charges):,} tokens", "bold"
    line = paint.filled(tr("Claude pays {tokens} at every start"), tokens=tokens_paid)
    for position, (kind, tokens) in enumerate(by_kind(charges)):
        part = paint.muted(f"{' · ' if position else '  '}{tr(kind)} {compact(tokens)}")
        if line.cell_len + part.cell_len > width:
            break
        line.append_text(part)
    return line


def cost_lines(charges: Sequence[Charge], samples: Sequence[Sample], window: int) -> list[ChartLine]:
    """Return the charts: what is paid at every start, each layer's tokens, and the journal against the status."""
    samples = samples[-_TREND_DAYS:]
    first, now = samples[0], samples[-1]
    since = tr("  trend since {day}", day=first.day) if samples[1:] else tr("  the trend starts today")
    lines = [
        *_charge_lines(charges, window),
        ChartLine(paint.text((tr("Tokens by layer"), "subheading"), (since, "muted"))),
    ]
    largest = max(now.tokens.values(), default=1)
    for layer, cost in sorted(now.tokens.items(), key=lambda each: -each[1]):
        costs = [each.tokens.get(layer, 0) for each in samples]
        lines.append(ChartLine(partial(_bar_with_trend, tr(layer), compact(cost), cost / largest, costs)))
    lines.append(
        ChartLine(partial(_bar_with_trend, tr("in all"), compact(now.total), None, [each.total for each in samples]))
    )
    about = tr("What Claude Code loads by itself, and the whole context before any cut.")
    lines += [ChartLine(paint.muted(about)), ChartLine(Text())]
    lines.append(ChartLine(paint.text((tr("Words in the journal, for each word in the status"), "subheading"))))
    if now.ratio is None:
        return [*lines, ChartLine(paint.muted(tr("There is no status yet.")))]
    most = max(now.journal_words, now.status_words)
    journal, status = [each.journal_words for each in samples], [each.status_words for each in samples]
    return [
        *lines,
        ChartLine(
            partial(_bar_with_trend, tr("journal"), compact(now.journal_words), now.journal_words / most, journal)
        ),
        ChartLine(partial(_bar_with_trend, tr("status"), compact(now.status_words), now.status_words / most, status)),
        ChartLine(
            partial(_bar_with_trend, tr("ratio"), f"{now.ratio:.1f}", None, [each.ratio or 0 for each in samples])
        ),
        ChartLine(paint.muted(tr("It should rise: the journal grows, and the status stays short."))),
    ]


def _charge_lines(charges: Sequence[Charge], window: int) -> list[ChartLine]:
    if not charges:
        return []
    share = tr("  {sum:.1%} of the window", sum=sum(each.tokens for each in charges) / window)
    lines = [paint.text((tr("Tokens at the start of a session"), "subheading"), (share, "muted"))]
    for each in charges[:_LARGEST]:
        bar, name = paint.bar(each.tokens / charges[0].tokens, "primary", 10), one_line(each.name or tr(each.kind))
        lines.append(paint.text(f"{compact(each.tokens):>6}  ", bar, f"  {'@' * (each.kind == 'imports')}{name}"))
    if rest := charges[_LARGEST:]:
        lines.append(
            paint.muted(
                tr("{sum:>6}  in {number} more", sum=compact(sum(each.tokens for each in rest)), number=len(rest))
            )
        )
    return [*(ChartLine(partial(paint.clipped, line)) for line in lines), ChartLine(Text())]


def _bar_with_trend(label: str, figure: str, share: float | None, past: Sequence[float], width: int) -> Text:
    trend = min(len(past), (width - _LABELS) // 3) if past[1:] else 0
    cells = max(4, min(50, width - _LABELS - trend - 11))
    return paint.text(
        (f"{label:<11}{figure:>6}  ", "bold" if share is None else ""),
        " " * cells if share is None else paint.bar(share, "primary", cells),
        (f"  {sparkline(past, trend)}" if trend else "", "secondary"),
        (f" {change(past[0], past[-1]):>8}" if trend else "", "muted"),
    )
