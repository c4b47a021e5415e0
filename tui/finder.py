"""The app's search: what it covers, whether it goes by meaning, and the indexing that keeps it current."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.pace import paced_by
from lamina.core.search.hits import Hit
from lamina.core.search.rank import Results, retry_after_repair
from lamina.core.search.scope import Scope
from lamina.core.search.searched_layers import SearchedLayer
from lamina.tui.background import in_background
from lamina.tui.services import Services

if TYPE_CHECKING:
    from lamina.core.search.meaning import SemanticRanker

# Long work is done in slices. Each can be searched as soon as it is done, and an edited file waits for one at most.
_SLICE_SECONDS = 1.5


class Finder:
    """Runs searches and keeps the index current. It outlives the search screen; get it from `finder_of`."""

    def __init__(self, services: Services) -> None:
        self._services, self._index, self._library = services, services.index, services.library
        self._scopes = {everywhere: Scope(self._index, everywhere=everywhere) for everywhere in (False, True)}
        self.everywhere = False
        self.meaning: SemanticRanker | None = None
        self.wants_meaning = services.workspace.user_config.search.semantic
        self.changed: Callable[[], object] = lambda: None
        """Called whenever the same query could have other results."""
        self._is_working = self._again = False

    @property
    def is_current(self) -> bool:
        """True if the index has the files as the app last read them."""
        return self._services.memory is not None and self._index.has(self._services.memory)

    def search(self, text: str, layer: SearchedLayer | None, limit: int) -> Results:
        """Search what has been indexed so far. Call it in background work."""
        meaning = self.meaning if self.wants_meaning else None
        with paced_by(None):  # it may have to repair the index, which the next key must not cut short
            return self._scopes[self.everywhere].search(self._services.current_memory(), text, layer, limit, meaning)

    def layers(self, memory: Memory) -> list[SearchedLayer]:
        """Return the layers that have anything to search."""
        return self._scopes[self.everywhere].layers(memory)

    def ready_meaning(self) -> "SemanticRanker | None":
        """Return the semantic search, with its vectors built, or None if it is off. Call it in background work."""
        from lamina.core.search.semantic import build_vectors, load_semantic_ranker

        meaning = (self.meaning or load_semantic_ranker(self._index.workspace, None)) if self.wants_meaning else None
        if meaning:
            build_vectors(meaning, self._scopes[False], self._indexed_memory(), None)
        return meaning

    def memory_of(self, hit: Hit) -> Memory:
        """Return the memory of the workspace that a hit is in."""
        others = (memory for root, (_, memory) in self._scopes[True].others.items() if str(root) == hit.workspace)
        return next(others, None) or self._services.current_memory()

    def keep_up(self) -> None:
        """Index whatever has changed, in the background."""
        self._again = self._is_working
        if not self._is_working:
            self._is_working = True
            in_background(
                self._services.app,
                self._index_all,
                self._indexing_finished,
                self._indexing_failed,
                replacing="indexing",
            )

    @paced_by(None)  # whoever types is waiting for this
    def _index_all(self) -> None:
        services, index = self._services, self._index
        self._run_in_slices(tr("Indexing files"), lambda progress: True)
        self._run_in_slices(tr("Indexing docs and commits"), self._index_docs_and_commits)
        self._run_in_slices(
            tr("Indexing sessions"),
            lambda progress: index.catch_up(self._indexed_memory(), self._library, progress, _SLICE_SECONDS),
        )
        if self.everywhere:
            self._run_in_slices(tr("Indexing workspaces"), self._index_other_workspaces)
        with services.progress(tr("Wiping deleted text")) as progress:
            index.current(self._indexed_memory(), progress, thorough=True)
            if index.docs.view and index.docs.view.manifest.lingering_since:
                index.follow_project(self._indexed_memory(), progress, thorough=True)
        if self.wants_meaning:
            from lamina.core.search.meaning import SemanticRanker

            meaning = self.meaning = self.meaning or SemanticRanker(index.workspace)

            def build_some_vectors(progress: Callable[[int, int], None]) -> bool:
                indexes = self._scopes[self.everywhere].indexes
                is_overtaken = self._again or not self.wants_meaning
                return is_overtaken or not retry_after_repair(
                    lambda: meaning.build(indexes, progress, _SLICE_SECONDS), rebuild_indexes
                )

            def rebuild_indexes() -> None:
                self._scopes[self.everywhere].rebuild(self._indexed_memory())

            self._run_in_slices(tr("Building vectors"), build_some_vectors)

    def _index_docs_and_commits(self, progress: Callable[[int, int], None]) -> bool:
        self._index.follow_project(self._indexed_memory(), progress)
        return True

    def _index_other_workspaces(self, progress: Callable[[int, int], None]) -> bool:
        self._scopes[True].refresh_others(progress)
        return True

    def _run_in_slices(self, label: str, step: Callable[[Callable[[int, int], None]], bool]) -> None:
        """Call `step` until it returns True, showing progress and indexing changed files before each call."""
        with self._services.progress(label) as progress:
            done_before = last = 0

            def report_overall_progress(done: int, total: int) -> None:
                nonlocal last
                progress(done_before + (last := done), done_before + total)

            is_done = False
            while not is_done:
                before = self._index_state()
                self._index.current(
                    self._indexed_memory(), lambda done, total: progress(done, total, tr("Indexing files"))
                )
                is_done = step(report_overall_progress)
                done_before, last = done_before + last, 0
                if done_before or before != self._index_state():
                    self._services.app.call_later(lambda: self.changed())

    def _index_state(self) -> object:
        """Return a value that changes whenever the indexes do."""
        return self.is_current, [view for index in self._scopes[True].indexes for _, view in index.views()]

    def _indexed_memory(self) -> Memory:
        """Return the memory of this finder's own workspace, even if the app has switched to another."""
        memory = self._services.memory
        return memory if memory and memory.root == self._index.workspace.root else Memory(self._index.workspace)

    def _indexing_finished(self, _: None = None) -> None:
        self._is_working = False
        if self._again:
            self.keep_up()
        elif self.wants_meaning:
            self.changed()

    def _indexing_failed(self, error: UserError) -> None:
        self._is_working, self.wants_meaning = False, self.wants_meaning and self.meaning is not None
        self._services.show_error(error)
        self.changed()


def finder_of(services: Services) -> Finder:
    """Return the app's finder. After a switch of workspace it is a new one, with the same switches."""
    if (before := services.finder) is None or before._index is not services.index:
        services.finder = Finder(services)
        if before:
            services.finder.everywhere, services.finder.wants_meaning = before.everywhere, before.wants_meaning
    return cast(Finder, services.finder)
