"""A shard's passages as vectors: one for the whole passage, to find it by, and one for each token, to rank it by."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from tantivy import DocAddress

from lamina.core.search.embedding import Embedder, unit_length
from lamina.core.search.rows import StoredRow
from lamina.core.search.shard import View
from lamina.core.search.vector_file import VectorFile

if TYPE_CHECKING:
    from lamina.core.search.embedding import Vectors

_BATCH = 16


class VectorStore:
    """Makes, stores and compares a shard's vectors: a byte per dimension for a passage, a sign bit for a token."""

    def __init__(self, path: Path, embedder: Embedder) -> None:
        self._file, self._embedder = VectorFile(path), embedder
        self._lock = threading.RLock()
        self._last_id = 0
        self._places: dict[int, int] = {}
        self._digests: list[int] = []
        self._matrix: Vectors = np.empty((0, embedder.dimensions), np.float32)
        self._wanted: tuple[View | None, dict[int, DocAddress]] = (None, {})

    def missing(self, view: View) -> dict[int, DocAddress]:
        """Return the passages without vectors, newest first, after loading any that another process has made."""
        if self._wanted[0] is not view:
            self._wanted = (view, view.digests())
            if view.manifest.is_complete:
                self._file.keep_only(self._wanted[1])
        with self._lock:
            rows = self._file.since(self._last_id)
            self._add_to_matrix([(digest, whole) for _, digest, whole in rows])
            self._last_id = rows[-1][0] if rows else self._last_id
        return {digest: address for digest, address in self._wanted[1].items() if digest not in self._places}

    def build(self, view: View, passages: dict[int, DocAddress]) -> Iterator[int]:
        """Make and save vectors in batches, yielding each batch's size. Stopping at any point loses nothing."""
        waiting = list(passages.items())
        for start in range(0, len(waiting), _BATCH):
            batch = waiting[start : start + _BATCH]
            rows = [
                (digest, *self._quantised_vectors(StoredRow.at(view.searcher, address).text))
                for digest, address in batch
            ]
            self._file.add(rows)
            self._add_to_matrix([(digest, whole) for digest, whole, _ in rows])
            yield len(rows)

    def cosines(self, query: "Vectors", also: Sequence[int], nearest: int) -> dict[int, float]:
        """Return the query's cosine, by digest, with the nearest passages and those of `also` that have a vector."""
        with self._lock:
            values = self._matrix[: len(self._digests)] @ query
            best = np.argpartition(-values, nearest)[:nearest] if len(values) > nearest else np.arange(len(values))
            places = [*best.tolist(), *(self._places[digest] for digest in also if digest in self._places)]
            return {self._digests[place]: float(values[place]) for place in places}

    def token_likeness(self, query: "Vectors", weights: "Vectors", digests: Sequence[int]) -> dict[int, float]:
        """Score passages, by digest: match each query token with the passage's nearest, and sum those by weight."""
        size = self._embedder.dimensions
        width = (size + 7) // 8
        stored = {key: bits for key, bits in self._file.tokens(digests).items() if bits and len(bits) % width == 0}
        if not stored:
            return {}
        packed = np.frombuffer(b"".join(stored.values()), np.uint8).reshape(-1, width)
        ones = np.unpackbits(packed, axis=1, count=size).astype(np.float32)
        likeness = (2 * (ones @ query.T) - query.sum(axis=1)) / np.sqrt(size)
        starts = np.cumsum([0, *(len(bits) // width for bits in stored.values())])[:-1]
        return dict(zip(stored, (np.maximum.reduceat(likeness, starts) @ weights).tolist(), strict=True))

    def _quantised_vectors(self, text: str) -> tuple[bytes, bytes]:
        """Embed a text, and return its whole vector and its token vectors as packed bytes."""
        tokens = self._embedder.token_vectors(text)
        whole = tokens.mean(axis=0)
        scaled = np.round(whole / max(1e-9, np.abs(whole).max()) * 127).astype(np.int8)
        return scaled.tobytes(), np.packbits(tokens > 0, axis=1).tobytes()

    def _add_to_matrix(self, rows: list[tuple[int, bytes]]) -> None:
        with self._lock:
            size, used = self._embedder.dimensions, len(self._digests)
            new = {digest: whole for digest, whole in rows if digest not in self._places and len(whole) == size}
            if used + len(new) > len(self._matrix):
                self._matrix = np.resize(self._matrix, ((used + len(new)) * 5 // 4, size))
            vectors = np.frombuffer(b"".join(new.values()), np.int8).reshape(-1, size).astype(np.float32)
            self._matrix[used : used + len(new)] = unit_length(vectors)
            self._places |= {digest: place for place, digest in enumerate(new, used)}
            self._digests += new
