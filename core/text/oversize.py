"""Texts that are too large to read whole, and what to say about them."""

from itertools import islice

from lamina.core import limits
from lamina.core.text.regex import regex

_LINE_END = regex(r"\r\n|\r|\n")


def excess(size: int, text: str) -> str:
    """Which limit a file of this many bytes is beyond; empty if none."""
    if size > limits.FILE_BYTES:
        return f"is over {limits.in_megabytes(limits.FILE_BYTES)}"
    return f"has over {limits.FILE_LINES:,} lines" if len(readable_part(text)) < len(text) else ""


def readable_part(text: str) -> str:
    if len(text) <= limits.FILE_LINES or text.count("\n") + text.count("\r") < limits.FILE_LINES:
        return text
    last = next(islice(_LINE_END.finditer(text), limits.FILE_LINES - 1, None), None)
    return text[: last.end()] if last else text


def too_long(others: int = 0) -> str:
    """To follow a line's number."""
    more = f", as {'does 1 other' if others == 1 else f'do {others:,} others'}" if others else ""
    return f"has over {limits.LINE_CHARACTERS:,} characters{more}"
