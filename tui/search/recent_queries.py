"""The queries that led somewhere, kept for each workspace in the user's data folder."""

from collections.abc import Callable

from lamina.core.privacy.credentials import mask
from lamina.core.workspace.storage import Record
from lamina.tui.background import in_background
from lamina.tui.services import Services

_KEPT = 50


class RecentQueries:
    def __init__(self, services: Services) -> None:
        self._services, self._autosave = services, services.autosave("searches")
        self.queries: list[str] = []
        """The latest first."""
        self._is_loaded = False

    def load(self, done: Callable[[], object]) -> None:
        def merge_saved_queries(record: Record | None) -> None:
            kept, added = (record or {}).get("queries"), self.queries
            self.queries = [each for each in kept if isinstance(each, str)] if isinstance(kept, list) else []
            self._is_loaded = True
            for query in reversed(added):
                self.add(query)
            done()

        in_background(self._services.app, self._autosave.read, merge_saved_queries)

    def add(self, query: str) -> None:
        """Put a query first in the list and save it, unless it holds a credential."""
        query = " ".join(query.split())
        if query and mask(query) == query and self.queries[:1] != [query]:
            self.queries = [query, *(each for each in self.queries if each != query)][:_KEPT]
            if self._is_loaded:
                self._autosave.keep({"queries": self.queries})

    def clear(self) -> None:
        self.queries = []
        self._autosave.keep(None)
