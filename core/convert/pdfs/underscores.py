"""Reading the underscores that TeX draws as short rules, which are not in a page's text."""

from collections.abc import Sequence
from itertools import pairwise

from lamina.core.convert.pdfs.geometry import Box, Run

# In ems.
_SHORTEST, _LONGEST, _NEAR = 0.25, 0.65, 0.15
_LONGEST_RULE = 16


def add_underscores(pieces: Sequence[Run], rules: Sequence[Box]) -> None:
    """Add `_` to each piece of text for every short rule that goes on from it along its baseline."""
    for y in {_height(rule) for rule in rules if rule.width < _LONGEST_RULE}:
        if not (row := [each for each in pieces if abs(each.y - y) < 0.1 * each.size and each.is_upright]):
            continue
        level = sorted(rule for rule in rules if abs(_height(rule) - y) < 0.3)
        underlines = [rule for rule in level if any(p.left < (rule.left + rule.right) / 2 < p.right for p in row)]
        free = [rule for rule in level if _height(rule) == y and not any(rule.touches(line, 1) for line in underlines)]
        for rule in list(free):
            if piece := next((each for each in row if _joins(rule, rule.left - each.right, each)), None):
                piece.text, piece.right = f"{piece.text}_", rule.right
                free.remove(rule)
        for rule in reversed(free):
            if piece := next((each for each in row if _joins(rule, each.left - rule.right, each)), None):
                piece.text, piece.left = f"_{piece.text}", rule.left
        for last, piece in pairwise(row):
            if "_" in (last.text[-1], piece.text[0]) and abs(piece.left - last.right) < _NEAR * piece.size:
                piece.before = ""


def _height(rule: Box) -> float:
    return (rule.top + rule.bottom) / 2


def _joins(rule: Box, gap: float, piece: Run) -> bool:
    is_a_root = piece.text.endswith("√")  # whose baseline is its bar
    return not is_a_root and abs(gap) < _NEAR * piece.size and _SHORTEST < rule.width / piece.size < _LONGEST
