"""Search as you type."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from textual.app import ComposeResult
from textual.widget import Widget

from lamina.core.layers.docs import doc_at
from lamina.core.layers.memory import Memory
from lamina.core.messages import in_english, tr, tr_count
from lamina.core.search.hits import Hit, format_hits_with_sources
from lamina.core.search.rank import Results
from lamina.core.search.searched_layers import Beside, SearchedLayer
from lamina.core.text.dates.parse import local_time
from lamina.core.text.markdown import Markdown
from lamina.core.workspace.layer import Layer
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.finder import finder_of
from lamina.tui.keys import Command
from lamina.tui.keys.search import SEARCH
from lamina.tui.reader.screen import ReaderScreen
from lamina.tui.search import messages as wording
from lamina.tui.search.commit_screen import CommitScreen
from lamina.tui.search.hit_list import HitList, key_of
from lamina.tui.search.messages import Asked
from lamina.tui.search.recent_queries import RecentQueries
from lamina.tui.sessions.one_session import SessionScreen
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Reading, Selection
from lamina.tui.widgets.fields import Field
from lamina.tui.widgets.line import Line, Tabs

_LIMIT = 40
# A file this small is previewed together with the hits, in one frame. A larger one must not hold them up.
_QUICK_PREVIEW = 30_000
_FORGET = "\0forget"


class SearchScreen(Base[None]):
    CSS_PATH = "screen.tcss"
    GROUPS = (SEARCH, keys.LEAVING)

    def __init__(self) -> None:
        super().__init__()
        self._query = Field(self.services.last_query, tr("Words, half a word, or a question"), id="query", select=True)
        self._layers: list[SearchedLayer | None] = [None]
        self._tabs = Tabs([tr("all")])
        self._hits = HitList(classes="box minor", focusable=False)
        self._preview = DocumentView(classes="box major", focusable=False)
        self._partial = Line()
        self._finder, self._recent = finder_of(self.services), RecentQueries(self.services)
        self._marked: dict[object, Hit] = {}
        self._results: Results | None = None
        self._shown: Asked | None = None
        self._is_final = False
        self._waiting: list[Callable[[], object]] = []

    @property
    def selection(self) -> Selection | None:
        hit = self._hits.hit
        return hit and Selection(
            self.services.workspace.locate(hit.path) if hit.is_of_a_file else None, hit.line, hit.text
        )

    @property
    def _current_query(self) -> Asked:
        layer = self._layers[self._tabs.current]
        return Asked(self._query.value, layer, self._finder.everywhere, self._finder.wants_meaning)

    def compose(self) -> ComposeResult:
        yield from (self._query, self._tabs, Widget(self._hits, self._preview, classes="split"))
        yield from (self._partial, self.key_bar)

    def offers(self, action: str) -> bool:
        has_hit = self._hits.hit is not None
        return {
            "open": self._hits.current is not None,
            "mark": has_hit,
            "edit": bool(self._hits.hit and self._hits.hit.is_of_a_file),
            "copy_hits": has_hit or bool(self._marked),
            "recent": bool(self._recent.queries),
            "context": bool(self._query.value.strip()),
        }.get(action, True)

    def bar_commands(self) -> list[Command]:
        hit = self._hits.hit
        titles = {
            "open": tr("Switch and open") if hit and hit.workspace else "",
            "copy_hits": tr("Copy {number}", number=len(self._marked)) if self._marked else "",
        }
        return keys.retitled(super().bar_commands(), titles)

    def on_mount(self) -> None:
        self._finder.changed = self._index_changed
        self._recent.load(lambda: None if self._query.value.strip() else self._run_search())
        self.memory_changed(self.services.memory)
        if self.services.memory:
            self.services.reload()  # only the memory's folders are watched, and a doc may be new

    def on_unmount(self) -> None:
        if self._finder.changed == self._index_changed:
            self._finder.changed = lambda: None

    def sessions_changed(self) -> None:
        self._finder.keep_up()

    def memory_changed(self, memory: Memory | None) -> None:
        self._list_layers()
        self._finder.keep_up()
        self._run_search()

    def on_input_changed(self) -> None:
        self.services.last_query = self._query.value
        self._run_search()

    def on_tabs_picked(self) -> None:
        self._run_search()

    def on_lazy_view_moved(self, event: HitList.Moved) -> None:
        if event.view is self._hits:
            self._show_preview()

    def on_lazy_view_chosen(self) -> None:
        self.action_open()

    def action_back(self) -> None:
        if self._hits.hit:
            self._recent.add(self._query.value)
        self.leave()

    def action_layer(self, by: int) -> None:
        """Search only the next or previous layer."""
        self._tabs.step(by)

    def action_step(self, by: int) -> None:
        self._run_when_results_current(lambda: self._hits.action_move(by), may_be_early=True)

    def action_preview(self, by: int) -> None:
        """Scroll the preview by a page."""
        self._preview.action_page(by)

    def action_open(self) -> None:
        self._run_when_results_current(self._open_selected)

    def action_mark(self) -> None:
        self._run_when_results_current(self._toggle_mark)

    def action_unmark(self) -> None:
        self._marked = {}
        if self._results:
            self._list_hits(self._results, stay=True)
            self.key_bar.refresh()

    def action_copy_hits(self) -> None:
        self._run_when_results_current(self._copy_marked_or_selected)

    def action_edit(self) -> None:
        self._run_when_results_current(super().action_edit)

    def action_recent(self) -> None:
        def repeat_or_forget(query: str | None) -> None:
            if query == _FORGET:
                self._recent.clear()
                self._run_search()
            elif query:
                self._set_query(query)

        if self._recent.queries:
            options = [*(Option(each, each) for each in self._recent.queries), Option(tr("Forget them all"), _FORGET)]
            self.app.push_screen(Picker(tr("Recent searches"), options), repeat_or_forget)
        else:
            self.services.tell(tr("There are no recent searches yet."))

    def action_everywhere(self) -> None:
        """Switch between searching this workspace and all of them."""
        self._finder.everywhere ^= True
        self.memory_changed(self.services.memory)

    def action_meaning(self) -> None:
        """Switch semantic search on or off."""
        from lamina.tui.search.messages import ensure_search_model

        finder = self._finder

        def set_semantic_search(on: bool) -> None:
            finder.wants_meaning = on
            finder.keep_up()
            finder.changed()

        set_semantic_search(False) if finder.wants_meaning else ensure_search_model(
            self.services, lambda: set_semantic_search(True)
        )

    def action_context(self) -> None:
        """Open the context screen, with the query as its topic."""
        from lamina.tui.context.screen import ContextScreen

        if topic := self._query.value.strip():
            self._recent.add(topic)
            self.app.push_screen(ContextScreen(topic=topic))
        else:
            self.services.tell(tr("Type a topic first."))

    def _run_when_results_current(self, act: Callable[[], object], *, may_be_early: bool = False) -> None:
        """Run `act` once the hits shown are those of the current query. A key may come before they do."""
        if self._shown == self._current_query and (self._is_final or may_be_early) and not self._waiting:
            act()
        else:
            self._waiting.append(act)
            if not self._finder.is_current:
                self._finder.keep_up()

    def _index_changed(self) -> None:
        self._list_layers()
        self._run_search()

    def _list_layers(self) -> None:
        memory, chosen = self.services.memory, self._layers[self._tabs.current]
        self._layers = [None, *(self._finder.layers(memory) if memory else ())]
        labels = [tr(layer) if layer else tr("all") for layer in self._layers]
        self._tabs.set(labels, self._layers.index(chosen) if chosen in self._layers else 0)

    def _set_query(self, query: str) -> None:
        self._query.value = query
        self._query.cursor_position = len(query)

    def _open_selected(self) -> None:
        if query := self._hits.recent_query:
            self._set_query(query)
        elif (hit := self._hits.hit) and self._results and self.is_active:
            self._recent.add(self._query.value)
            highlight, services = self._results.highlight, self.services

            def open_in_reader() -> None:
                name = services.workspace.name_of(services.workspace.locate(hit.path))
                if hit.session:
                    services.push_screen(SessionScreen(hit.session, hit.block or 1, highlight))
                elif hit.commit:
                    services.push_screen(CommitScreen(hit, highlight))
                else:
                    services.push_screen(ReaderScreen(name, hit.line, highlight))

            def open_after_switching() -> None:
                services.push_screen(SearchScreen())
                open_in_reader()

            services.switch_workspace(Path(hit.workspace), open_after_switching) if hit.workspace else open_in_reader()

    def _toggle_mark(self) -> None:
        if (hit := self._hits.hit) and self._results:
            if self._marked.pop(key_of(hit), None) is None:
                self._marked[key_of(hit)] = hit
            self._recent.add(self._query.value)
            self._list_hits(self._results, stay=True)
            self._hits.action_move(1)

    def _copy_marked_or_selected(self) -> None:
        if not (hits := list(self._marked.values()) or list(filter(None, [self._hits.hit]))):
            self.services.tell(tr("There is nothing here to copy."))
            return
        self._recent.add(self._query.value)
        what = tr_count("{count:,} hit, with its source.", "{count:,} hits, with their sources.", len(hits))
        restricted = {name for _, view in self.services.index.views() for name in view.manifest.restricted}
        if any(hit.path in restricted for hit in hits):
            what += tr(" Some of it is private or personal.")
        self.services.copy(
            in_english(format_hits_with_sources, hits), lambda copied: self.services.tell(f"{what} {copied.message}")
        )

    def _run_search(self) -> None:
        finder, asked, shown = self._finder, self._current_query, self._preview.reading

        def search_and_read_first() -> tuple[Results, bool, Reading | None]:
            is_final = finder.is_current
            results = finder.search(asked.text, asked.layer, _LIMIT)
            first = self._preview_of_hit(results.hits[0], shown, _QUICK_PREVIEW) if results.hits else None
            return results, is_final, first

        self._update_query_titles()
        in_background(self, search_and_read_first, lambda found: self._show_results(asked, *found), replacing="search")

    def _show_results(self, asked: Asked, results: Results, is_final: bool, first: Reading | None) -> None:
        stay, self._results, self._shown, self._is_final = asked == self._shown, results, asked, is_final
        self._list_hits(results, stay=stay)
        self._show_preview(None if self._hits.cursor else first)
        if is_final and asked == self._current_query:
            waiting, self._waiting = self._waiting, []
            for act in waiting:
                act()

    def _list_hits(self, results: Results, *, stay: bool) -> None:
        paint.set_border_titles(self._hits, *wording.hit_list_titles(results, _LIMIT, len(self._marked)))
        self._update_query_titles()
        asked = self._shown or self._current_query
        if results.hits:
            self._hits.show(
                results.hits, results.highlight, self._marked, stay=stay, whole=asked.layer is Layer.SESSIONS
            )
        elif not asked.text.strip():
            self._hits.set_items(wording.empty_query_rows(self._recent.queries))
        else:
            self._hits.set_items(wording.no_match_rows(asked, results, is_final=self._is_final))

    def _update_query_titles(self) -> None:
        paint.set_border_titles(self._query, *wording.query_box_titles(self._current_query, self._results))

    def _show_preview(self, ready: Reading | None = None) -> None:
        hit, results, shown = self._hits.hit, self._results, self._preview.reading
        self.key_bar.refresh()
        self._partial.show(wording.partial_match(self._current_query, results, hit) if hit and results else None)
        if hit is None or results is None:
            self._preview.name_the_place(tr("Preview"))
            paint.set_border_titles(self._preview, below="")
            self._preview.clear()
            return
        where = hit.source.removeprefix(f"{Path(hit.workspace).parent.as_posix()}/") if hit.workspace else hit.source
        linked = f"{SEARCH.key('follow')}: {', '.join(Path(path).stem for path in hit.related)}" if hit.related else ""
        self._preview.name_the_place(f"{hit.title} · {local_time(hit.time or '')}" if hit.session else where)
        paint.set_border_titles(self._preview, below=linked)
        line = hit.text.count("\n", 0, max(0, hit.text.find(hit.snippet.strip("…")))) + 1 if hit.session else hit.line
        if ready:
            self._preview.show_now(ready, line, results.highlight)
        else:
            self._preview.load_reading(lambda: self._preview_of_hit(hit, shown), lambda _: line, results.highlight)

    def _preview_of_hit(self, hit: Hit, shown: Reading | None, at_most: float = float("inf")) -> Reading | None:
        if not hit.is_of_a_file:
            return Reading(Markdown(hit.text)) if len(hit.text) <= at_most else None
        memory = self._finder.memory_of(hit)
        path = memory.workspace.locate(hit.path)
        is_shown = shown is not None and shown.identity == path
        with suppress(OSError):
            if is_shown or path.stat().st_size <= at_most:
                is_a_doc, before = hit.layer == Beside.DOCS, shown.document if shown and is_shown else None
                if document := doc_at(memory, path, before) if is_a_doc else memory.at(path):
                    return shown if shown and shown.document is document else Reading.of(document)
        return None
