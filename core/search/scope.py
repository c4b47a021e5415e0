"""What a search covers: this workspace, or every one that Lamina has opened."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lamina.core.errors import UserError
from lamina.core.layers.held_back.files import HeldBack
from lamina.core.layers.memory import Memory
from lamina.core.pace import Progress
from lamina.core.privacy.policy import Exit
from lamina.core.search.held_back import NarrowedIndex
from lamina.core.search.index import Index
from lamina.core.search.rank import Results, retry_after_repair, search_indexes
from lamina.core.search.searched_layers import SEARCHED_LAYERS, Beside, SearchedLayer
from lamina.core.search.shard import Shard
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.recent import other_workspaces
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lamina.core.search.meaning import SemanticRanker


class Scope:
    """The indexes that a search covers, narrowed to what may leave by the given way."""

    def __init__(self, index: Index, *, everywhere: bool = False, way: Exit = Exit.SCREEN) -> None:
        self._own, self._everywhere, self._way = index, everywhere, way
        self._narrowed: list[NarrowedIndex] = []
        self.others: dict[Path, tuple[Index, Memory]] = {}

    @property
    def indexes(self) -> list[Index]:
        return [self._own, *(index for index, _ in self.others.values())]

    def refresh(
        self,
        memory: Memory,
        progress: Progress | None = None,
        *,
        layer: SearchedLayer | None = None,
        beside: bool = True,
    ) -> None:
        """Bring up to date what a search of this layer, or of all, needs. Without `beside`, that is only memory."""
        sessions, beside = layer in (None, Layer.SESSIONS), beside and (layer is None or isinstance(layer, Beside))
        _bring_up_to_date(self._own, memory, progress, sessions, beside)
        self.refresh_others(progress, sessions=sessions, beside=beside)
        if self._way is not Exit.SCREEN:
            self._narrowed = [
                NarrowedIndex(index, HeldBack(each, self._way), sessions=sessions, beside=beside)
                for index, each in [(self._own, memory), *self.others.values()]
            ]

    @property
    def held_back(self) -> tuple[int, int, int]:
        """How many files, exchanges and commits are left out. No query changes it, so it tells nothing of them."""
        return (
            sum(each.held_files for each in self._narrowed),
            sum(each.held_blocks for each in self._narrowed),
            sum(each.held_commits for each in self._narrowed),
        )

    def layers(self, memory: Memory) -> list[SearchedLayer]:
        """Return the layers that have anything to search, as far as they are indexed."""
        memories = [memory, *(each for _, each in self.others.values())]
        present: set[SearchedLayer] = {
            layer for layer in Layer for each in memories if any(file.size for file in each.files(layer))
        }
        for index in self.indexes:
            layer_of: dict[Shard, SearchedLayer]
            layer_of = {index.talk: Layer.SESSIONS, index.docs: Beside.DOCS, index.commits: Beside.COMMITS}
            present |= {layer_of[shard] for shard, view in index.views() if view.rows and shard in layer_of}
        return [layer for layer in SEARCHED_LAYERS if layer in present]

    def refresh_others(self, progress: Progress | None = None, *, sessions: bool = True, beside: bool = True) -> None:
        """Bring the other workspaces' indexes up to date, if the search covers them. One that fails is left out."""
        home, others = self._own.workspace, {}
        for root, _ in other_workspaces(home) if self._everywhere else ():
            with suppress(UserError, OSError):
                index = self.others[root][0] if root in self.others else Index(Workspace.at(root, home.homes))
                _bring_up_to_date(index, memory := Memory(index.workspace), progress, sessions, beside)
                others[root] = index, memory
        self.others = others

    def search(
        self,
        memory: Memory,
        text: str,
        layer: SearchedLayer | None = None,
        limit: int = 20,
        meaning: "SemanticRanker | None" = None,
    ) -> Results:
        """Search the indexes as of the last `refresh`. It waits for indexing only if it finds one damaged."""

        def attempt() -> Results:
            return search_indexes(
                self.indexes if self._way is Exit.SCREEN else self._narrowed, text, layer, limit, meaning
            )

        return retry_after_repair(attempt, lambda: self.rebuild(memory))

    def rebuild(self, memory: Memory) -> None:
        """Delete every index in the scope, and build it again."""
        for index in self.indexes:
            index.reset()
        self.refresh(memory)


def _bring_up_to_date(index: Index, memory: Memory, progress: Progress | None, sessions: bool, beside: bool) -> None:
    index.current(memory, progress)
    if beside:
        index.follow_project(memory, progress)
    if sessions:
        index.catch_up(memory, progress=progress)
