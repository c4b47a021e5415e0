"""Reading a document: formatted or as source, whole or as an outline, with search matches marked."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from rich.console import Console
from rich.text import Text

from lamina.core.layers.document import Document
from lamina.core.messages import tr
from lamina.core.text.markdown import Markdown
from lamina.tui.background import in_background
from lamina.tui.keys import SELECTION
from lamina.tui.services import services_of
from lamina.tui.widgets import paint
from lamina.tui.widgets.blocks import Block, Form, formatted_blocks, source_blocks
from lamina.tui.widgets.lazy_view import LazyView

Highlight = Callable[[str], list[tuple[int, int]]]


class Selection(NamedTuple):
    """The file, line and text that the edit and copy keys act on."""

    path: Path | None
    line: int
    text: str


class Reading:
    """A text cut into blocks, ready to show. Make it in background work."""

    def __init__(self, page: Markdown, document: Document | None = None, extra: Sequence[Block] = ()) -> None:
        self.page, self.document = page, document
        self.identity: object = document.path if document else None
        """Equal for two versions of one text."""
        self._language = "" if document is None or document.is_prose else document.path.suffix[1:]
        self._notes = [Block(Form.QUIET, 0, 0, note) for note in _notices_above_text(document)]
        body = source_blocks(page, self._language) if self._language else formatted_blocks(page)
        self.formatted = [*self._notes, *body, *extra]
        self.headings = [index for index, block in enumerate(self.formatted) if block.form is Form.HEADING]

    @classmethod
    def of(cls, document: Document, extra: Sequence[Block] = ()) -> "Reading":
        """Cut a document into blocks, with `extra` ones after it."""
        return cls(document.page, document, extra)

    @cached_property
    def source(self) -> list[Block]:
        """Return the blocks of the source view."""
        return [*self._notes, *source_blocks(self.page, self._language)]


ReadingT = TypeVar("ReadingT", bound=Reading)


class DocumentView(LazyView[Block]):
    def __init__(
        self, *, id: str | None = None, classes: str = "", focusable: bool = True, has_cursor: bool = True
    ) -> None:
        super().__init__(id=id, classes=classes, focusable=focusable, has_cursor=has_cursor)
        self.reading: Reading | None = None
        self.shows_source = False
        self._highlight: Highlight | None = None
        self._awaited = object()
        self._unfolded: set[str] | None = None
        """In an outline, the headings that are open. None while the whole text shows."""

    def show(
        self,
        reading: Reading | None,
        line: int | None = None,
        highlight: Highlight | None = None,
        *,
        outline: bool = False,
    ) -> None:
        """Show a text. A new version of the same file keeps its place, unless a line is asked for."""
        same = reading is not None and self.reading is not None and reading.identity == self.reading.identity
        self.reading, self._highlight = reading, highlight
        if not same:
            self._unfolded = set() if outline and reading and len(reading.headings) > 1 else None
        self.set_items(self._blocks_to_show(), None if same and line is None else 0)
        if line is not None:
            self.go_to_line(line)

    def load(self, name: str, line: int | None = None, highlight: Highlight | None = None) -> None:
        """Read a memory file in the background, and show it."""
        services, shown = services_of(self), self.reading

        def read_document() -> Reading | None:
            document = services.current_memory().find(name)
            if shown and shown.document is document:
                return shown
            return Reading.of(document) if document else None

        self.load_reading(read_document, lambda _: line, highlight)

    def load_reading(
        self,
        read: Callable[[], ReadingT | None],
        line: Callable[[ReadingT], int | None] = lambda _: None,
        highlight: Highlight | None = None,
    ) -> None:
        """Call `read` in the background and show its result, unless something newer is shown meanwhile."""

        def show_if_still_awaited(reading: ReadingT | None) -> None:
            if self._awaited is ticket:
                self.show(reading, line(reading) if reading else None, highlight)

        ticket = self._awaited = object()
        in_background(self, read, show_if_still_awaited, replacing="load")

    def show_now(self, reading: Reading | None, line: int | None = None, highlight: Highlight | None = None) -> None:
        """Show a text at once, in place of whatever is still being loaded."""
        self._awaited = object()
        self.show(reading, line, highlight)

    def clear(self) -> None:
        self.show_now(None)

    def go_to_line(self, line: int) -> None:
        index = max(0, bisect_right(self.items, line - 1, key=lambda block: block.start) - 1)
        while index and self.items[index - 1].start == line - 1 and self.items[index - 1].selectable:
            index -= 1
        if self.items:
            self.jump_to(index, 2 if self._highlight else 0)

    @property
    def selection(self) -> Selection | None:
        if self.reading is None:
            return None
        block = self.items[self.cursor] if self.items else Block(Form.BLANK, 0, 0, "")
        if block.link:
            return Selection(services_of(self).workspace.locate(block.link), 1, block.link)
        lines = self.reading.page.lines
        text = "\n".join(lines[block.start : block.stop]).rstrip()
        path = self.reading.document.path if self.reading.document else None
        return Selection(path, min(block.start + 1, max(1, len(lines))), text)

    def toggle_source(self) -> None:
        reading, self.shows_source = self.reading, not self.shows_source
        in_background(
            self, lambda: reading and reading.source, lambda _: self._rebuild_keeping_place(), replacing="source"
        )

    def toggle_outline(self) -> None:
        self._unfolded = set() if self._unfolded is None else None
        self._rebuild_keeping_place()

    def next_match(self, step: int) -> bool:
        """Go to the next block with a match, round the end if need be."""
        highlight, blocks, start = self._highlight, self.items, self.cursor
        if highlight is None or not blocks:
            return False

        def find_next_match() -> int | None:
            order = ((start + step * offset) % len(blocks) for offset in range(1, len(blocks) + 1))
            return next((index for index in order if highlight(blocks[index].source)), None)

        def jump_to_match(index: int | None) -> None:
            if index is not None and blocks is self.items:
                self.jump_to(index)

        in_background(self, find_next_match, jump_to_match, replacing="match")
        return True

    def action_choose(self) -> None:
        """Fold or unfold the section on a heading. Elsewhere, report the choice."""
        block = self.current
        if block is None or block.form is not Form.HEADING or self.reading is None or self._is_title(block):
            super().action_choose()
            return
        if self._unfolded is None:
            self._unfolded = {self.reading.formatted[index].source for index in self.reading.headings}
        self._unfolded ^= {block.source}
        self.set_items(self._blocks_to_show(), None)
        # The heading is gone if the source view was still on its way, or one of the same name above it has folded too.
        self.cursor = max(0, bisect_right(self.items, block.start, key=lambda each: each.start) - 1)
        self.cursor = next((index for index, each in enumerate(self.items) if each is block), self.cursor)

    def item_lines(self, item: Block, width: int, console: Console) -> list[Text]:
        mark = ""
        if item.form is Form.HEADING and self._unfolded is not None and not self._is_title(item):
            mark = "  " * max(0, item.level - 2) + ("▾ " if item.source in self._unfolded else "▸ ")
        if item.link:
            return [paint.clipped(paint.text(("  ↗ ", "muted"), item.source), width)]
        lines = item.lines(width, console, mark)
        for line in lines:
            for start, stop in self._highlight(line.plain) if self._highlight else ():
                line.stylize("match", start, stop)
        return lines

    def _is_title(self, block: Block) -> bool:
        return (
            block.level == 1 and self.reading is not None and block is self.reading.formatted[self.reading.headings[0]]
        )

    def _rebuild_keeping_place(self) -> None:
        selection = self.selection
        self.set_items(self._blocks_to_show())
        if selection and selection.line > 1:
            self.go_to_line(selection.line)

    def _blocks_to_show(self) -> list[Block]:
        if self.reading is None:
            return []
        if self.shows_source or self._unfolded is None:
            return self.reading.source if self.shows_source else self.reading.formatted
        blocks, headings = self.reading.formatted, self.reading.headings
        shown = [block for block in blocks[: headings[0]] if block.stop == 0] if headings else blocks
        hidden_until = 0
        for index, end in zip(headings, [*headings[1:], len(blocks)], strict=False):
            heading = blocks[index]
            if heading.start < hidden_until or self._is_title(heading):
                continue
            is_open = heading.source in self._unfolded
            shown += blocks[index:end] if is_open else [heading]
            hidden_until = hidden_until if is_open else heading.stop
        return shown or blocks


def _notices_above_text(document: Document | None) -> list[str]:
    if document is None:
        return []
    notes = [
        tr("⚠ Warning: {path}: {message}.", path=notice.path, message=notice.message) for notice in document.notices
    ]
    if document.is_secret:
        way_in = tr("{key} opens it in your editor.", key=SELECTION.key("edit"))
        return [
            tr("“{title}” is tagged SECRET, so only its title is shown. {way_in}", title=document.title, way_in=way_in)
        ]
    if document.sensitivity.is_restricted:
        notes.append(tr("{name}: shown here, never given to Claude.", name=document.sensitivity.name))
    return notes or ([] if document.page.text.strip() else [tr("This file is empty.")])
