"""Texts that are too large to read whole, and what to say about them."""

from itertools import islice

from lamina.core import limits
from lamina.core.messages import tr, tr_count
from lamina.core.text.regex import regex

_LINE_END = regex(r"\r\n|\r|\n")


def excess(size: int, text: str) -> str:
    """Say which limit on size or lines a file is beyond, or return an empty string."""
    if size > limits.FILE_BYTES:
        return tr("is over {file_bytes}", file_bytes=limits.in_megabytes(limits.FILE_BYTES))
    return (
        tr("has over {file_lines:,} lines", file_lines=limits.FILE_LINES)
        if len(readable_part(text)) < len(text)
        else ""
    )


def readable_part(text: str) -> str:
    """Cut a text to the most lines that Lamina reads."""
    if len(text) <= limits.FILE_LINES or text.count("\n") + text.count("\r") < limits.FILE_LINES:
        return text
    last = next(islice(_LINE_END.finditer(text), limits.FILE_LINES - 1, None), None)
    return text[: last.end()] if last else text


def too_long(others: int = 0) -> str:
    """Say that a line is too long, in words that follow its number."""
    if not others:
        return tr("has over {most:,} characters", most=limits.LINE_CHARACTERS)
    return tr_count(
        "has over {most:,} characters, as does {count:,} other",
        "has over {most:,} characters, as do {count:,} others",
        others,
        most=limits.LINE_CHARACTERS,
    )
