"""Token estimates. Claude's tokenizer is not public, so these lean high."""

import math

_ASCII_PER_TOKEN = 3.5
_TOKENS_PER_WIDE_BYTE = 0.45


def estimate(text: str) -> int:
    """Estimate the tokens in a text. The estimate of a whole is never more than the sum of its parts' estimates."""
    if text.isascii():
        return math.ceil(len(text) / _ASCII_PER_TOKEN)
    narrow = len(text.encode("ascii", "ignore"))
    wide = len(text.encode("utf-8", "replace")) - narrow
    return math.ceil(narrow / _ASCII_PER_TOKEN + wide * _TOKENS_PER_WIDE_BYTE)


def compact(number: int) -> str:
    """Format a number briefly: `950`, `3.1k`, `12k`."""
    if number < 1000:
        return str(number)
    return f"{number / 1000:.1f}k".replace(".0k", "k") if number < 9950 else f"{round(number / 1000):,}k"
