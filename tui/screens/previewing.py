"""A list beside a preview of what is selected in it: the frame of the notes and the graph."""

from typing import Generic, TypeVar

from textual.widget import Widget

from lamina.tui.screens.base import Base
from lamina.tui.widgets.document_view import DocumentView
from lamina.tui.widgets.rows import RowList

T = TypeVar("T")


class Previewing(Base[None], Generic[T]):
    AUTO_FOCUS = "RowList"

    def __init__(self) -> None:
        super().__init__()
        self.rows = RowList[T](classes="box minor")
        self.preview = DocumentView(classes="box major", focusable=False, has_cursor=False)
        self.split = Widget(self.rows, self.preview, classes="split")

    @property
    def viewer(self) -> DocumentView:
        return self.preview

    def action_preview(self, by: int) -> None:
        self.preview.action_page(by)
