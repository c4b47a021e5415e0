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

    def refresh(self, memory: Memory, progress: Progress | None = None, *, sessions: bool = True) -> None:
        """Bring each index up to date. Another workspace that cannot be read is left out."""
        self._own.current(memory, progress)
        if sessions:
            self._own.catch_up(memory, progress=progress)
        self.refresh_others(progress, sessions=sessions)
        if self._way is not Exit.SCREEN:
            every = [(self._own, memory), *self.others.values()]
            self._narrowed = [NarrowedIndex(i, HeldBack(each, self._way), sessions=sessions) for i, each in every]

    @property
    def held_back(self) -> tuple[int, int]:
        """How many files and exchanges are left out of searches. No query changes it, so it tells nothing of them."""
        return sum(each.held_files for each in self._narrowed), sum(each.held_blocks for each in self._narrowed)

    def refresh_others(self, progress: Progress | None = None, *, sessions: bool = True) -> None:
        """Bring the other workspaces' indexes up to date, if the search covers them."""
        home, others = self._own.workspace, {}
        for root, _ in other_workspaces(home) if self._everywhere else ():
            with suppress(UserError, OSError):
                index = self.others[root][0] if root in self.others else Index(Workspace.at(root, home.homes))
                index.current(memory := Memory(index.workspace), progress)
                if sessions:
                    index.catch_up(memory, progress=progress)
                others[root] = index, memory
        self.others = others

    def search(
        self,
        memory: Memory,
        text: str,
        layer: Layer | None = None,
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
