"""A list beside a preview of what is selected in it: the frame of the notes and the graph."""

from typing import Generic, TypeVar

from lamina.tui.base_screen import Base
from lamina.tui.widgets.document_view import DocumentView
from lamina.tui.widgets.rows import RowList
from lamina.tui.widgets.split import Split

T = TypeVar("T")


class Previewing(Base[None], Generic[T]):
    """A screen with a list beside a preview of the selected row."""

    AUTO_FOCUS = "RowList"

    def __init__(self) -> None:
        super().__init__()
        self.rows = RowList[T](classes="box minor")
        self.preview = DocumentView(classes="box major", focusable=False, has_cursor=False)
        self.split = Split(self.rows, self.preview)

    @property
    def viewer(self) -> DocumentView:
        return self.preview
