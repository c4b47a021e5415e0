"""Each layer's budget, as a meter."""

from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from lamina.core.text.splice import split_lines
from lamina.core.text.words import count_words
from lamina.core.workspace.config import Budgets
from lamina.core.workspace.layer import Layer

_AUTO_MEMORY_LINES = 200
_AUTO_MEMORY_BYTES = 25_000


class Level(IntEnum):
    FINE = 0
    NOTE = 1
    WARN = 2
    OVER = 3


class Meter(NamedTuple):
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
    name = path.name.lower()
    if layer is Layer.STATUS:
        return Meter(count_words(text), budgets.status_words, "words")
    if layer is Layer.FACTS:
        return Meter(_size(text), budgets.facts_bytes, "bytes")
    if layer is Layer.SKILL and name == "skill.md":
        return Meter(len(split_lines(text)), budgets.skill_lines, "lines", note_from=0.5, stops=True)
    if layer is Layer.RULES:
        return Meter(len(split_lines(text)), budgets.rules_lines, "lines", warn_from=0.75, stops=True)
    if layer is Layer.PERSONAL and name == "memory.md":
        meters = (
            Meter(len(split_lines(text)), _AUTO_MEMORY_LINES, "lines"),
            Meter(_size(text), _AUTO_MEMORY_BYTES, "bytes"),
        )
        return max(meters, key=lambda meter: meter.share)
    return None


def exercise_meter(tokens: int, budgets: Budgets) -> Meter:
    return Meter(tokens, max(1, budgets.window_tokens * budgets.exercise_percent // 100), "tokens")


def window_share(tokens: int, budgets: Budgets) -> str:
    percent = 100 * tokens / budgets.window_tokens
    return "<1%" if percent < 0.95 else f"{percent:.0f}%"


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))
