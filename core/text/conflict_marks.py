"""What git, Syncthing, Dropbox and Nextcloud leave behind when they cannot merge."""

from collections.abc import Iterator
from typing import NamedTuple

from lamina.core.messages import tr
from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.merge import Dispute, Merged
from lamina.core.text.regex import regex
from lamina.core.text.splice import line_end, lines_with_ends

_COPY = regex(
    r"(?i)\.sync-conflict-\d{8}-\d{6}(?:-[A-Z0-9]{7})?|_conflict-\d{8}-\d{6}"
    r"| ?\((?:[^()]|\([^()]*\))*(?:conflicted copy|case conflict|copia en conflicto|copie en conflit|copia in conflitto"
    r"|in konflikt stehende kopie|cópia em conflito|冲突副本|競合コピー|충돌된 사본)(?:[^()]|\([^()]*\))*\)"
)
_MARK = regex(r"(?:<{7}|\|{7}|>{7})(?:[ \t]|\s*$)|={7}\s*$")


def original_of(file_name: str) -> str | None:
    """Return the name of the file that this one is a conflict copy of, or None if it is no such copy."""
    original = _COPY.sub("", file_name)
    return original if original and original != file_name else None


class Marked(NamedTuple):
    merged: Merged
    """Without the marks."""
    line: int
    sides: tuple[str, str]


def read_marks(text: str) -> Marked | None:
    """Parse git's conflict marks in a text, or return None if it has none.

    A whole conflict inside one code block is an example, and a lone `=======` a rule.
    """
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return None
    lines, kinds = lines_with_ends(text), Markdown(text).kinds
    parts: list[str | Dispute] = []
    position, first, labels = 0, None, ["", ""]
    for marks in _marks_by_conflict(lines):
        start, stop = min(marks.values()), max(marks.values()) + 1
        if all(kind is Kind.CODE for kind in kinds[start:stop]):
            continue
        if len(marks) == 1 and lines[start].startswith(">") and kinds[start - 1 : start] and lines[start - 1][0] == ">":
            continue  # a deep quotation
        first = start if first is None else first
        parts += lines[position:start]
        if marks.keys() >= {"<", "=", ">"}:
            middle = marks.get("|", marks["="])
            spans = ((middle, marks["="]), (start, middle), (marks["="], stop - 1))
            parts.append(Dispute(*(tuple(lines[above + 1 : below]) for above, below in spans)))
            labels = [label or lines[at][7:].strip() for label, at in zip(labels, (start, stop - 1), strict=True)]
        else:  # what is left of one that was half cleaned up
            parts += [lines[index] for index in range(start, stop) if index not in marks.values()]
        position = stop
    if first is None:
        return None
    sides = (labels[0][:40] or tr("the upper"), labels[1][:40] or tr("the lower"))
    return Marked(Merged((*parts, *lines[position:]), line_end(text)), first + 1, sides)


def _marks_by_conflict(lines: list[str]) -> Iterator[dict[str, int]]:
    """Yield, for each conflict, the line index of each of its marks."""
    marks: dict[str, int] = {}
    for index, line in enumerate(lines):
        if not _MARK.match(line):
            continue
        if line[0] == "<" and marks:
            yield marks
            marks = {}
        if marks or line[0] in "<>":
            marks.setdefault(line[0], index)
        if line[0] == ">":
            yield marks
            marks = {}
    if marks:
        yield marks
