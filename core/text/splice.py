"""Line edits that leave every other character, line ends included, as it was."""

from collections.abc import Iterable, Sequence

from lamina.core.text.regex import regex

_LINE = regex(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
# Up to this many lines, difflib's worst case takes under a second.
_LARGE = 600
_HUGE = 20_000

Edit = tuple[int, int, int, int]
"""Old lines [0]:[1] become new lines [2]:[3]."""


def lines_with_ends(text: str) -> list[str]:
    """Split text into lines that keep their ends. Unlike `str.splitlines`, a form feed or U+2028 is no break."""
    return _LINE.findall(text)


def split_lines(text: str) -> list[str]:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    return lines if lines[-1] else lines[:-1]


def join_lines(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def line_end(text: str) -> str:
    """Return the line ending that a text uses most."""
    crlf = text.count("\r\n")
    counts = {"\n": text.count("\n") - crlf, "\r\n": crlf, "\r": text.count("\r") - crlf}
    return max(counts, key=counts.__getitem__)


def end_to_end(pieces: Iterable[str], end: str) -> str:
    """Join runs of whole lines, adding a line end wherever two lines would become one."""
    kept: list[str] = []
    for piece in filter(None, pieces):
        if kept and not kept[-1].endswith(("\n", "\r")):
            kept.append(end)
        if kept and kept[-1].endswith("\r") and piece.startswith("\n"):
            kept.append("\r")  # or the two would be read as a single CRLF
        kept.append(piece)
    return "".join(kept)


def splice(text: str, start: int, stop: int, new: Sequence[str]) -> str:
    """Replace lines `start:stop`, counted from 0, with `new`."""
    lines, end = lines_with_ends(text), line_end(text)
    head = "".join(lines[:start])
    return end_to_end([head, "".join(line + end for line in new), "".join(lines[stop:])], end)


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
    new, lines, end = split_lines(edited), lines_with_ends(original), line_end(original)
    for start, stop, new_start, new_stop in reversed(edits(split_lines(original), new)):
        lines[start:stop] = [line + end for line in new[new_start:new_stop]]
    return end_to_end(lines, end)


def edits(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    """Return the ranges in which two lists of lines differ."""
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i] != new[-1 - i]), shortest - head)
    left, right = old[head : len(old) - tail], new[head : len(new) - tail]
    if not left or not right:
        return [(head, head + len(left), head, head + len(right))] if left or right else []
    found: list[Edit] = []
    at = new_at = 0
    for start, new_start, size in _shared_runs(left, right):  # the last is an empty one, at the end of both
        if (start, new_start) != (at, new_at):
            found.append((head + at, head + start, head + new_at, head + new_start))
        at, new_at = start + size, new_start + size
    return found


def _shared_runs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    """Return the runs of lines that both lists share. difflib aligns best, but is cubic, so it gets only small ones."""
    if len(old) + len(new) <= _LARGE:
        from difflib import SequenceMatcher  # only a write needs it

        return [(run.a, run.b, run.size) for run in SequenceMatcher(None, old, new, False).get_matching_blocks()]
    from rapidfuzz import distance

    numbers: dict[str, int] = {}
    numbered = ([numbers.setdefault(line, len(numbers)) for line in side] for side in (old, new))
    # Indel keeps the most lines, in memory that grows with the product of the lengths. Levenshtein needs little.
    metric = distance.Indel if len(old) * len(new) <= _HUGE**2 else distance.Levenshtein
    return [(run.a, run.b, run.size) for run in metric.editops(*numbered).as_matching_blocks()]


def added_lines(before: str, after: str) -> list[tuple[int, str]]:
    """Return the lines that are new in `after`, with their numbers from 1."""
    new = split_lines(after)
    return [(n + 1, new[n]) for _, _, start, stop in edits(split_lines(before), new) for n in range(start, stop)]
