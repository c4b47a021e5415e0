"""Three-way merge of lines. Written here because the maintained library for it is under the GPL."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from lamina.core.text.splice import edits, end_to_end, line_end, lines_with_ends


class Keep(StrEnum):
    BOTH = "both"
    THEIRS = "theirs"
    OURS = "ours"


Choice = Keep | tuple[str, ...]
"""A side, or lines that the user wrote in place of both."""


@dataclass(frozen=True)
class Dispute:
    """Lines that both sides changed. `theirs` is on disk now; `ours` is what Lamina meant to write."""

    base: tuple[str, ...]
    theirs: tuple[str, ...]
    ours: tuple[str, ...]

    def lines_kept(self, keep: Keep) -> tuple[str, ...]:
        """Return the lines that result from keeping one side, or both."""
        if keep is Keep.BOTH:
            shared = {line.strip() for line in self.theirs} & {line.strip() for line in self.base} - {""}
            return (*self.theirs, *(line for line in self.ours if line.strip() not in shared))
        return self.theirs if keep is Keep.THEIRS else self.ours


@dataclass(frozen=True)
class Merged:
    parts: tuple[str | Dispute, ...]
    end: str

    @property
    def disputes(self) -> list[Dispute]:
        return [part for part in self.parts if isinstance(part, Dispute)]

    def text(self, choices: Sequence[Choice] = ()) -> str:
        """Return the merged text, with one choice per dispute. Where choices run out, both sides are kept."""
        pending, lines = iter(choices), list[str]()
        for part in self.parts:
            if not isinstance(part, Dispute):
                lines.append(part)
            elif isinstance(choice := next(pending, Keep.BOTH), tuple):
                lines += [line.rstrip("\r\n") + self.end for line in choice]
            else:
                lines += part.lines_kept(choice)
        return end_to_end(lines, self.end)


@dataclass(frozen=True)
class _Hunk:
    start: int
    stop: int
    lines: tuple[str, ...]
    ours: bool


def merge(base: str, theirs: str, ours: str) -> Merged:
    """Merge two edits of a base text by line. Line ends are not compared, and the result uses those of `theirs`."""
    end = line_end(theirs or ours)
    old, on_disk = _lines_without_ends(base), lines_with_ends(theirs)
    wanted = [line + end for line in _lines_without_ends(ours)]
    hunks = sorted(
        [_Hunk(i, j, tuple(on_disk[k:m]), False) for i, j, k, m in edits(old, _lines_without_ends(theirs))]
        + [_Hunk(i, j, tuple(wanted[k:m]), True) for i, j, k, m in edits(old, _lines_without_ends(ours))],
        key=lambda hunk: (hunk.start, hunk.stop),
    )
    kept = _with_line_ends_from_disk([line + end for line in old], on_disk, hunks)
    parts: list[str | Dispute] = []
    position = 0
    for group in _group_overlapping(hunks):
        start, stop = group[0].start, max(hunk.stop for hunk in group)
        left, right = (_apply_hunks(kept, start, stop, [h for h in group if h.ours is side]) for side in (False, True))
        parts += kept[position:start]
        if all(hunk.ours for hunk in group):
            parts += right
        elif not any(hunk.ours for hunk in group) or _lines_without_ends("".join(left)) == _lines_without_ends(
            "".join(right)
        ):
            parts += left
        else:
            parts.append(Dispute(tuple(kept[start:stop]), left, right))
        position = stop
    return Merged((*parts, *kept[position:]), end)


def compare(theirs: str, ours: str) -> Merged:
    """Merge two texts with no base: lines that only one side has are kept, and lines that differ are disputed."""
    end, on_disk = line_end(theirs or ours), lines_with_ends(theirs)
    wanted = [line + end for line in _lines_without_ends(ours)]
    parts: list[str | Dispute] = []
    position = 0
    for start, stop, our_start, our_stop in edits(_lines_without_ends(theirs), _lines_without_ends(ours)):
        left, right = tuple(on_disk[start:stop]), tuple(wanted[our_start:our_stop])
        parts += [*on_disk[position:start], *([Dispute((), left, right)] if left and right else left or right)]
        position = stop
    return Merged((*parts, *on_disk[position:]), end)


def _lines_without_ends(text: str) -> list[str]:
    return [line.rstrip("\r\n") for line in lines_with_ends(text)]


def _with_line_ends_from_disk(base: list[str], on_disk: list[str], hunks: list[_Hunk]) -> list[str]:
    """Return the base's lines, with the line ends that the unchanged ones have on disk."""
    position = shift = 0
    for hunk in [*(hunk for hunk in hunks if not hunk.ours), _Hunk(len(base), len(base), (), False)]:
        base[position : hunk.start] = on_disk[position + shift : hunk.start + shift]
        shift += len(hunk.lines) - (hunk.stop - hunk.start)
        position = hunk.stop
    return base


def _group_overlapping(hunks: list[_Hunk]) -> list[list[_Hunk]]:
    """Group the hunks that overlap. Those that only touch stay apart, except two insertions at one spot."""
    groups: list[list[_Hunk]] = []
    for hunk in hunks:
        last = groups[-1] if groups else []
        if any(hunk.start < other.stop or other.start == other.stop == hunk.stop for other in last):
            last.append(hunk)
        else:
            groups.append([hunk])
    return groups


def _apply_hunks(base: list[str], start: int, stop: int, hunks: list[_Hunk]) -> tuple[str, ...]:
    lines: list[str] = []
    for hunk in hunks:
        lines += [*base[start : hunk.start], *hunk.lines]
        start = hunk.stop
    return (*lines, *base[start:stop])
