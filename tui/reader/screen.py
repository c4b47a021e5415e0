"""One file, filling the screen."""

from textual.app import ComposeResult

from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import first_line
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.keys import Command
from lamina.tui.keys.notes import FOLLOW
from lamina.tui.keys.search import READER
from lamina.tui.services import Services
from lamina.tui.widgets.document_view import DocumentView, Highlight, Reading, Selection


class ReaderScreen(Base[None]):
    GROUPS = (READER, keys.SELECTION, keys.LEAVING)

    def __init__(
        self, name: str, line: int = 1, highlight: Highlight | None = None, *, as_source: bool = False
    ) -> None:
        super().__init__()
        self._file, self._line, self._highlight = name, line, highlight
        self._view = DocumentView(classes="box")
        self._view.shows_source = as_source
        self._view.name_the_place(name)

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
        reading = self._view.reading
        has_links = reading is not None and ("[[" in reading.page.text or any(b.link for b in reading.formatted[-1:]))
        links = [keys.on_enter("Follow"), FOLLOW] if has_links else []
        return [*links, *(each._replace(in_bar=True) for each in keys.SELECTION.commands), *super().bar_commands()]

    def on_mount(self) -> None:
        self._load()

    def memory_changed(self, memory: Memory) -> None:
        self._load()
        is_there = any(file.name == self._file for file in memory.discovery.files)
        self._view.name_the_place(self._file + ("" if is_there else " (no longer there)"))

    def on_lazy_view_chosen(self) -> None:
        self.services.screens.follow_link(self._view)

    def action_match(self, step: int) -> None:
        if not self._view.next_match(step):
            self.services.tell("There are matches only in a file opened from a search.")

    def _load(self) -> None:
        """The text comes first. Its backlinks follow, since finding them reads every file."""
        services, name = self.services, self._file

        def text() -> Reading | None:
            document = services.current_memory().find(name)
            return Reading.of(document) if document else None

        def linked() -> Reading | None:
            from lamina.tui.reader.backlinks import with_backlinks

            document = (memory := services.current_memory()).find(name)
            return with_backlinks(memory, document) if document else None

        def show(reading: Reading | None) -> None:
            self._view.show_now(reading, None if self._view.reading else self._line, self._highlight)
            self.key_bar.refresh()

        def show_text(reading: Reading | None) -> None:
            show(reading)
            self.call_after_refresh(in_background, self, linked, show, replacing="load")

        in_background(self, *((linked, show) if self._view.reading else (text, show_text)), replacing="load")


def read_file(services: Services, name: str, line: int) -> None:
    """Line 1 stands for the start of the text, below its header."""

    def start() -> int:
        document = services.current_memory().find(name)
        return first_line(document.page) if document and line == 1 else line

    in_background(services.app, start, lambda at: services.push_screen(ReaderScreen(name, at)))
