"""Each layer's budget, as a meter."""

from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from lamina.core.layers.marks import exported_lines
from lamina.core.limits import INDEX_BYTES, INDEX_LINES
from lamina.core.text.decoding import size_of
from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.splice import lines_with_ends, split_lines
from lamina.core.text.words import count_words
from lamina.core.workspace.config import Budgets
from lamina.core.workspace.layer import Layer

_INDEXED_LAYERS = (Layer.PERSONAL, Layer.NOTES, Layer.LEARNINGS)


class Level(IntEnum):
    """How close a file is to its budget."""

    FINE = 0
    NOTE = 1
    WARN = 2
    OVER = 3


class Meter(NamedTuple):
    """How much of a budget is used, and the shares from which that deserves a note or a warning."""

    used: int
    limit: int
    unit: str
    warn_from: float = 0.9
    note_from: float = 1.0
    stops: bool = False
    """An addition that would go over is refused."""

    @property
    def share(self) -> float:
        return self.used / self.limit

    @property
    def level(self) -> Level:
        if self.used > self.limit:
            return Level.OVER
        return Level.WARN if self.share > self.warn_from else Level.NOTE if self.share > self.note_from else Level.FINE


def meter_for(layer: Layer | None, path: Path, text: str, budgets: Budgets) -> Meter | None:
    """Measure a file's text against its budget, or return None if it has none."""
    name = path.name.lower()
    if layer is Layer.STATUS:
        return Meter(count_words(text), budgets.status_words, "words")
    if layer is Layer.FACTS:
        return Meter(size_of(text), budgets.facts_bytes, "bytes")
    if layer is Layer.SKILL and name == "skill.md":
        return Meter(len(split_lines(text)), budgets.skill_lines, "lines", note_from=0.5, stops=True)
    if layer is Layer.RULES:
        return Meter(len(counted_lines(layer, text)), budgets.rules_lines, "lines", warn_from=0.75, stops=True)
    if layer in _INDEXED_LAYERS and name == "memory.md":
        lines = [line for _, line in counted_lines(layer, text)]
        meters = Meter(len(lines), INDEX_LINES, "lines"), Meter(sum(map(size_of, lines)), INDEX_BYTES, "bytes")
        return max(meters, key=lambda meter: meter.share)
    return None


def counted_lines(layer: Layer, text: str) -> list[tuple[int, str]]:
    """Return (number, line with its ending) for the lines that count towards a budget."""
    lines = list(enumerate(lines_with_ends(text), 1))
    if layer is Layer.RULES and "lamina:agents" in text:  # a copy of rules that have their own budget
        exported = exported_lines(Markdown(text))
        return [each for each in lines if each[0] - 1 not in exported]
    if layer in _INDEXED_LAYERS:  # Claude Code strips these before it counts
        page = Markdown(text)
        return [each for each in lines[page.body_start :] if page.kinds[each[0] - 1] is not Kind.COMMENT]
    return lines


def first_line_over(layer: Layer, text: str, meter: Meter) -> int:
    """Return the number of the first line that does not fit whole in the budget."""
    limits = {meter.unit: meter.limit} | (
        {"lines": INDEX_LINES, "bytes": INDEX_BYTES} if layer in _INDEXED_LAYERS else {}
    )
    used = dict.fromkeys(limits, 0)
    for number, line in counted_lines(layer, text):
        for unit, limit in limits.items():
            used[unit] += 1 if unit == "lines" else count_words(line) if unit == "words" else size_of(line)
            if used[unit] > limit:
                return number
    return 1


def exercise_meter(tokens: int, budgets: Budgets) -> Meter:
    return Meter(tokens, max(1, budgets.window_tokens * budgets.exercise_percent // 100), "tokens")


def window_share(tokens: int, budgets: Budgets) -> str:
    """Format a token count as a percentage of the context window."""
    percent = 100 * tokens / budgets.window_tokens
    return "<1%" if percent < 0.95 else f"{percent:.0f}%"
