"""The home screen's four panes."""

from collections.abc import Callable

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget

from lamina.core.layers.document import Document
from lamina.core.messages import tr
from lamina.tui.background import in_background
from lamina.tui.home.content import Caption, DocumentPaneContent, ExerciseContent, LearningsContent, Pointer
from lamina.tui.theme import console_for
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Selection
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.paths import fit_path
from lamina.tui.widgets.rows import RowList

_BEFORE_THE_FACTS, _NAME_KEPT = 3, 24


class Pane(Widget):
    WEIGHT = 2
    """Its share of a column."""

    def __init__(self, number: int, name: str, view: DocumentView | None = None) -> None:
        super().__init__(id=name.lower())
        self.number, self._usual_name = number, name
        self._caption = Caption()
        self.hint = Line()
        self.view = view or DocumentView()
        self.height_needed: int | None = None
        """With its border. None if it can use any height."""
        self.rows_while_closed = 0
        """How many rows it would keep in view where only one pane is open."""

    @property
    def is_empty(self) -> bool:
        return self.has_class("-empty")

    @property
    def target(self) -> Widget:
        """Return the widget that takes the focus, unless the pane is empty."""
        return self.view

    @property
    def selection(self) -> Selection | None:
        return self.view.selection

    def compose(self) -> ComposeResult:
        yield self.hint
        yield self.view

    def show_caption(self, caption: Caption) -> None:
        """Set the title, and shrink to it or grow again as it says."""
        self._caption, self.can_focus = caption, caption.when_empty is not None
        if self.can_focus != self.is_empty:
            self.set_class(self.can_focus, "-empty")
        paint.set_border_titles(self, below=caption.footnote)
        self.draw_title()

    def draw_title(self) -> None:
        """Draw the top border: the name at its left, and the figures at its right."""
        caption, is_current = self._caption, self.has_class("-current")
        is_a_line = self.is_empty or (self.screen.has_class("-narrow") and not self.has_class("-open"))
        # Textual pads a title only beside a corner, and a line has none.
        before, after = ("── ", " ") if is_a_line else ("", "")
        width, label = max(0, self.outer_size.width - 6), f"{self.number} {caption.name or tr(self._usual_name)}"
        name = paint.text((f" {label} ", "current") if is_current else (label, "bold"))
        joint = " " if is_current else " · "
        if caption.when_empty is not None:
            title = paint.clipped(paint.text(name, joint, caption.when_empty), width)
        else:
            room = width - name.cell_len - len(joint)
            subject, facts = _fitted(caption, room)
            name = paint.text(name, joint if subject else "", subject)
            fill = (f" {'─' * (width - name.cell_len - facts.cell_len - 2)} ", "primary" if is_current else "rule")
            title = paint.text(name, fill if facts else "", facts)
        parts = paint.text((before, "rule"), title, after).render(console_for(self.app.theme))
        self.border_title = Content.from_rich_text(Text.assemble(*((part.text, part.style or "") for part in parts)))

    def on_resize(self) -> None:
        self.draw_title()

    def on_click(self, event: events.Click) -> None:
        self.screen.call_later(self.screen.run_action, f"pane({self.number - 1})")


def _fitted(caption: Caption, room: int) -> tuple[Text, Text]:
    """Return the subject and the figures for a title. The figures give way first, and then a path's folders."""
    subject = paint.text(caption.subject)
    if subject.cell_len + caption.facts.cell_len + _BEFORE_THE_FACTS <= room:
        return subject, caption.facts
    kept = paint.text(f"…/{caption.subject.rpartition('/')[2]}") if caption.is_a_path else subject[:_NAME_KEPT]
    choices = (caption.brief_facts, caption.facts) if caption.is_a_path else (caption.facts, caption.brief_facts)
    facts = next(
        (each for each in choices if each and kept.cell_len + each.cell_len + _BEFORE_THE_FACTS <= room), Text()
    )
    room -= facts.cell_len + _BEFORE_THE_FACTS if facts else 0
    return paint.text(fit_path(caption.subject, room)) if caption.is_a_path else paint.clipped(subject, room), facts


class DocumentPane(Pane):
    _later: Callable[[], Callable[[int], Text]] | None = None

    def fill(self, content: DocumentPaneContent) -> None:
        self.show_caption(content.caption)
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
        super().__init__(number, name, DocumentView(id="preview", focusable=False, has_cursor=False))
        self.stages = Line()
        self.files = RowList[Document](id="files")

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
        self.show_caption(content.caption)
        self.stages.show(content.stages)
        self.hint.show(content.hint)
        self.files.update_rows(content.files, lambda document: document.name)
        self.view.set_class(bool(content.files), "-below-files")
        selected = self.files.value
        if selected and content.reading and selected is not content.reading.document:
            self.view.load(selected.name)
        else:
            self.view.show(content.reading)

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
        self.show_caption(content.caption)
        self.hint.show(content.hint)
        self.height_needed = len(content.rows) + bool(content.hint) + 2
        if self.rows.cursor:
            self.rows.update_rows(content.rows, lambda pointer: pointer.text)
        else:  # candidates arrive above the lessons, and the cursor stays at the top
            self.rows.set_items(content.rows)
