"""Line edits that leave every other character, line ends included, as it was."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from lamina.core.text.regex import regex

_LINE = regex(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
# Above this many changed lines, difflib's worst case takes seconds.
_LARGE = 2_000

Edit = tuple[int, int, int, int]
"""Old lines [0]:[1] become new lines [2]:[3]."""


def lines_with_ends(text: str) -> list[str]:
    """Unlike `str.splitlines`, this counts lines as editors do: no break at a form feed or U+2028."""
    return _LINE.findall(text)


def split_lines(text: str) -> list[str]:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    return lines if lines[-1] else lines[:-1]


def join_lines(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def line_end(text: str) -> str:
    crlf = text.count("\r\n")
    counts = {"\n": text.count("\n") - crlf, "\r\n": crlf, "\r": text.count("\r") - crlf}
    return max(counts, key=counts.__getitem__)


def splice(text: str, start: int, stop: int, new: Sequence[str]) -> str:
    """Replace lines `start:stop`, counted from 0, with `new`."""
    lines, end = lines_with_ends(text), line_end(text)
    head = "".join(lines[:start])
    if new and head and not head.endswith(("\n", "\r")):
        head += end
    return head + "".join(line + end for line in new) + "".join(lines[stop:])


def insert_block(text: str, at: int, block: Sequence[str]) -> str:
    """Insert lines with a blank line between them and their neighbours."""
    lines = split_lines(text)
    before = [""] if at > 0 and lines[at - 1].strip() else []
    after = [""] if at < len(lines) and lines[at].strip() else []
    return splice(text, at, at, [*before, *block, *after])


def remove_lines(text: str, start: int, stop: int) -> str:
    """Take lines out, and with them the blank line that would be left over."""
    lines = split_lines(text)
    if start == 0:
        return splice(text, 0, stop + (stop < len(lines) and not lines[stop].strip()), [])
    leaves_a_gap = not lines[start - 1].strip() and (stop == len(lines) or not lines[stop].strip())
    return splice(text, start - leaves_a_gap, stop, [])


def append_block(text: str, block: Sequence[str]) -> str:
    return insert_block(text, len(split_lines(text)), block)


def carry_over(original: str, edited: str) -> str:
    """Apply an edit made on a copy with other line ends, touching only the lines that differ."""
    new = split_lines(edited)
    for start, stop, new_start, new_stop in reversed(edits(split_lines(original), new)):
        original = splice(original, start, stop, new[new_start:new_stop])
    return original


def edits(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    """Where two lists of lines differ."""
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i] != new[-1 - i]), shortest - head)
    left, right = old[head : len(old) - tail], new[head : len(new) - tail]
    if not left or not right:
        return [(head, head + len(left), head, head + len(right))] if left or right else []
    matcher = SequenceMatcher(None, left, right, autojunk=len(left) + len(right) > _LARGE)
    return [(head + i, head + j, head + k, head + m) for tag, i, j, k, m in matcher.get_opcodes() if tag != "equal"]


def added_lines(before: str, after: str) -> list[tuple[int, str]]:
    """The lines that are new in `after`, with their numbers from 1."""
    new = split_lines(after)
    return [(n + 1, new[n]) for _, _, start, stop in edits(split_lines(before), new) for n in range(start, stop)]
