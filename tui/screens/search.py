"""Search as you type."""

from rich.text import Text
from textual.app import ComposeResult
from textual.widget import Widget

from lamina.core.layers.memory import Memory
from lamina.core.search.rank import Hit, Results, search
from lamina.core.text.dates import local_time
from lamina.core.text.display import one_line
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import counted, plain
from lamina.core.workspace.layer import Layer
from lamina.tui import commands
from lamina.tui.background import in_background
from lamina.tui.commands.finding import SEARCH
from lamina.tui.screens.base import Base
from lamina.tui.screens.reader import ReaderScreen
from lamina.tui.screens.session import SessionScreen
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Reading, Selection
from lamina.tui.widgets.fields import Field
from lamina.tui.widgets.line import Tabs
from lamina.tui.widgets.rows import Row, RowList

_LIMIT = 40
# Sessions are indexed in slices, and each slice can be searched as soon as it is done.
_SLICE_SECONDS = 1.5


class SearchScreen(Base[None]):
    CSS_PATH = "search.tcss"
    GROUPS = (SEARCH, commands.LEAVING)

    def __init__(self) -> None:
        super().__init__()
        self._query = Field(self.lamina.last_query, "Words, half a word, or a question", id="query", select=True)
        self._query.border_title = paint.title("Search")
        self._tabs = Tabs(["all"])
        self._hits = RowList[Hit](classes="box minor", focusable=False)
        self._preview = DocumentView(classes="box major", focusable=False)
        self._results: Results | None = None
        self._answered: tuple[str, Layer | None] | None = None
        self._open_when_answered = self._is_indexing = self._index_again = False

    @property
    def selection(self) -> Selection | None:
        hit = self._hits.value
        return (
            Selection(None if hit.session else self.lamina.workspace.locate(hit.path), hit.line, hit.text)
            if hit
            else None
        )

    @property
    def _asked(self) -> tuple[str, Layer | None]:
        return self._query.value, Layer(self._tabs.labels[self._tabs.current]) if self._tabs.current else None

    def compose(self) -> ComposeResult:
        yield from (self._query, self._tabs, Widget(self._hits, self._preview, classes="split"), self.key_bar)

    def on_mount(self) -> None:
        if self.lamina.memory:
            self.memory_changed(self.lamina.memory)
        self.sessions_changed()

    def sessions_changed(self) -> None:
        self._index_again = self._is_indexing
        if self._is_indexing:
            return
        app, self._is_indexing = self.lamina, True

        def index() -> None:
            with app.progress("Indexing sessions") as progress:
                done_before = last = 0

                def overall(done: int, total: int) -> None:
                    nonlocal last
                    progress(done_before + (last := done), done_before + total)

                while not app.index.catch_up(app.current_memory(), app.library, overall, _SLICE_SECONDS):
                    done_before, last = done_before + last, 0
                    self.call_later(self._search)

        def indexed(_: None) -> None:
            self._is_indexing = False
            self._search()
            if self._index_again:
                self.sessions_changed()

        in_background(self, index, indexed)

    def memory_changed(self, memory: Memory) -> None:
        present, chosen = ({file.layer for file in memory.discovery.files}, self._tabs.labels[self._tabs.current])
        labels = ["all", *(str(layer) for layer in Layer if layer in present or layer is Layer.SESSIONS)]
        self._tabs.set(labels, labels.index(chosen) if chosen in labels else 0)
        self._search()

    def on_input_changed(self) -> None:
        self.lamina.last_query = self._query.value
        self._search()

    def on_tabs_picked(self) -> None:
        self._search()

    def on_lazy_view_moved(self, event: RowList.Moved) -> None:
        if event.view is self._hits:
            self._show_preview()

    def on_lazy_view_chosen(self) -> None:
        self.action_open()

    def action_layer(self, by: int) -> None:
        self._tabs.step(by)

    def action_step(self, by: int) -> None:
        self._hits.action_move(by)

    def action_preview(self, by: int) -> None:
        self._preview.action_page(by)

    def action_open(self) -> None:
        # Enter may come before the last letter's results.
        self._open_when_answered = self._answered != self._asked
        if not self._open_when_answered and self._results and (hit := self._hits.value):
            highlight = self._results.highlight
            self.app.push_screen(
                SessionScreen(hit.session, hit.block or 1, highlight)
                if hit.session
                else ReaderScreen(hit.path, hit.line, highlight)
            )

    def _search(self) -> None:
        app, asked = self.lamina, self._asked

        def find() -> tuple[Results, list[Row[Hit]]]:
            with app.progress("Indexing files") as progress:
                results = search(app.index, app.current_memory(), *asked, _LIMIT, progress, wait_for_sessions=False)
            return results, [_row(hit, results) for hit in results.hits]

        in_background(self, find, lambda found: self._show(asked, *found), replacing="search")

    def _show(self, asked: tuple[str, Layer | None], results: Results, rows: list[Row[Hit]]) -> None:
        same_question, self._results, self._answered = asked == self._answered, results, asked
        if same_question and rows:
            self._hits.update_rows(rows, lambda hit: (hit.path, hit.block))
        else:
            where = f" in {asked[1]}. Tab tries another layer." if asked[1] else "."
            empty = f"No matches{where}" if asked[0].strip() else "Typos and half-typed words are fine."
            self._hits.set_items(rows or [Row(paint.text((empty, "muted")))])
        count = counted(len(rows), "hit") if len(rows) < _LIMIT else f"Best {_LIMIT} hits"
        self._hits.border_title = paint.title(
            count + (f" for “{results.corrected}”" if results.corrected else "") if rows else "Hits"
        )
        self._show_preview()
        if self._open_when_answered:
            self.action_open()

    def _show_preview(self) -> None:
        hit = self._hits.value
        where = (
            "Preview"
            if hit is None
            else f"{hit.title} · {local_time(hit.time or '')}"
            if hit.session
            else f"{hit.path}:{hit.line}"
        )
        self._preview.border_title = paint.title(where)
        if hit and hit.session and self._results:
            wanted = hit.snippet.strip("…")
            line = hit.text.count("\n", 0, max(0, hit.text.find(wanted))) + 1
            self._preview.load_reading(lambda: Reading(Markdown(hit.text)), lambda _: line, self._results.highlight)
        elif hit and self._results:
            self._preview.load(hit.path, hit.line, self._results.highlight)
        else:
            self._preview.clear()


def _row(hit: Hit, results: Results) -> Row[Hit]:
    def marked(content: str, style: str) -> Text:
        line = paint.text((content, style))
        for start, stop in results.highlight(line.plain):
            line.stylize("match", start, stop)
        return line

    snippet = one_line(plain(hit.snippet)).lstrip("#-*> ")
    return Row(
        marked(one_line(hit.title), "bold"),
        hit,
        paint.text((local_time(hit.time or "")[:11], "muted"), (hit.layer, "secondary")),
        paint.text("  ", marked(snippet, "muted")),
    )
