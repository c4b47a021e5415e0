"""What a search covers: this workspace, or every one that Lamina has opened."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.search.index import Index
from lamina.core.search.rank import Results, answer, healing
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.opened import other_workspaces
from lamina.core.workspace.progress import Progress
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lamina.core.search.meaning import Meaning


class Scope:
    def __init__(self, index: Index, *, everywhere: bool = False) -> None:
        self._own, self._everywhere = index, everywhere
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

    def refresh_others(self, progress: Progress | None = None, *, sessions: bool = True) -> None:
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
        self, memory: Memory, text: str, layer: Layer | None = None, limit: int = 20, meaning: "Meaning | None" = None
    ) -> Results:
        """This does not wait for indexing, unless the search finds an index damaged."""
        return healing(lambda: answer(self.indexes, text, layer, limit, meaning), lambda: self.rebuild(memory))

    def rebuild(self, memory: Memory) -> None:
        for index in self.indexes:
            index.reset()
        self.refresh(memory)
