"""Bringing the index's sessions up to date. Of a session that only grew, only the end is indexed again."""

import time

import tantivy

from lamina.core.errors import UserError
from lamina.core.layers.sessions import block_sensitivity
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.search.manifest import INCOMPLETE, Indexed, Manifest
from lamina.core.search.rows import SESSION_PREFIX, block_rows, block_unit
from lamina.core.search.schema import SCHEMA
from lamina.core.sessions.library import Library, Listed
from lamina.core.sessions.model import Session
from lamina.core.workspace.progress import Progress


class SessionSync:
    def __init__(
        self, library: Library, state: str, secret: list[str], progress: Progress | None, seconds: float | None
    ) -> None:
        self._library, self._state, self._secret, self._progress = library, state, secret, progress
        self._deadline = time.monotonic() + seconds if seconds else float("inf")
        self.is_complete = True

    def update(self, writer: tantivy.IndexWriter, manifest: Manifest) -> None:
        indexed, present = manifest.sessions(), set()
        secret = dict.fromkeys(self._secret, Sensitivity.SECRET)
        try:
            for listed, session in self._library.each(self._progress):
                present.add(name := listed.summary.id)
                known = indexed.get(name)
                if known and (known.signature, known.path) == (listed.signature, listed.path):
                    continue
                try:
                    indexed[name] = _index(writer, listed, session or self._library.session(listed), known, secret)
                except (UserError, FileNotFoundError):
                    present.remove(name)
                if time.monotonic() > self._deadline:
                    self.is_complete = False
                    break
        finally:
            self._library.save()
        for name in indexed.keys() - present if self.is_complete else ():
            writer.delete_documents_by_term("path", SESSION_PREFIX + name)
            del indexed[name]
        manifest.sessions_state = self._state if self.is_complete else INCOMPLETE
        manifest.secret = self._secret
        manifest.set_sessions(indexed)


def _index(
    writer: tantivy.IndexWriter,
    listed: Listed,
    session: Session,
    known: Indexed | None,
    secret: dict[str, Sensitivity],
) -> Indexed:
    name, start, title = session.summary.id, 0, session.summary.title
    if known and known.rewrites == listed.rewrites and 0 < known.blocks <= len(session.blocks):
        start = known.blocks - 1
        writer.delete_documents_by_query(tantivy.Query.term_query(SCHEMA, "unit", block_unit(name, start)))
    elif known:
        writer.delete_documents_by_term("path", SESSION_PREFIX + name)
    for number, block in enumerate(session.blocks):
        if (block.tag or secret) and block_sensitivity(block, secret) is Sensitivity.SECRET:
            break  # any later exchange may repeat it
        for row in block_rows(name, number, block) if number >= start else ():
            writer.add_document(row)
    return Indexed(title, listed.path, listed.signature, listed.rewrites, len(session.blocks))
