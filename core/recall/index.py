"""The prepared index: one SQLite file, from which a prompt reads only the rows for its own terms."""

import json
import os
import sqlite3
import zlib
from array import array
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from lamina.core.recall.model import Recallable, Weights
from lamina.core.workspace.file_cache import state_of


class Basis(NamedTuple):
    """What an index was made from: paths, each with its state at the time."""

    root: str
    settings: dict[str, str]
    """The files that decide what may be recalled. Once one has changed, nothing in the index can be trusted."""
    files: dict[str, str]
    """The files that it may quote, by name."""
    folders: dict[str, str]

    @property
    def is_trusted(self) -> bool:
        return all(state_of(path) == state for path, state in self.settings.items())

    @property
    def is_current(self) -> bool:
        has_no_new_file = all(listing_of(path) == listing for path, listing in self.folders.items())
        return self.is_trusted and has_no_new_file and all(map(self.is_unchanged, self.files))

    def is_unchanged(self, name: str) -> bool:
        """True if this file is still what the index quotes."""
        return state_of(os.path.join(self.root, name)) == self.files.get(name)


class RecallIndex:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.basis = Basis(*json.loads(database.execute("SELECT json FROM basis").fetchone()[0]))

    @classmethod
    def of(cls, found: Sequence[Recallable], weights: Mapping[str, Weights], basis: Basis) -> "RecallIndex":
        """Make an index in memory."""
        database = sqlite3.connect(":memory:")
        database.executescript(
            "CREATE TABLE basis (json); CREATE TABLE recallables (number INTEGER PRIMARY KEY, json);"
            "CREATE TABLE terms (term PRIMARY KEY, in_texts, in_files) WITHOUT ROWID;"
        )
        packed = ((term, *map(_packed, weights[term])) for term in sorted(weights))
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

    def weights(self, terms: Iterable[str]) -> list[Weights]:
        """Return the weights of those of these terms that the index has."""
        ask = "SELECT in_texts, in_files FROM terms WHERE term = ?"
        return [Weights(*map(_unpacked, row)) for term in terms for row in self._database.execute(ask, [term])]

    def recallable(self, number: int) -> Recallable:
        [stored] = self._database.execute("SELECT json FROM recallables WHERE number = ?", [number]).fetchone()
        return Recallable(*json.loads(stored))


def _packed(weights: dict[int, float]) -> bytes:
    return array("I", weights).tobytes() + array("f", weights.values()).tobytes()


def _unpacked(packed: bytes) -> dict[int, float]:
    half = len(packed) // 2
    return dict(zip(array("I", packed[:half]), array("f", packed[half:]), strict=True))


def listing_of(folder: str) -> str:
    """Return a checksum of the names in a folder. Its time would not do: every save by renaming changes that."""
    with suppress(OSError):
        return str(zlib.crc32(os.fsencode("/".join(sorted(os.listdir(folder))))))
    return ""
