"""Finds a project's decision records: the files of an ADR folder, and logs such as `DECISIONS.md`."""

import os
from collections.abc import Iterator
from contextlib import suppress

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.workspace.ignoring import Ignores
from lamina.core.workspace.layer import Layer, MemoryFile

_RECORD = regex(r"(?i)(?:^|/)(?:(?:adrs?|decisions|decision[-_]records)/[^/]+|adr[-_]?\d[^/]*)\.md$")
_LOG = regex(r"(?i)(?:^|[-_/])(?:decisions|decisions?[-_]?log)\.md$")
_OF_A_TOOL_OR_THE_PAST = regex(r"(?i)(?:^|/)(?:\.[^/]+|archived?|templates?|fixtures)/")
_NO_LONGER_HOLDS = regex(
    r"(?im)^[\W_]*(?:status|estado|statut)[\W_]*(?:superseded|deprecated|rejected|withdrawn|obsolet|reemplazad|replaced)"
)
_MAY_HOLD_DECISIONS = (Layer.FACTS, Layer.NOTES)


@once
def decision_files(memory: Memory) -> list[Document]:
    """Return the records and logs. Of those that are not memory otherwise, none that git ignores is read."""
    known = [file for layer in _MAY_HOLD_DECISIONS for file in memory.files(layer) if _is_named_so(file.name)]
    documents = [*map(memory.read, known), *map(Document, _outside_the_memory(memory))]
    return [each for each in documents if not each.describes_its_folder]


def is_a_log(document: Document) -> bool:
    """True if it has many decisions, and not one."""
    return bool(_LOG.search(document.name))


def still_holds(page: Markdown, start: int, stop: int) -> bool:
    """False if these lines have a status such as "Superseded by" or "Rejected"."""
    return not _NO_LONGER_HOLDS.search("\n".join(filter(str.strip, page.lines[start:stop])))


def _is_named_so(name: str) -> bool:
    return bool(_RECORD.search(name) or _LOG.search(name))


def _outside_the_memory(memory: Memory) -> Iterator[MemoryFile]:
    named = filter(_is_named_so, memory.discovery.unclaimed)
    paths = {
        memory.root / name: name for name in named if not (memory.has(name) or _OF_A_TOOL_OR_THE_PAST.search(name))
    }
    ignored = (ignores := Ignores(memory.root)).files(paths)
    for path in () if ignores.failed else sorted(paths.keys() - ignored):
        with suppress(OSError):
            status = os.stat(path)
            yield MemoryFile(Layer.NOTES, path, paths[path], status.st_size, status.st_mtime_ns, status.st_ctime_ns)
