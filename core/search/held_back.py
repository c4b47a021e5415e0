"""Narrows an index to what one way out may have, before anything is ranked.

The other rows are not found, counted or taken for spellings. So no hit, score or correction tells what they say.
"""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import tantivy
from tantivy import Occur, Query

from lamina.core.layers.held_back.cache_keys import restricted_among, state_of_files
from lamina.core.layers.held_back.files import HELD_BACK, HeldBack
from lamina.core.search.index import Index
from lamina.core.search.manifest import INCOMPLETE
from lamina.core.search.retrieval import one_of, without
from lamina.core.search.rows import digest, encodable, exchange_unit
from lamina.core.search.schema import SCHEMA
from lamina.core.search.shard import Shard, View
from lamina.core.workspace.storage import store

# Raise the number when the reading of tags changes.
_CACHE, _SESSIONS_CACHE = "held-files-1", "held-sessions-1"


class NarrowedIndex(Index):
    """An index as it is now, without what is held back. It is only for searching."""

    def __init__(self, index: Index, held: HeldBack, *, sessions: bool = True, beside: bool = True) -> None:
        vars(self).update(vars(index))
        self.held_files = self.held_blocks = self.held_commits = 0
        self._views: list[tuple[Shard, View]] = []
        for shard, view in index.views():
            if shard is index.files:
                self.held_files = len(units := _held_file_units(held))
                self._views.append((shard, _NarrowedView(view, units) if units else view))
            elif shard is index.talk:
                self._views += [(shard, self._narrow_sessions(view, held))] if sessions else []
            elif beside:
                units = [digest(encodable(name).encode()) for name in view.manifest.restricted]
                self.held_files += len(units) if shard is index.docs else 0
                self.held_commits += len(units) if shard is index.commits else 0
                self._views.append((shard, _NarrowedView(view, units) if units else view))

    def views(self) -> list[tuple[Shard, View]]:
        return self._views

    def _narrow_sessions(self, view: View, held: HeldBack) -> View:
        """Return the sessions' view without the exchanges and titles that are held back."""
        units, titles = _held_session_units(view, held)
        self.held_blocks = len(units)
        if not units:
            return view
        narrowed = _NarrowedView(view, units)
        narrowed.manifest = replace(view.manifest)
        indexed = view.manifest.sessions()
        narrowed.manifest.set_sessions(indexed | {name: indexed[name]._replace(title=HELD_BACK) for name in titles})
        return narrowed


def _held_session_units(view: View, held: HeldBack) -> tuple[list[int], list[str]]:
    """Return the unit IDs of the held-back exchanges, and the sessions whose title is held back. It is cached."""
    memory, indexed_state = held.memory, view.manifest.sessions_state
    path, state = memory.workspace.cache / _SESSIONS_CACHE, f"{indexed_state} {state_of_files(memory)}"
    with suppress(OSError, ValueError, KeyError, TypeError):
        units, titles, reads = json.loads(path.read_bytes())[state]
        if not restricted_among(memory, reads):
            return units, titles
    units, titles, reads = _find_held_sessions(view, held)
    if indexed_state != INCOMPLETE:
        with suppress(OSError):
            store(path, json.dumps({state: [units, titles, reads]}).encode(), durable=False)
    return units, titles


def _find_held_sessions(view: View, held: HeldBack) -> tuple[list[int], list[str], list[str]]:
    """Return the held-back units and titles, and the files on which a new tag would change that."""
    from lamina.core.layers.held_back.exchanges import held_exchanges
    from lamina.core.sessions.library import Library

    library = Library(held.memory.workspace)
    listing = library.listing()
    found, rewrites = held_exchanges(held.memory, library, listing), {e.summary.id: e.rewrites for e in listing}
    units: list[int] = []
    titles = []
    for name, session in view.manifest.sessions().items():
        # The index can be behind, and then its numbers may stand for other exchanges.
        own = found[name] if rewrites.get(name) == session.rewrites else None
        units += [exchange_unit(name, number) for number in (own.blocks if own else range(session.blocks))]
        if own is None or own.has_title:
            titles.append(name)
    return units, titles, sorted({name for each in found.values() for name in each.open_reads})


def _held_file_units(held: HeldBack) -> list[int]:
    """Return the unit IDs of the held-back files. It takes reading every file, so it is cached until one changes."""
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
