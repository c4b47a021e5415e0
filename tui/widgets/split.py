"""A list, and a box with the details of what is selected in it."""

from typing import Any

from textual.widget import Widget

from lamina.core.messages import tr
from lamina.tui.keys.shared import DETAILS
from lamina.tui.widgets.lazy_view import LazyView
from lamina.tui.widgets.rows import RowList


class Split(Widget):
    """A list beside a detail box. While the list has nothing to select, the box is hidden."""

    def __init__(self, rows: RowList[Any], detail: LazyView[Any]) -> None:
        super().__init__(rows, detail, classes="split")
        self.rows, self.detail = rows, detail
        self._share = "major" if rows.has_class("major") else "minor"
        rows.filled = self._show_or_hide_detail
        detail.how_to_scroll = tr("{keys} scroll", keys=f"{DETAILS[0].key} {DETAILS[1].key}")

    def action_detail(self, by: int) -> None:
        self.detail.action_page(by)

    def _show_or_hide_detail(self, has_choices: bool) -> None:
        if self.detail.display != has_choices:
            self.detail.display = has_choices
            self.rows.set_class(has_choices, self._share)
