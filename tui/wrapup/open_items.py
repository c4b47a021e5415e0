"""The status's open steps and questions, to tick off in the journal form."""

from collections.abc import Sequence

from textual.message import Message

from lamina.core.drafting.answer import Outcome
from lamina.core.messages import tr
from lamina.core.text.display import one_line
from lamina.core.text.headings import Topic
from lamina.core.text.words import plain
from lamina.core.wrapup.api import OpenItem
from lamina.tui import keys
from lamina.tui.keys.wrapup import OPEN_ITEMS
from lamina.tui.widgets import paint
from lamina.tui.widgets.rows import Row, RowList


class OpenItemList(RowList[OpenItem]):
    GROUPS = (OPEN_ITEMS,)
    BINDINGS = keys.bindings(*GROUPS)

    class Ticked(Message):
        """Posted when the user has closed an item, or opened it again."""

    def __init__(self) -> None:
        super().__init__(classes="box")
        self.ticks: dict[str, bool] = {}
        """The user's own choices, by the item's ID."""
        self._open: Sequence[OpenItem] = ()
        self.display = False

    def closes(self, item: OpenItem) -> bool:
        return self.ticks.get(item.id, item.closes)

    def show(self, items: Sequence[OpenItem]) -> None:
        """List the items, those with a verdict first."""
        self._open = sorted((each for each in items if each.is_listed), key=lambda each: each.verdict is Outcome.OPEN)
        self.display = bool(self._open)
        self.update_rows([self._row(each) for each in self._open], lambda each: each.id)
        if not self.has_focus:
            self.jump_to(0)
        closing = sum(map(self.closes, self._open))
        paint.set_border_titles(
            self, above=tr("Open in the status · {closing} of {number} ticked", closing=closing, number=len(self._open))
        )

    def action_tick(self) -> None:
        if item := self.value:
            self.ticks[item.id] = not self.closes(item)
            self.show(self._open)
            self.post_message(self.Ticked())

    def action_choose(self) -> None:
        self.action_tick()

    def action_move(self, by: int) -> None:
        if by == -1 and self.cursor == 0:
            self.screen.focus_previous()
        else:
            super().action_move(by)

    def _row(self, item: OpenItem) -> Row[OpenItem]:
        closes, is_judged = self.closes(item), item.verdict is not Outcome.OPEN
        verdict = item.verdict if is_judged else Outcome.ANSWERED if item.topic is Topic.UNCLEAR else Outcome.DONE
        box = ("☑ ", "success") if closes else ("☐ ", "muted")
        right = (tr(verdict), "success") if closes else (tr("{verdict}?", verdict=tr(verdict)) * is_judged, "warning")
        return Row(paint.text(box, one_line(plain(item.text))), item, paint.text(right))
