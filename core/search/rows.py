"""What the index holds: one row per passage. A `unit` is what becomes one hit: a file, an exchange or a commit."""

from hashlib import blake2b
from typing import NamedTuple

import tantivy

from lamina.core.search.searched_layers import COMMIT_PREFIX, SESSION_PREFIX, Beside
from lamina.core.workspace.layer import Layer


class StoredRow(NamedTuple):
    """A row of the index, read back."""

    path: str
    line: int
    """For a session or a commit, the slice's number."""
    text: str
    layer: str
    standing: str
    about: str
    """With tabs between: a file's title and the passage's heading, a commit's subject and time, or an exchange's
    number, line, time and key."""

    @classmethod
    def at(cls, searcher: tantivy.Searcher, address: tantivy.DocAddress) -> "StoredRow":
        """Read the row at this address."""
        row = searcher.doc(address).to_dict()
        layer, standing, about = row["about"][0].decode().split("\t", 2)
        return cls(row["path"][0], row["line"][0], row["text"][0].decode(), layer, standing, about)

    @property
    def session(self) -> str | None:
        """The ID of the session that the row is from, or None for a file."""
        is_exchange = self.layer == Layer.SESSIONS and self.path.startswith(SESSION_PREFIX)
        return self.path.removeprefix(SESSION_PREFIX) if is_exchange else None

    @property
    def commit(self) -> str | None:
        """The short hash of the commit whose message this is."""
        return self.path.removeprefix(COMMIT_PREFIX) if self.layer == Beside.COMMITS else None

    @property
    def title(self) -> str:
        return self.about.partition("\t")[0]

    @property
    def heading(self) -> str:
        return "" if self.session else self.about.partition("\t")[2]


def exchange_unit(session_id: str, number: int) -> int:
    """Return the unit ID that all the rows of one exchange share."""
    return digest(f"{session_id}/{number}".encode())


def digest(content: bytes) -> int:
    """Hash bytes to a 63-bit integer, which SQLite can hold too."""
    return int.from_bytes(blake2b(content, digest_size=8).digest()) >> 1


def encodable(text: str) -> str:
    """Replace the lone surrogates that stand for undecodable bytes, so that the text can be encoded as UTF-8."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
