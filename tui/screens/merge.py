"""Settling the places where a file and Lamina's change to it disagree."""

from dataclasses import dataclass

from rich.text import Text
from textual.app import ComposeResult
from textual.widget import Widget

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.conflict import Clash, Conflict
from lamina.core.text.merge import Dispute, Keep
from lamina.tui import commands
from lamina.tui.commands.writing import MERGE
from lamina.tui.screens.base import Base
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, DiffView, hunk_lines
from lamina.tui.widgets.rows import Row, RowList

_CHOICES = {Keep.BOTH: "keep both", Keep.THEIRS: "keep the file's", Keep.OURS: "keep Lamina's"}


@dataclass(eq=False)
class _Place:
    clash: Clash
    dispute: Dispute
    keep: Keep = Keep.BOTH


class MergeScreen(Base[ChangeSet]):
    GROUPS = (MERGE, commands.LEAVING)

    def __init__(self, conflict: Conflict) -> None:
        super().__init__()
        self._conflict = conflict
        self._places = [_Place(clash, dispute) for clash in conflict.clashes for dispute in clash.disputes]
        self._list = RowList[_Place](classes="box minor")
        self._list.border_title = paint.title("Changed on both sides")
        self._sides = DiffView(classes="box major", focusable=False)

    def compose(self) -> ComposeResult:
        yield self.heading("Merge", "everything else merges by itself")
        yield from (Widget(self._list, self._sides, classes="split"), self.key_bar)

    def on_mount(self) -> None:
        self._draw()

    def on_lazy_view_moved(self) -> None:
        if place := self._list.value:
            self._sides.border_title = paint.title(place.clash.name)
            self._sides.set_items(_sides(place))

    def on_lazy_view_chosen(self) -> None:
        self.action_go_on()

    def action_keep(self, choice: str) -> None:
        if place := self._list.value:
            place.keep = Keep(choice)
            self._draw()

    def action_go_on(self) -> None:
        choices = {
            clash.change.path: [place.keep for place in self._places if place.clash is clash]
            for clash in self._conflict.clashes
        }
        self.leave(self._conflict.merged(choices))

    def _draw(self) -> None:
        rows = [
            Row(paint.text(place.clash.name), place, paint.text((_CHOICES[place.keep], "accent")))
            for place in self._places
        ]
        self._list.update_rows(rows, id)
        self.on_lazy_view_moved()


def _sides(place: _Place) -> list[DiffLine]:
    dispute, change = place.dispute, place.clash.change
    sides = (
        ("The file has now", dispute.theirs, place.keep is not Keep.OURS, place.clash.current is None),
        ("Lamina would write", dispute.ours, place.keep is not Keep.THEIRS, change.after is None),
    )
    lines: list[DiffLine] = []
    for label, content, kept, no_file in sides:
        body = [("+" if kept else "-") + line.rstrip("\r\n") for line in content]
        lines += [
            DiffLine(paint.text((label, "subheading"))),
            *hunk_lines(body or ["(no file)" if no_file else "(nothing)"]),
            DiffLine(Text()),
        ]
    base = [" " + line.rstrip("\r\n") for line in dispute.base]
    return [*lines, DiffLine(paint.text(("Both started from", "subheading"))), *hunk_lines(base or ["(nothing)"])]
