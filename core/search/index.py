"""The search index: a cache that follows the files and the sessions, and is rebuilt whenever it is in doubt."""

import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import tantivy

from lamina.core.errors import UserError
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.search.analysis import analyzer
from lamina.core.search.manifest import Manifest
from lamina.core.search.rows import SCHEMA, encodable, file_rows
from lamina.core.sessions.sources import state_of_sources
from lamina.core.workspace.layer import MemoryFile
from lamina.core.workspace.storage import make_private_folder
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lamina.core.sessions.library import Library

# Raise this when the schema, the analysis or the masking changes.
_LAYOUT = 1
_LOCK_SECONDS = 5
_WRITER_HEAP = 40_000_000

Progress = Callable[[int, int], None]


class View(NamedTuple):
    """The index at one moment, with the record of what is in it."""

    searcher: tantivy.Searcher
    manifest: Manifest


Update = Callable[[tantivy.IndexWriter, Manifest], None]


class Index:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._folder = workspace.cache / f"index-{_LAYOUT}"
        self._view: View | None = None
        self._files: tuple[MemoryFile, ...] | None = None
        self._in_memory: tuple[tantivy.Index, Manifest] | None = None
        self._turn = threading.RLock()

    def current(self, memory: Memory, progress: Progress | None = None) -> View:
        """A view with exactly this memory's files. Its sessions are as far as `catch_up` has brought them."""
        if (view := self._view) and self._files == memory.discovery.files:
            return view
        with self._turn:
            wanted = {file.name: _signature(file) for file in memory.discovery.files}
            view = self._as_saved()
            if view is None or view.manifest.files != wanted:
                view = self._updated(memory, progress, None)
            self._view, self._files = view, memory.discovery.files
            return view

    def catch_up(
        self,
        memory: Memory,
        library: "Library | None" = None,
        progress: Progress | None = None,
        seconds: float | None = None,
    ) -> bool:
        """Index the sessions that changed, for about `seconds` at most, and say whether that was all of them."""
        with self._turn:
            state = state_of_sources(self._workspace)
            if self.current(memory).manifest.sessions_state == state:
                return True
            from lamina.core.search.session_sync import SessionSync
            from lamina.core.sessions.library import Library

            sync = SessionSync(library or Library(self._workspace), state, progress, seconds)
            self._view = self._updated(memory, None, sync.update)
            return sync.is_complete

    def discard(self) -> None:
        """Deleted text lingers in the index's files, so forgetting something takes this."""
        with self._turn:
            self._view = self._files = self._in_memory = None
            shutil.rmtree(self._folder, ignore_errors=True)

    def _as_saved(self) -> View | None:
        """Reading takes no lock."""
        try:
            manifest = Manifest.load(self._folder / "manifest")
            searcher = _opened(str(self._folder)).searcher()
            return View(searcher, manifest) if searcher.num_docs == manifest.rows else None
        except BaseException as error:
            if not is_index_failure(error):
                raise
            return None

    def _updated(self, memory: Memory, progress: Progress | None, sessions: Update | None) -> View:
        for from_scratch in (False, True):
            try:
                with self._locked():
                    saved = None if from_scratch else self._as_saved()
                    if saved is None or _hides_a_secret(memory, saved.manifest):
                        shutil.rmtree(self._folder, ignore_errors=True)
                        make_private_folder(self._folder)
                        saved = None
                    view = _written(
                        _opened(str(self._folder)), saved.manifest if saved else Manifest(), memory, progress, sessions
                    )
                    view.manifest.save(self._folder / "manifest")
                    return view
            except TimeoutError:
                if sessions and self._view:
                    return self._view  # another process is indexing these very sessions
                break
            except BaseException as error:
                if not is_index_failure(error):
                    raise
        # The cache is busy or cannot be written, and search must still answer.
        index, manifest = self._in_memory or (_opened(None), Manifest())
        view = _written(index, manifest, memory, progress, sessions)
        self._in_memory = index, view.manifest
        return view

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        make_private_folder(self._workspace.cache)
        with FileLock(self._workspace.cache / "index.lock", timeout=_LOCK_SECONDS):
            yield


def is_index_failure(error: BaseException) -> bool:
    """tantivy reports damage as a ValueError or as a panic, which is not an Exception."""
    expected = isinstance(error, OSError | ValueError | KeyError | TypeError | UserError)
    return expected or type(error).__name__ == "PanicException"


def _opened(folder: str | None) -> tantivy.Index:
    index = tantivy.Index(SCHEMA, path=folder)
    index.config_reader("manual")
    index.register_tokenizer("words", analyzer())
    index.register_tokenizer("stems", analyzer("english"))
    return index


def _signature(file: MemoryFile) -> str:
    return f"{file.layer} {file.size} {file.modified_ns} {file.changed_ns}"


def _changed(memory: Memory, manifest: Manifest) -> list[MemoryFile]:
    return [file for file in memory.discovery.files if manifest.files.get(file.name) != _signature(file)]


def _hides_a_secret(memory: Memory, manifest: Manifest) -> bool:
    """Whether a file has just been tagged SECRET. Its old text, or talk about it, may be in the index."""
    known = (file for file in _changed(memory, manifest) if file.name in manifest.files or manifest.session_lines)
    return any(file.name not in manifest.secret and Document(file).is_secret for file in known)


def _written(
    index: tantivy.Index, before: Manifest, memory: Memory, progress: Progress | None, sessions: Update | None
) -> View:
    changed, files = _changed(memory, before), {file.name: _signature(file) for file in memory.discovery.files}
    stale = {name for name, signature in before.files.items() if files.get(name) != signature}
    manifest = replace(before, files=files, secret=[name for name in before.secret if name not in stale])
    writer = index.writer(_WRITER_HEAP, 1)
    try:
        for name in stale:
            writer.delete_documents_by_term("path", encodable(name))
        for done, file in enumerate(changed, 1):
            document = Document(file)  # not through `memory.read`, which would keep every file in memory
            manifest.secret += [file.name] * document.is_secret
            for row in file_rows(document, manifest.next_unit):
                writer.add_document(row)
            manifest.next_unit += 1
            if progress:
                progress(done, len(changed))
        if sessions:
            sessions(writer, manifest)
        writer.commit()
    finally:
        writer.wait_merging_threads()  # this also gives the writer's lock back
    index.reload()
    searcher = index.searcher()
    return View(searcher, replace(manifest, rows=searcher.num_docs))
