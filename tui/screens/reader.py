"""One file, filling the screen."""

from textual.app import ComposeResult

from lamina.core.layers.memory import Memory
from lamina.tui import commands
from lamina.tui.commands import Command
from lamina.tui.commands.finding import READER
from lamina.tui.screens.base import Base
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Highlight, Selection


class ReaderScreen(Base[None]):
    GROUPS = (READER, commands.SELECTION, commands.LEAVING)
    BINDINGS = [("q", "back")]

    def __init__(
        self, name: str, line: int = 1, highlight: Highlight | None = None, *, as_source: bool = False
    ) -> None:
        super().__init__()
        self._file, self._line, self._highlight = name, line, highlight
        self._view = DocumentView(classes="box")
        self._view.shows_source = as_source
        self._view.border_title = paint.title(name)

    @property
    def selection(self) -> Selection | None:
        return self._view.selection

    @property
    def viewer(self) -> DocumentView:
        return self._view

    def compose(self) -> ComposeResult:
        yield self._view
        yield self.key_bar

    def offers(self, action: str) -> bool:
        return self._highlight is not None or not action.startswith("match")

    def bar_commands(self) -> list[Command]:
        return [*(each._replace(in_bar=True) for each in commands.SELECTION.commands), *super().bar_commands()]

    def on_mount(self) -> None:
        self._view.load(self._file, self._line, self._highlight)

    def memory_changed(self, memory: Memory) -> None:
        self._view.load(self._file, None if self._view.reading else self._line, self._highlight)
        is_there = any(file.name == self._file for file in memory.discovery.files)
        self._view.border_title = paint.title(self._file + ("" if is_there else " (no longer there)"))

    def action_match(self, step: int) -> None:
        if not self._view.next_match(step):
            self.lamina.tell("There are matches only in a file opened from a search.")
