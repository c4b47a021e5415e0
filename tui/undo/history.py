"""Past changes, each with its diff."""

from textual.app import ComposeResult

from lamina.core import clock
from lamina.core.changes.history import Entry, History
from lamina.core.changes.pruning import retention_rule
from lamina.core.changes.undo import plan_redo, plan_undo
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.text.dates.parse import days_ago
from lamina.core.text.display import one_line
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.keys.doctor import HISTORY
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffView, diff_lines
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.rows import Row, RowList
from lamina.tui.widgets.split import Split


class HistoryScreen(Base[None]):
    GROUPS = (HISTORY, keys.LEAVING)

    def __init__(self) -> None:
        super().__init__()
        self._history = History(self.services.workspace)
        self._list = RowList[Entry](classes="box minor")
        self._list.border_title = paint.title(tr("Changes"))
        self._diff = DiffView(classes="box major", focusable=False)
        self._rule = Line()

    def compose(self) -> ComposeResult:
        yield self.heading(tr("History"))
        yield Split(self._list, self._diff)
        yield from (self._rule, self.key_bar)

    def offers(self, action: str) -> bool:
        entry = self._list.value
        return action not in ("undo", "redo") or (entry is not None and entry.undone == (action == "redo"))

    def on_mount(self) -> None:
        self._load_entries()

    def memory_changed(self, memory: Memory) -> None:
        self._load_entries()

    def on_lazy_view_moved(self) -> None:
        self.key_bar.refresh()
        if entry := self._list.value:
            self._rule.show(paint.muted(retention_rule(unasked=entry.unasked)))
            self._diff.border_title = paint.title(entry.title)
            history = self._history
            in_background(
                self,
                lambda: diff_lines(history.change_set(entry.id).diffs, summary=True),
                self._diff.set_items,
                replacing="diff",
            )

    def action_undo(self) -> None:
        if entry := self._list.value:
            self.services.propose(lambda memory: plan_undo(memory.workspace, entry.id))

    def action_redo(self) -> None:
        if entry := self._list.value:
            self.services.propose(lambda memory: plan_redo(memory.workspace, entry.id))

    def _load_entries(self) -> None:
        in_background(
            self, lambda: [_entry_row(entry) for entry in self._history.entries()], self._show_entries, replacing="list"
        )

    def _show_entries(self, rows: list[Row[Entry]]) -> None:
        self._list.update_rows(
            rows or [Row(paint.muted(tr("Lamina has changed nothing here yet.")))], lambda entry: entry.id
        )
        self.on_lazy_view_moved()


def _entry_row(entry: Entry) -> Row[Entry]:
    when = f"{days_ago(entry.time.date(), clock.today())} {entry.time:%H:%M}"
    label = paint.text(
        (tr("undone  ") if entry.undone else "", "warning"), (one_line(entry.title), "muted" if entry.undone else "")
    )
    return Row(label, entry, paint.muted(when))
