"""Bringing the index's sessions up to date. Of a session that only grew, only the end is indexed again."""

import time
from collections.abc import Callable

import tantivy

from lamina.core.errors import UserError
from lamina.core.layers.held_back.exchanges import HeldExchangeCache
from lamina.core.layers.memory import Memory
from lamina.core.layers.repeated_lines import level_repeated_in
from lamina.core.layers.sessions import exchange_sensitivity
from lamina.core.pace import Progress
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.search.manifest import INCOMPLETE, Indexed, Manifest
from lamina.core.search.new_rows import exchange_rows
from lamina.core.search.rows import exchange_unit
from lamina.core.search.schema import SCHEMA
from lamina.core.search.searched_layers import SESSION_PREFIX
from lamina.core.sessions.library import Library, Listed
from lamina.core.sessions.model import Exchange, Session


class SessionSync:
    """One update of the sessions' shard, which stops early if its time runs out."""

    def __init__(
        self,
        memory: Memory,
        library: Library,
        state: str,
        secret: list[str],
        progress: Progress | None,
        seconds: float | None,
    ) -> None:
        self._library, self._state, self._secret, self._progress = library, state, secret, progress
        self._deadline = time.monotonic() + seconds if seconds else float("inf")
        self._memory, self.is_complete = memory, True

    def update(self, writer: tantivy.IndexWriter, manifest: Manifest) -> None:
        """Index the changed sessions, remove the deleted ones, and record both in the manifest."""
        indexed, present = manifest.sessions(), set()
        held = HeldExchangeCache(self._memory)
        try:
            for listed, session in self._library.each(self._progress, to_the_end=True):
                present.add(name := listed.summary.id)
                known = indexed.get(name)
                if known and (known.signature, known.path) == (listed.signature, listed.path):
                    continue
                try:
                    whole = session or self._library.session(listed)
                    indexed[name] = _index_session(writer, listed, whole, known, self._is_secret)
                    held.of(listed, lambda: whole)  # noqa: B023  # or an agent's first search would read it again
                except (UserError, FileNotFoundError):
                    present.remove(name)
                if time.monotonic() > self._deadline:
                    self.is_complete = False
                    break
        finally:
            self._library.save()
            held.save()
        for name in indexed.keys() - present if self.is_complete else ():
            writer.delete_documents_by_term("path", SESSION_PREFIX + name)
            del indexed[name]
        manifest.sessions_state = self._state if self.is_complete else INCOMPLETE
        manifest.secret = self._secret
        manifest.set_sessions(indexed)

    def _is_secret(self, exchange: Exchange) -> bool:
        """True if the exchange is tagged SECRET, or has read or repeats a SECRET file."""
        if exchange.tag and exchange.sensitivity is Sensitivity.SECRET:
            return True
        if not self._secret:
            return False
        by_name = exchange_sensitivity(exchange, dict.fromkeys(self._secret, Sensitivity.SECRET))
        return Sensitivity.SECRET in (by_name, level_repeated_in(self._memory, exchange.text))


def _index_session(
    writer: tantivy.IndexWriter,
    listed: Listed,
    session: Session,
    known: Indexed | None,
    is_secret: Callable[[Exchange], bool],
) -> Indexed:
    """Index a session's new exchanges, up to the first SECRET one, and return its record for the manifest."""
    name, start, title = session.summary.id, 0, session.summary.title
    if known and known.rewrites == listed.rewrites and 0 < known.blocks <= len(session.blocks):
        start = known.blocks - 1
        writer.delete_documents_by_query(tantivy.Query.term_query(SCHEMA, "unit", exchange_unit(name, start)))
    elif known:
        writer.delete_documents_by_term("path", SESSION_PREFIX + name)
    for number, exchange in enumerate(session.blocks):
        if is_secret(exchange):
            break  # any later exchange may repeat it
        for row in exchange_rows(name, number, exchange) if number >= start else ():
            writer.add_document(row)
    return Indexed(title, listed.path, listed.signature, listed.rewrites, len(session.blocks))
