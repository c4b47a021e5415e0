"""Diffs, as people review them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rich.console import Console
from rich.text import Text

from lamina.core.changes.changeset import ChangeSet, FileDiff
from lamina.core.errors import Notice
from lamina.core.messages import to_translate, tr
from lamina.core.privacy.credentials import mask
from lamina.tui.widgets import paint
from lamina.tui.widgets.lazy_view import LazyView
from lamina.tui.widgets.line import at_most

_LINE_STYLES = {"+": "added", "-": "removed"}
_ACTIONS = {
    "create": (to_translate("new"), "success"),
    "edit": (to_translate("edit"), "primary"),
    "delete": (to_translate("delete"), "error"),
    "move": (to_translate("move"), "secondary"),
}
_LONGEST_LINE = 3_000
# An unchanged paragraph would push the change itself off the screen.
_MOST_CONTEXT_ROWS = 2


@dataclass(frozen=True, slots=True)
class DiffLine:
    content: str | Text
    """A string is a line of a diff; a Text is shown as it is."""
    opens_a_file: bool = False
    selectable: bool = False
    remark: Text | None = None
    """Stands at the right, and keeps the content to one line."""
    bullet: bool = False
    lead: Text | None = None
    """Stands before the first line, and the others are indented as far."""

    def lines(self, width: int, console: Console) -> list[Text]:
        if isinstance(self.content, Text):
            if self.remark:
                return [paint.spread(self.content, self.remark, width)]
            return paint.wrapped(self.content, width, console, self.lead or paint.muted("• " * self.bullet))
        if self.content.startswith("@@"):
            return [paint.muted("  ⋯ " + tr("line {line}", line=self.content.split("+")[1].split(",")[0]))]
        sign = self.content[:1] if self.content[:1] in "+- " else ""
        body = paint.text((self.content[len(sign) :], "" if sign in _LINE_STYLES else "muted"))
        lines = paint.wrapped(body, width, console, Text(f"{sign or ' '} "))
        if sign == " ":
            lines = at_most(lines, _MOST_CONTEXT_ROWS, width)
        for line in lines:
            line.style = _LINE_STYLES.get(sign, "")
        return lines


class DiffView(LazyView[DiffLine]):
    def __init__(self, *, id: str | None = None, classes: str = "", focusable: bool = True) -> None:
        super().__init__(id=id, classes=classes, focusable=focusable, has_cursor=False)

    def step_file(self, by: int) -> None:
        """Jump to the next or previous file's diff."""
        starts = [index for index, line in enumerate(self.items) if line.opens_a_file]
        ahead = [index for index in (starts if by > 0 else starts[::-1]) if (index - self.cursor) * by > 0]
        self.jump_to(ahead[0] if ahead else 0, 0)


def hunk_lines(lines: Iterable[str]) -> list[DiffLine]:
    """Return a `DiffLine` for each line of a diff, splitting very long ones."""
    cut = (
        line if not start else line[0] + line[start : start + _LONGEST_LINE]
        for line in lines
        for start in ([0] if len(line) <= _LONGEST_LINE else range(1, len(line), _LONGEST_LINE))
    )
    return [DiffLine(line) for line in cut]


def diff_lines(diffs: Sequence[FileDiff], warnings: Sequence[Notice] = (), *, summary: bool = False) -> list[DiffLine]:
    """Return the warnings and each file's diff as lines. With `summary`, a list of the files comes first."""
    sign = paint.text(("⚠ ", "warning"))
    lines = [DiffLine(paint.text((str(warning), "warning")), lead=sign) for warning in warnings]
    # Lamina's own bookkeeping is shown too, but after what the user came to read.
    diffs = sorted(diffs, key=lambda diff: diff.path.startswith(".lamina/") and not diff.moved_from)
    if summary:
        lines += [_file_summary_line(diff) for diff in diffs]
    for diff in diffs:
        if diff.lines or not summary:
            if lines:
                lines.append(DiffLine(Text()))
            heading = DiffLine(paint.text((diff.path, "heading"))) if summary else _file_summary_line(diff)
            lines += [
                replace(heading, opens_a_file=True),
                *hunk_lines(line for line in diff.lines if diff.action == "edit" or not line.startswith("@@")),
            ]
    return lines


def brief_lines(change_set: ChangeSet, leaving_out: str = "") -> list[DiffLine]:
    """Return a short diff, with one line of context. It shows unasked, so credentials are masked."""
    diffs = [
        replace(diff, lines=_changed_lines_masked(diff.lines)) for diff in change_set.diffs if diff.path != leaving_out
    ]
    return diff_lines(diffs, change_set.warnings)


def _changed_lines_masked(lines: Sequence[str]) -> tuple[str, ...]:
    ahead = (*lines[1:], " ")
    return tuple(
        mask(line) for line, next_one in zip(lines, ahead, strict=False) if line[0] in "+-" or next_one[0] in "+-"
    )


def _file_summary_line(diff: FileDiff) -> DiffLine:
    action, style = _ACTIONS[diff.action]
    origin = paint.muted(f"{diff.moved_from} → " if diff.moved_from else "")
    added, removed = f"  +{diff.added}" if diff.added else "", f"  −{diff.removed}" if diff.removed else ""
    label = paint.text(origin, diff.path, (added, "success"), (removed, "error"))
    width = max(len(tr(word)) for word, _ in _ACTIONS.values()) + 1
    return DiffLine(label, lead=paint.text((tr(action).ljust(width), style)))
