"""The search index: a cache that follows the files, and is rebuilt whenever it is in doubt."""

import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import tantivy

from lamina.core.errors import UserError
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.privacy.credentials import mask
from lamina.core.search.analysis import document_terms, stems, whitespace_analyzer
from lamina.core.search.passages import Passage, passages
from lamina.core.text.language import detect
from lamina.core.workspace.layer import MemoryFile
from lamina.core.workspace.storage import load_record, make_private_folder, save_record
from lamina.core.workspace.workspace import Workspace

# Raise this when the schema, the analysis or the masking changes.
_LAYOUT = 1
_LOCK_SECONDS = 5
_WRITER_HEAP = 32_000_000

Progress = Callable[[int, int], None]


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("path", "layer"):
        builder.add_text_field(name, stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_text_field("words", tokenizer_name="spaces", index_option="freq")
    builder.add_text_field("stems", tokenizer_name="spaces")
    builder.add_text_field("name", tokenizer_name="spaces", index_option="freq")
    builder.add_bytes_field("title", stored=True)
    builder.add_bytes_field("text", stored=True)
    builder.add_unsigned_field("line", stored=True)
    builder.add_unsigned_field("file", fast=True)
    return builder.build()


SCHEMA = _schema()


class Index:
    def __init__(self, workspace: Workspace) -> None:
        self._cache = workspace.cache
        self._folder = workspace.cache / f"index-{_LAYOUT}"
        self._searcher: tantivy.Searcher | None = None
        self._files: tuple[MemoryFile, ...] | None = None
        self._turn = threading.Lock()

    def current(self, memory: Memory, progress: Progress | None = None, *, rebuild: bool = False) -> tantivy.Searcher:
        """A searcher over exactly this memory."""
        with self._turn:
            if self._searcher is None or self._files != memory.discovery.files or rebuild:
                self._searcher = self._synced(memory, progress, rebuild)
                self._files = memory.discovery.files
            return self._searcher

    def _synced(self, memory: Memory, progress: Progress | None, rebuild: bool) -> tantivy.Searcher:
        for from_scratch in (rebuild, True):
            try:
                with self._locked():
                    return self._synced_on_disk(memory, progress, from_scratch)
            except TimeoutError:
                break
            except BaseException as error:
                if not is_index_failure(error):
                    raise
        # The cache is busy or cannot be written, and search must still answer.
        index = _opened(None)
        _write(index, memory, [], list(memory.discovery.files), 0, progress)
        return index.searcher()

    def _synced_on_disk(self, memory: Memory, progress: Progress | None, from_scratch: bool) -> tantivy.Searcher:
        manifest_file = self._folder / "manifest.json"
        manifest = None if from_scratch else load_record(manifest_file)
        if manifest is None:
            shutil.rmtree(self._folder, ignore_errors=True)
            make_private_folder(self._folder)
        known: dict[str, str] = manifest["files"] if manifest else {}
        index = _opened(str(self._folder))
        if manifest and index.searcher().num_docs != manifest["passages"]:
            raise ValueError("the index and its manifest disagree")
        wanted = {file.name: _signature(file) for file in memory.discovery.files}
        changed = [file for file in memory.discovery.files if known.get(file.name) != wanted[file.name]]
        stale = [name for name in known if known[name] != wanted.get(name)]
        # Deleted text lingers in the index's files, which will not do for a file just tagged SECRET.
        if any(file.name in known and memory.read(file).is_secret for file in changed):
            return self._synced_on_disk(memory, progress, from_scratch=True)
        if changed or stale or manifest is None:
            first_id = manifest["next_file"] if manifest else 0
            _write(index, memory, [*stale, *(file.name for file in changed if known)], changed, first_id, progress)
            content = {"files": wanted, "next_file": first_id + len(changed), "passages": index.searcher().num_docs}
            save_record(manifest_file, content, durable=False)
        return index.searcher()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        make_private_folder(self._cache)
        with FileLock(self._cache / "index.lock", timeout=_LOCK_SECONDS):
            yield


def is_index_failure(error: BaseException) -> bool:
    """tantivy reports damage as a ValueError or as a panic, which is not an Exception."""
    return isinstance(error, OSError | ValueError | KeyError | TypeError | UserError) or (
        type(error).__name__ == "PanicException"
    )


def _opened(folder: str | None) -> tantivy.Index:
    index = tantivy.Index(SCHEMA, path=folder)
    index.config_reader("manual")
    index.register_tokenizer("spaces", whitespace_analyzer())
    return index


def _signature(file: MemoryFile) -> str:
    return f"{file.layer} {file.size} {file.modified_ns} {file.changed_ns}"


def _write(
    index: tantivy.Index,
    memory: Memory,
    stale: list[str],
    files: list[MemoryFile],
    first_id: int,
    progress: Progress | None,
) -> None:
    writer = index.writer(_WRITER_HEAP, 1)
    for name in stale:
        writer.delete_documents_by_term("path", _valid(name))
    for done, file in enumerate(files):
        # Not through `memory.read`, which would keep every file in memory.
        for row in _rows(Document(file), first_id + done):
            writer.add_document(row)
        if progress:
            progress(done + 1, len(files))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()


def _rows(document: Document, file_id: int) -> Iterator[tantivy.Document]:
    page, title = document.page, mask(document.title)
    masked = mask("\n".join(page.lines))
    lines = masked.split("\n") if page.lines else []
    language = detect(masked) or "en"
    name = document_terms(
        f"{title} {document.path.stem} {document.path.parent.name if document.path.stem == 'SKILL' else ''}"
    )
    for position, passage in enumerate(list(passages(page, lines)) or [Passage(1, "", title)]):
        own_heading = passage.text.lstrip("# \t").startswith(passage.heading)
        words = document_terms(passage.text if own_heading else f"{passage.heading}\n{passage.text}")
        row = tantivy.Document()
        row.add_text("path", _valid(document.name))
        row.add_text("layer", str(document.layer))
        row.add_text("words", " ".join(words if position else [*words, *name]))
        row.add_text("stems", " ".join(stems(words, language)))
        if position == 0:
            row.add_text("name", " ".join(dict.fromkeys(stems(name, language))))
        row.add_bytes("title", _valid(title).encode())
        row.add_bytes("text", _valid(passage.text).encode())
        row.add_unsigned("line", passage.line)
        row.add_unsigned("file", file_id)
        yield row


def _valid(text: str) -> str:
    """Without the lone surrogates that stand for undecodable bytes."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
