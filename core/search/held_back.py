"""Narrows an index to what one way out may have, before anything is ranked.

The other rows are not found, counted or taken for spellings. So no hit, score or correction tells what they say.
"""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import tantivy
from tantivy import Occur, Query

from lamina.core.layers.held_back.files import HELD_BACK, HeldBack
from lamina.core.search.index import Index
from lamina.core.search.retrieval import one_of, without
from lamina.core.search.rows import digest, encodable, exchange_unit
from lamina.core.search.schema import SCHEMA
from lamina.core.search.shard import Shard, View
from lamina.core.workspace.storage import store

# Raise the number when the reading of tags changes.
_CACHE = "held-files-1"


class NarrowedIndex(Index):
    """An index as it is now, without what is held back. It is only for searching."""

    def __init__(self, index: Index, held: HeldBack, *, sessions: bool = True) -> None:
        vars(self).update(vars(index))
        self.held_files = self.held_blocks = 0
        self._views: list[tuple[Shard, View]] = []
        for shard, view in index.views():
            if shard is index.files:
                self.held_files = len(units := _held_file_units(held))
                self._views.append((shard, _NarrowedView(view, units) if units else view))
            elif sessions:
                self._views.append((shard, self._narrow_sessions(view, held)))

    def views(self) -> list[tuple[Shard, View]]:
        return self._views

    def _narrow_sessions(self, view: View, held: HeldBack) -> View:
        """Return the sessions' view without the exchanges and titles that are held back."""
        from lamina.core.layers.held_back.exchanges import held_exchanges
        from lamina.core.sessions.library import Library

        library, indexed = Library(self.workspace), view.manifest.sessions()
        listing = library.listing()
        talks, rewrites = held_exchanges(held.memory, library, listing), {e.summary.id: e.rewrites for e in listing}
        units: list[int] = []
        for name, session in indexed.items():
            # The index can be behind, and then its numbers may stand for other exchanges.
            talk = talks[name] if rewrites.get(name) == session.rewrites else None
            units += [exchange_unit(name, number) for number in (talk.blocks if talk else range(session.blocks))]
            if talk is None or talk.has_title:
                indexed[name] = session._replace(title=HELD_BACK)
        self.held_blocks = len(units)
        if not units:
            return view
        narrowed = _NarrowedView(view, units)
        narrowed.manifest = replace(view.manifest)
        narrowed.manifest.set_sessions(indexed)
        return narrowed


def _held_file_units(held: HeldBack) -> list[int]:
    """Return the unit IDs of the held-back files. It takes reading every file, so it is cached until one changes."""
    from lamina.core.layers.held_back.exchanges import state_of_files

    memory = held.memory
    path, state = memory.workspace.cache / _CACHE, f"{held.way.name} {state_of_files(memory)}"
    with suppress(OSError, ValueError, KeyError, TypeError):
        return [int(unit) for unit in json.loads(path.read_bytes())[state]]
    units = [digest(encodable(file.name).encode()) for file in memory.discovery.files if held.file(file)]
    with suppress(OSError):
        store(path, json.dumps({state: units}).encode(), durable=False)
    return units


class _NarrowedSearcher:
    """A tantivy searcher that neither finds nor counts the rows of some units."""

    def __init__(self, searcher: tantivy.Searcher, units: list[int]) -> None:
        self._searcher, self._held = searcher, one_of("unit", units)

    def search(self, query: Query, *arguments: Any, **options: Any) -> tantivy.SearchResult:
        narrowed = Query.boolean_query([(Occur.Must, query), (Occur.MustNot, self._held)])
        return self._searcher.search(narrowed, *arguments, **options)

    def doc_freq(self, field: str, term: str | int) -> int:
        """Count the rows that have this term and are not held back."""
        if not self._searcher.doc_freq(field, term):
            return 0
        found: Any = self.search(Query.term_query(SCHEMA, field, term, "basic"), 1, count=True)
        return int(found.count)

    def terms_with_prefix(self, field: str, prefix: str, limit: int | None = None) -> list[tuple[str, int]]:
        return self._searcher.terms_with_prefix(field, prefix, filter_query=without(self._held), limit=limit)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._searcher, name)


class _NarrowedView(View):
    """A view of a shard that leaves out some units."""

    def __init__(self, whole: View, units: list[int]) -> None:
        super().__init__(cast("tantivy.Searcher", _NarrowedSearcher(whole.searcher, units)), whole.manifest)
        self.whole = whole
