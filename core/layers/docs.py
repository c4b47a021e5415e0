"""The project's Markdown that is not memory: what git tracks or does not ignore. It is searched, and never written."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.workspace import patterns
from lamina.core.workspace.cached_ignores import CachedIgnores
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

_MOST_FILES, _MOST_BYTES = 2_000, 20_000_000


def doc_files(memory: Memory) -> list[MemoryFile]:
    """Return the docs as they are on disk now. Of too many, those nearest the top are taken."""
    names = [name for name in memory.discovery.unclaimed if name.lower().endswith(MARKDOWN_SUFFIXES)]
    names = [name for name in names if not memory.has(name) and not is_personal(name)][:_MOST_FILES]
    if not names:
        return []
    ignores, paths = CachedIgnores(memory.workspace, "ignored-docs.json"), [memory.root / name for name in names]
    ignored = ignores.files(paths)
    ignores.save()
    if ignores.failed:
        return []
    # A link can make one of them memory under another name, and personal at that.
    twins: dict[tuple[int, int], list[MemoryFile]] = {}
    for file in memory.discovery.files:
        twins.setdefault((file.size, file.changed_ns), []).append(file)
    found, room = [], _MOST_BYTES
    for name, path in zip(names, paths, strict=True):
        with suppress(OSError):
            status = os.lstat(path)
            size, changed = status.st_size, status.st_ctime_ns
            is_memory = any(os.path.samefile(path, twin.path) for twin in twins.get((size, changed), ()))
            if stat.S_ISREG(status.st_mode) and size <= room and not is_memory and not (ignored and path in ignored):
                found.append(_as_a_file(path, name, status))
                room -= size
    return found


def read_docs(memory: Memory, names: set[str]) -> dict[str, Document]:
    """Read those of these files that are docs, with the tags that they have now."""
    return {file.name: Document(file) for file in (doc_files(memory) if names else ()) if file.name in names}


def doc_at(memory: Memory, path: Path, before: Document | None) -> Document:
    """Read a doc that a search has found, unless it is still as it was `before`. Raises OSError if it is gone."""
    file = _as_a_file(path, memory.workspace.name_of(path), os.stat(path))
    return before if before and before.file == file else Document(file)


def find_document(memory: Memory, name: str) -> Document | None:
    """Return the memory file or the doc with this name."""
    return memory.find(name) or read_docs(memory, {name}).get(name)


def is_personal(name: str) -> bool:
    """True if a file of the project is personal by its name or its folder."""
    name = name.lower()
    return name.rpartition("/")[2] == "claude.local.md" or patterns.layer_of(name) is Layer.PERSONAL


def _as_a_file(path: Path, name: str, status: os.stat_result) -> MemoryFile:
    """Describe a doc as a file of facts, since those too are read as plain Markdown."""
    return MemoryFile(Layer.FACTS, path, name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
