"""How a picker's options are drawn: in columns, for the width that there is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from lamina.core.text.display import one_line
from lamina.tui.widgets import paint
from lamina.tui.widgets.line import at_most
from lamina.tui.widgets.rows import Row

T = TypeVar("T")
_WIDEST_LABELS = 32
_MOST_LINES = 3


@dataclass(frozen=True)
class Option(Generic[T]):
    """One choice in a picker. An option without a value is a heading."""

    label: str
    value: T | None
    remark: str = ""
    key: str = ""
    below: str = ""


class Columns(NamedTuple):
    """The column widths that a group of options shares."""

    keys: int
    labels: int
    wraps: bool
    """A few options have room to say all that choosing them does."""

    @classmethod
    def of(cls, options: Sequence[Option[T]], *, wraps: bool) -> "Columns":
        """Measure the columns that these options need."""
        keys = max((cell_len(each.key) for each in options), default=0)
        labels = max((cell_len(each.label) for each in options if each.remark), default=0)
        return cls(keys and keys + 2, min(labels, _WIDEST_LABELS), wraps)


@dataclass(frozen=True)
class OptionRow(Row[T]):
    option: Option[T] = field(kw_only=True)
    columns: Columns = field(kw_only=True)

    def lines(self, width: int, console: Console) -> list[Text]:
        lead, remark = self._key_and_label(width), paint.muted(one_line(self.option.remark))
        if self.columns.wraps and remark and lead.cell_len <= width // 2:
            lines = self._wrap_or_clip(remark, width, console, lead)
        else:
            lines = [paint.clipped(paint.text(lead, remark), width)]
        if below := paint.muted(one_line(self.option.below)):
            lines += self._wrap_or_clip(below, width, console, Text("  "))
        return lines

    def is_cut(self, width: int) -> bool:
        """True if the option does not fit in this width."""
        option = self.option
        first = self.columns.keys + max(self.columns.labels, cell_len(option.label)) + 2 + cell_len(option.remark)
        return max(first, 2 + cell_len(option.below)) > width

    def _key_and_label(self, width: int) -> Text:
        """Return the key and label columns. A long label leaves the remark up to a third of the line."""
        option, columns = self.option, self.columns
        key, label = paint.text((option.key, "key")), paint.text(one_line(option.label))
        key.align("left", columns.keys)
        if not option.remark:
            return paint.text(key, label)
        room = width - columns.keys - 2 - min(cell_len(option.remark), width // 3)
        label.truncate(max(1, min(room, max(columns.labels, label.cell_len))), overflow="ellipsis", pad=True)
        return paint.text(key, label, "  ")

    def _wrap_or_clip(self, content: Text, width: int, console: Console, lead: Text) -> list[Text]:
        if not self.columns.wraps:
            return [paint.clipped(paint.text(lead, content), width)]
        return at_most(paint.wrapped(content, width, console, lead), _MOST_LINES, width)


def option_rows(options: Sequence[Option[T]], *, wraps: bool) -> list[Row[T]]:
    """Return a row for each option. The columns are measured separately under each heading."""
    rows: list[Row[T]] = []
    for are_headings, run in groupby(options, lambda each: each.value is None):
        columns = Columns.of(members := list(run), wraps=wraps)
        for each in members:
            if are_headings:
                rows.append(Row(paint.text("\n" if rows else "", (each.label, "subheading"))))
            else:
                rows.append(OptionRow(Text(), each.value, option=each, columns=columns))
    return rows
