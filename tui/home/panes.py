"""The home screen's four panes."""

from collections.abc import Callable

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget

from lamina.core.layers.document import Document
from lamina.tui.background import in_background
from lamina.tui.home.content import DocumentPaneContent, ExerciseContent, LearningsContent, Pointer
from lamina.tui.theme import console_for
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Selection
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.rows import RowList


class Pane(Widget):
    def __init__(self, number: int, name: str) -> None:
        super().__init__(id=name.lower())
        self._label, self._subject, self._facts = f"{number} {name}", "", Text()
        self.hint = Line()
        self.view = DocumentView()

    @property
    def target(self) -> Widget:
        """Return the widget that takes the focus."""
        return self.view

    @property
    def selection(self) -> Selection | None:
        return self.view.selection

    def compose(self) -> ComposeResult:
        yield self.hint
        yield self.view

    def caption(self, subject: str, facts: Text) -> None:
        """Set the subject and the figures in the pane's title."""
        self._subject, self._facts = subject, facts
        self.draw_title()

    def draw_title(self) -> None:
        """Draw the top border: the name at its left, and the figures at its right."""
        is_open, console = self.has_class("-current"), console_for(self.app.theme)
        # Textual pads a title only beside a corner, and a stacked pane has none.
        before, after = ("── ", " ") if not is_open and self.screen.has_class("-narrow") else ("", "")
        width = max(0, self.outer_size.width - 6)
        label = (f" {self._label} ", "current") if is_open else (self._label, "bold")
        facts = paint.clipped(self._facts, max(0, width - len(label[0]) - 3))
        name = paint.text(label, f" {'· ' if not is_open else ''}{self._subject}" if self._subject else "")
        name = paint.clipped(name, width - facts.cell_len - 3)
        fill = (f" {'─' * (width - name.cell_len - facts.cell_len - 2)} ", "primary" if is_open else "rule")
        whole = paint.text((before, "rule"), name, fill if facts else "", facts, after)
        resolved = Text.assemble(*((part.text, part.style or "") for part in whole.render(console)))
        self.border_title = Content.from_rich_text(resolved)

    def on_resize(self) -> None:
        self.draw_title()

    def on_click(self, event: events.Click) -> None:
        self.screen.call_later(self.screen.run_action, f"pane({int(self._label[0]) - 1})")


class DocumentPane(Pane):
    _later: Callable[[], Callable[[int], Text]] | None = None

    def fill(self, content: DocumentPaneContent) -> None:
        self.caption(content.subject, content.facts)
        is_new = self.view.reading is None  # later, the reader keeps their place
        self.view.show(content.reading, content.line if is_new else None, outline=content.outline)
        self._later = content.later
        if content.later is None:
            self.hint.show(content.hint)
        elif not self.hint.lines(1):
            self.hint.show(lambda width: Text())  # its row is kept free, so that nothing jumps
        self.call_after_refresh(self._load_slow_top_line)

    def _load_slow_top_line(self) -> None:
        if later := self._later:
            in_background(
                self, later, lambda line: self.hint.show(line) if later is self._later else None, replacing="later"
            )


class ExercisePane(Pane):
    def __init__(self, number: int, name: str) -> None:
        super().__init__(number, name)
        self.stages = Line()
        self.files = RowList[Document](id="files")
        self.view = DocumentView(id="preview", focusable=False, has_cursor=False)

    @property
    def target(self) -> Widget:
        return self.files

    @property
    def selection(self) -> Selection | None:
        document = self.files.value
        return Selection(document.path, 1, document.page.text) if document else self.view.selection

    def compose(self) -> ComposeResult:
        yield from (self.stages, self.hint, self.files, self.view)

    def fill(self, content: ExerciseContent) -> None:
        self.caption(content.subject, content.facts)
        self.stages.show(content.stages)
        self.hint.show(content.hint)
        self.files.update_rows(content.files, lambda document: document.name)
        self.view.set_class(bool(content.files), "-below-files")
        selected = self.files.value
        if selected and content.reading and selected is not content.reading.document:
            self.view.load(selected.name)
        else:
            self.view.show(content.reading, content.line)

    def on_lazy_view_moved(self) -> None:
        if self.files.value:
            self.view.load(self.files.value.name)


class LearningsPane(Pane):
    def __init__(self, number: int, name: str) -> None:
        super().__init__(number, name)
        self.rows = RowList[Pointer]()

    @property
    def target(self) -> Widget:
        return self.rows

    @property
    def selection(self) -> Selection | None:
        pointer = self.rows.value
        return Selection(pointer.path, pointer.line, pointer.text) if pointer else None

    def compose(self) -> ComposeResult:
        yield from (self.hint, self.rows)

    def fill(self, content: LearningsContent) -> None:
        self.caption(content.subject, content.facts)
        self.hint.show(content.hint)
        if self.rows.cursor:
            self.rows.update_rows(content.rows, lambda pointer: pointer.text)
        else:  # candidates arrive above the lessons, and the cursor stays at the top
            self.rows.set_items(content.rows)
