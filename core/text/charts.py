"""Charts made of characters."""

from collections.abc import Sequence

from lamina.core.messages import tr

_HEIGHTS = "▁▂▃▄▅▆"  # taller ones would run into the row above


def sparkline(values: Sequence[float], width: int, top: float = 0) -> str:
    """Draw the latest values as a row of bars, scaled from zero so that a small change looks small."""
    shown, top = values[-width:], top or max(values[-width:], default=0) or 1
    return "".join(_HEIGHTS[round(value / top * (len(_HEIGHTS) - 1))] for value in shown)


def change(before: float, now: float) -> str:
    """Describe the change between two numbers: a percentage, "same" or "new"."""
    if not before:
        return tr("new") if now else ""
    return f"{now / before - 1:+.0%}".replace("-", "−") if abs(now / before - 1) >= 0.005 else tr("same")


def columns(values: Sequence[float], top: float, height: int) -> list[str]:
    """Draw a bar chart with a column for each value, as rows from the top down. A value above zero always shows."""
    eighths = [max(int(value > 0), round(value / (top or 1) * height * 8)) for value in values]
    return ["".join(" ▁▂▃▄▅▆▇█"[min(8, max(0, each - row * 8))] for each in eighths) for row in reversed(range(height))]
