"""The prepared index: one SQLite file, from which a prompt reads only the rows for its own terms."""

import json
import os
import sqlite3
import zlib
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from lamina.core.recall.model import Postings, Recallable
from lamina.core.workspace.file_cache import state_of


class Basis(NamedTuple):
    """What an index was made from: paths, each with its state at the time."""

    root: str
    settings: dict[str, str]
    """The files that decide what may be recalled. Once one has changed, nothing in the index can be trusted."""
    files: dict[str, str]
    """The memory files, by name."""
    folders: dict[str, str]

    @property
    def is_trusted(self) -> bool:
        return all(state_of(path) == state for path, state in self.settings.items())

    @property
    def is_current(self) -> bool:
        has_no_new_file = all(listing_of(path) == listing for path, listing in self.folders.items())
        return self.is_trusted and has_no_new_file and all(map(self.is_unchanged, self.files))

    def is_unchanged(self, name: str) -> bool:
        """True if this memory file is still what the index quotes."""
        return state_of(os.path.join(self.root, name)) == self.files.get(name)


class RecallIndex:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.basis = Basis(*json.loads(database.execute("SELECT json FROM basis").fetchone()[0]))

    @classmethod
    def of(cls, found: Sequence[Recallable], postings: Postings, basis: Basis) -> "RecallIndex":
        """Make an index in memory."""
        database = sqlite3.connect(":memory:")
        database.executescript(
            "CREATE TABLE basis (json); CREATE TABLE recallables (number INTEGER PRIMARY KEY, json);"
            "CREATE TABLE terms (term PRIMARY KEY, numbers, weights) WITHOUT ROWID;"
        )
        packed = (
            (term, array("I", uses).tobytes(), array("f", uses.values()).tobytes())
            for term, uses in sorted(postings.items())
        )
        with database:
            database.execute("INSERT INTO basis VALUES (?)", [json.dumps(basis)])
            database.executemany("INSERT INTO recallables VALUES (?, ?)", enumerate(map(json.dumps, found)))
            database.executemany("INSERT INTO terms VALUES (?, ?, ?)", packed)
        return cls(database)

    @classmethod
    def at(cls, path: str) -> "RecallIndex | None":
        """Open a stored index, or return None if it is missing or damaged."""
        if not os.path.isfile(path):
            return None
        database = sqlite3.connect(path)
        try:
            return cls(database)
        except (sqlite3.Error, ValueError, TypeError):
            database.close()
            return None

    def content(self) -> bytes:
        """Return the bytes of its file."""
        return self._database.serialize()

    def close(self) -> None:
        self._database.close()

    def postings(self, terms: Iterable[str]) -> Postings:
        """Return the weights of those of these terms that the index has."""
        ask = "SELECT term, numbers, weights FROM terms WHERE term = ?"
        rows = (row for term in terms for row in self._database.execute(ask, [term]))
        return {term: dict(zip(array("I", at), array("f", weights), strict=True)) for term, at, weights in rows}

    def recallable(self, number: int) -> Recallable:
        [stored] = self._database.execute("SELECT json FROM recallables WHERE number = ?", [number]).fetchone()
        return Recallable(*json.loads(stored))


def listing_of(folder: str) -> str:
    """Return a checksum of the names in a folder. Its time would not do: every save by renaming changes that."""
    with suppress(OSError):
        return str(zlib.crc32(os.fsencode("/".join(sorted(os.listdir(folder))))))
    return ""
