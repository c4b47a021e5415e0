"""Charts made of characters."""

from collections.abc import Sequence

_HEIGHTS = "▁▂▃▄▅▆"  # taller ones would run into the row above


def sparkline(values: Sequence[float], width: int) -> str:
    """The latest values, scaled from zero so that a small change looks small."""
    shown, top = values[-width:], max(values[-width:], default=0) or 1
    return "".join(_HEIGHTS[round(value / top * (len(_HEIGHTS) - 1))] for value in shown)


def change(before: float, now: float) -> str:
    if not before:
        return "new" if now else ""
    return f"{now / before - 1:+.0%}".replace("-", "−") if abs(now / before - 1) >= 0.005 else "same"
