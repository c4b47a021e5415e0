"""One tantivy index in the cache. Any process may read it at any time, and writers take turns."""

import itertools
import os
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import tantivy

from lamina.core.errors import UserError
from lamina.core.search.analysis import analyzer, rough_terms
from lamina.core.search.manifest import Manifest
from lamina.core.search.rows import StoredRow
from lamina.core.search.schema import EVERY_ROW, SCHEMA
from lamina.core.workspace.layer import is_outside
from lamina.core.workspace.storage import make_private_folder

_LOCK_SECONDS = 3
_REMEMBERED = 20_000
_ROWS_KEPT = 500
_serials = itertools.count()

Write = Callable[[tantivy.IndexWriter, Manifest], None]
"""Changes the rows, and the manifest to match."""


class ReadRow:
    """A stored row, with its set of words worked out on first use."""

    __slots__ = ("_words", "is_outside", "row")

    def __init__(self, searcher: tantivy.Searcher, segment: int, number: int) -> None:
        self.row = StoredRow.at(searcher, tantivy.DocAddress(segment, number))
        self.is_outside = is_outside(self.row.path)
        self._words: frozenset[str] | None = None

    @property
    def words(self) -> frozenset[str]:
        if self._words is None:
            self._words = frozenset(rough_terms(self.row.text))
        return self._words


class View:
    """A shard at one moment. It never changes, so what was looked up for one keystroke serves the next."""

    def __init__(self, searcher: tantivy.Searcher, manifest: Manifest) -> None:
        self.searcher, self.manifest, self.rows = searcher, manifest, searcher.num_docs
        self.slots = searcher.doc_freq("marks", EVERY_ROW)
        """The rows with the replaced ones, which is what tantivy's own statistics go by."""
        self.serial = next(_serials)
        self.remembered: dict[object, Any] = {}
        self.read = lru_cache(_ROWS_KEPT)(partial(ReadRow, searcher))
        """By segment and number. The next keystroke mostly finds the same passages."""

    def count(self, field: str, term: str | int) -> int:
        """Count the rows that have this term. tantivy goes on counting replaced rows until it merges them away."""
        found: int | None = self.remembered.get((field, term))
        if found is None:
            found = self.remembered[field, term] = self.searcher.doc_freq(field, term)
        return found

    def starting(self, field: str, prefix: str, limit: int | None = None) -> Mapping[str, int]:
        """Return the terms that start with a prefix, with their counts, the commonest first."""
        found: Mapping[str, int] | None = self.remembered.get((field, prefix, limit))
        if found is None:
            if len(self.remembered) > _REMEMBERED:
                self.remembered = {}
            # Unlike a list of pairs, a dict of plain values costs the garbage collector nothing.
            terms = self.searcher.terms_with_prefix(field, prefix, limit=limit)
            found = self.remembered[field, prefix, limit] = dict(terms)
        return found

    def values(self, field: str, addresses: list[tantivy.DocAddress]) -> list[Any]:
        """Return one numeric field's value for each of these rows."""
        return self.searcher.fast_field_values(field, addresses)

    def digests(self) -> dict[int, tantivy.DocAddress]:
        """Map the digest of each distinct text to a row that has it, the newest first."""
        everything = tantivy.Query.all_query()
        hits = self.searcher.search(everything, max(1, self.rows), count=False, order_by_field="day").hits
        addresses = [address for _, address in hits]
        return dict(zip(self.values("digest", addresses), addresses, strict=True))


class Shard:
    """One tantivy index on disk, kept in memory instead if the cache is busy or cannot be written."""

    def __init__(self, folder: Path, lock: Path, heap: int) -> None:
        self.folder, self._lock = folder, lock
        self._heap = heap  # the most memory, in bytes, that writing takes before it starts another segment
        self.view: View | None = None
        self.turn = threading.RLock()
        self._in_memory: tuple[tantivy.Index, Manifest] | None = None

    def saved(self) -> View | None:
        """Open the shard as it is on disk, or return None if it is missing or damaged. Reading takes no lock."""
        try:
            manifest = Manifest.load(self.folder / "manifest")
            view = View(_open_index(self.folder).searcher(), manifest)
            return view if view.rows == manifest.rows else None
        except BaseException as error:
            if not is_index_failure(error):
                raise
            return None

    def update(self, write: Write, is_spoilt: Callable[[Manifest], bool], *, or_as_it_is: bool = False) -> View:
        """Apply `write` and return the new view. A shard that is damaged, or that `is_spoilt`, is rebuilt.

        With `or_as_it_is`, a shard that another writer has locked is returned unchanged.
        """
        for afresh in (False, True):
            try:
                with self._write_lock():
                    saved = None if afresh else self.saved()
                    if saved is None or is_spoilt(saved.manifest):
                        return self._rebuild(write)
                    view = _write_and_commit(_open_index(self.folder), saved.manifest, write, self._heap)
                    view.manifest.save(self.folder / "manifest")
                    return view
            except TimeoutError:
                if or_as_it_is and (saved := self.saved()) and not is_spoilt(saved.manifest):
                    return saved
                break
            except BaseException as error:
                if not is_index_failure(error):
                    raise
        # The cache is busy or cannot be written, and search must still answer.
        kept = self._in_memory
        index, manifest = kept if kept and not is_spoilt(kept[1]) else (_open_index(None), Manifest())
        view = _write_and_commit(index, manifest, write, self._heap)
        self._in_memory = index, view.manifest
        return view

    def discard(self) -> None:
        """Delete the shard from disk and from memory."""
        with self.turn:
            self.view = self._in_memory = None
            for folder in (self.folder, self._draft_folder):
                remove_from_cache(folder)

    @property
    def _draft_folder(self) -> Path:
        return self.folder.with_name(f"{self.folder.name}.new")

    def _rebuild(self, write: Write) -> View:
        """Write a new shard beside the old one, which other processes can read meanwhile, then swap it in."""
        remove_from_cache(self._draft_folder)
        make_private_folder(self._draft_folder)
        try:
            manifest = _write_and_commit(_open_index(self._draft_folder), Manifest(), write, self._heap).manifest
            manifest.save(self._draft_folder / "manifest")
            remove_from_cache(self.folder)
            self._draft_folder.rename(self.folder)
        finally:
            remove_from_cache(self._draft_folder)
        return View(_open_index(self.folder).searcher(), manifest)

    @contextmanager
    def _write_lock(self) -> Iterator[None]:
        from filelock import FileLock

        make_private_folder(self._lock.parent)
        with FileLock(self._lock, timeout=_LOCK_SECONDS):
            yield


def is_index_failure(error: BaseException) -> bool:
    """True if the error may mean a damaged index. tantivy raises a ValueError or a panic, which is no Exception."""
    expected = isinstance(error, OSError | ValueError | KeyError | TypeError | UserError)
    return expected or type(error).__name__ == "PanicException"


def remove_from_cache(path: Path) -> None:
    """Delete a file or a folder of the cache, ignoring errors."""
    try:
        os.unlink(path)
    except OSError:
        shutil.rmtree(path, ignore_errors=True)


def _open_index(folder: Path | None) -> tantivy.Index:
    index = tantivy.Index(SCHEMA, path=str(folder) if folder else None)
    index.config_reader("manual")
    index.register_tokenizer("words", analyzer())
    index.register_tokenizer("stems", analyzer("english"))
    return index


def _write_and_commit(index: tantivy.Index, before: Manifest, write: Write, heap: int) -> View:
    manifest, writer = replace(before), index.writer(heap, 1)
    try:
        write(writer, manifest)
        writer.commit()
    finally:
        writer.wait_merging_threads()  # this also gives the writer's lock back
    index.reload()
    searcher = index.searcher()
    return View(searcher, replace(manifest, rows=searcher.num_docs))
