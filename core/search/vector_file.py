"""Vectors on disk, filed under a digest of their text, so that an edit or a rename costs only the text that is new."""

import sqlite3
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from lamina.core.search.shard import remove_from_cache
from lamina.core.workspace.storage import make_private_folder

_WAIT_SECONDS = 2
_AT_ONCE = 500
_SET_UP = """
PRAGMA secure_delete = ON;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, digest INTEGER UNIQUE, whole BLOB, tokens BLOB
);
"""

Rows = list[Any]


class VectorFile:
    """A SQLite cache of vectors. A damaged one is started again, and a busy or unwritable one reads as empty."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()

    def since(self, last_id: int) -> Rows:
        """Return the ID, digest and whole-passage vector of each row that was added after this one."""
        query = "SELECT id, digest, whole FROM passages WHERE id > ? ORDER BY id"
        return self._in_transaction(lambda db: db.execute(query, (last_id,)).fetchall())

    def tokens(self, digests: Sequence[int]) -> dict[int, bytes]:
        """Return the packed token vectors of these passages, by digest."""

        def read(db: sqlite3.Connection) -> Rows:
            batches = (digests[start : start + _AT_ONCE] for start in range(0, len(digests), _AT_ONCE))
            query = "SELECT digest, tokens FROM passages WHERE digest IN ({})"
            return [row for batch in batches for row in db.execute(query.format(",".join("?" * len(batch))), batch)]

        return dict(self._in_transaction(read))

    def add(self, rows: Sequence[tuple[int, bytes, bytes]]) -> None:
        """Store rows of (digest, whole-passage vector, token vectors), skipping those already there."""
        query = "INSERT OR IGNORE INTO passages (digest, whole, tokens) VALUES (?, ?, ?)"
        self._in_transaction(lambda db: db.executemany(query, rows).fetchall())

    def keep_only(self, digests: Collection[int]) -> None:
        """Delete the vectors of all other passages. Much of a deleted text could be worked out from them."""

        def prune(db: sqlite3.Connection) -> Rows:
            gone = [row for row in db.execute("SELECT digest FROM passages").fetchall() if row[0] not in digests]
            return db.executemany("DELETE FROM passages WHERE digest = ?", gone).fetchall()

        self._in_transaction(prune)

    def _in_transaction(self, work: Callable[[sqlite3.Connection], Rows]) -> Rows:
        """Run `work` on the database, once more after deleting it if it is damaged. Returns no rows on failure."""
        with self._lock, suppress(OSError):
            for _ in range(2):
                try:
                    make_private_folder(self._path.parent)
                    with closing(sqlite3.connect(self._path, timeout=_WAIT_SECONDS)) as db, db:
                        db.executescript(_SET_UP)
                        return work(db)
                except sqlite3.Error as error:
                    if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                        break
                    remove_from_cache(self._path)
        return []
