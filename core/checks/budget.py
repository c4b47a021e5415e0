"""Each layer's budget, as a meter."""

from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from lamina.core.layers.marks import exported_lines
from lamina.core.limits import INDEX_BYTES, INDEX_LINES
from lamina.core.messages import to_translate
from lamina.core.text.decoding import size_of
from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.splice import lines_with_ends, split_lines
from lamina.core.text.tokens import estimate
from lamina.core.text.words import count_words
from lamina.core.workspace.config import Budgets
from lamina.core.workspace.layer import Layer

_INDEXED_LAYERS = (Layer.PERSONAL, Layer.NOTES, Layer.LEARNINGS)
_MEASURES: dict[str, Callable[[str], int]] = {
    to_translate("lines"): lambda _: 1,
    to_translate("words"): count_words,
    to_translate("bytes"): size_of,
    to_translate("tokens"): estimate,
}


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
        return rules_meter(text, budgets)
    if layer in _INDEXED_LAYERS and name == "memory.md":
        lines = [line for _, line in counted_lines(layer, text)]
        meters = Meter(len(lines), INDEX_LINES, "lines"), Meter(sum(map(size_of, lines)), INDEX_BYTES, "bytes")
        return max(meters, key=lambda meter: meter.share)
    return None


def rules_meter(text: str, budgets: Budgets) -> Meter:
    """Measure one rules file in tokens, or in lines if the project limits those and they are the tighter."""
    return max(_rules_meters(text, budgets), key=lambda meter: meter.share)


def grown_rules_meters(before: str, after: str, budgets: Budgets) -> list[Meter]:
    """Return the meters that an edit to a rules file raises, as they will be."""
    pairs = zip(_rules_meters(before, budgets), _rules_meters(after, budgets), strict=True)
    return [now for was, now in pairs if now.used > was.used]


def rules_lines_meter(text: str, budgets: Budgets) -> Meter | None:
    """Measure a rules file in lines, if the project limits those."""
    if not budgets.rules_lines:
        return None
    return Meter(len(counted_lines(Layer.RULES, text)), budgets.rules_lines, "lines", warn_from=0.75, stops=True)


def _rules_meters(text: str, budgets: Budgets) -> list[Meter]:
    tokens = estimate("".join(line for _, line in counted_lines(Layer.RULES, text)))
    return [
        Meter(tokens, budgets.rules_tokens, "tokens", stops=True),
        *filter(None, [rules_lines_meter(text, budgets)]),
    ]


def counted_lines(layer: Layer, text: str) -> list[tuple[int, str]]:
    """Return (number, line with its ending) for the lines that count towards a budget."""
    lines = list(enumerate(lines_with_ends(text), 1))
    if layer is not Layer.RULES and layer not in _INDEXED_LAYERS:
        return lines
    page = Markdown(text)
    exported = exported_lines(page)  # a copy of rules that have their own budget
    # Claude Code strips the header and the comments.
    loaded = (each for each in lines[page.body_start :] if page.kinds[each[0] - 1] is not Kind.COMMENT)
    return [each for each in loaded if each[0] - 1 not in exported]


def first_line_over(layer: Layer, text: str, meter: Meter) -> int:
    """Return the number of the first line that does not fit whole in the budget."""
    limits = {meter.unit: meter.limit} | (
        {"lines": INDEX_LINES, "bytes": INDEX_BYTES} if layer in _INDEXED_LAYERS else {}
    )
    used = dict.fromkeys(limits, 0)
    for number, line in counted_lines(layer, text):
        for unit, limit in limits.items():
            used[unit] += _MEASURES[unit](line)
            if used[unit] > limit:
                return number
    return 1


def exercise_meter(tokens: int, budgets: Budgets) -> Meter:
    return Meter(tokens, max(1, budgets.window_tokens * budgets.exercise_percent // 100), "tokens")


def window_share(tokens: int, budgets: Budgets) -> str:
    """Format a token count as a percentage of the context window."""
    percent = 100 * tokens / budgets.window_tokens
    return "<1%" if percent < 0.95 else f"{percent:.0f}%"
