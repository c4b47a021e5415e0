"""One file, filling the screen."""

from textual.app import ComposeResult

from lamina.core.layers.docs import find_document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import first_line
from lamina.core.messages import tr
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
        return [*links, *(each._replace(in_bar=True) for each in keys.SELECTION.commands[:3]), *super().bar_commands()]

    def on_mount(self) -> None:
        self._load_file()

    def memory_changed(self, memory: Memory) -> None:
        self._load_file()
        is_there = memory.has(self._file) or self._file in memory.discovery.unclaimed
        self._view.name_the_place(self._file + ("" if is_there else tr(" (no longer there)")))

    def on_lazy_view_chosen(self) -> None:
        self.services.screens.follow_link(self._view)

    def action_match(self, step: int) -> None:
        """Go to the next or previous match of the search."""
        if not self._view.next_match(step):
            self.services.tell(tr("There are matches only in a file opened from a search."))

    def _load_file(self) -> None:
        """Show the file's text, and then its backlinks, since finding those reads every file."""
        services, name = self.services, self._file

        def read_text() -> Reading | None:
            document = find_document(services.current_memory(), name)
            return Reading.of(document) if document else None

        def read_with_backlinks() -> Reading | None:
            from lamina.tui.reader.backlinks import with_backlinks

            document = (memory := services.current_memory()).find(name)
            return with_backlinks(memory, document) if document else read_text()

        def show_reading(reading: Reading | None) -> None:
            self._view.show_now(reading, None if self._view.reading else self._line, self._highlight)
            self.key_bar.refresh()

        def show_text_first(reading: Reading | None) -> None:
            show_reading(reading)
            self.call_after_refresh(in_background, self, read_with_backlinks, show_reading, replacing="load")

        if self._view.reading:
            in_background(self, read_with_backlinks, show_reading, replacing="load")
        else:
            in_background(self, read_text, show_text_first, replacing="load")


def read_file(services: Services, name: str, line: int) -> None:
    """Open a file in the reader at a line. Line 1 stands for the start of the text, below its header."""

    def starting_line() -> int:
        document = services.current_memory().find(name)
        return first_line(document.page) if document and line == 1 else line

    in_background(services.app, starting_line, lambda at: services.push_screen(ReaderScreen(name, at)))
