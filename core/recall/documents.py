"""Finds the documents that hold decisions and warnings, by their names and headings. Most are not memory otherwise."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from lamina.core.context.loaded import loaded_by_claude_code
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import IMPORT_HOPS, imported_paths
from lamina.core.pace import paced
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.markdown import Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.workspace.ignoring import Ignores
from lamina.core.workspace.layer import Layer, MemoryFile

_RECORD = regex(r"(?i)(?:^|/)(?:(?:adrs?|decisions|decision[-_]records)/[^/]+|adr[-_]?\d[^/]*)\.md$")
_LOG = regex(r"(?i)(?:^|[-_/])(?:decisions|decisions?[-_]?log)\.md$")
_EXPERIENCE = (
    r"decision|gotcha|pitfall|lesson|learning|warning|caveat|troubleshooting|workaround|root.cause|post.?mortem|"
    r"(?:known|common).(?:issue|problem|limitation|mistake)|invariant|premise|constraint|rationale|convention"
)
_TELLING_HEADING = regex(rf"(?i)\b(?:{_EXPERIENCE})s?\b")
_TELLING_NAME = regex(rf"(?i)(?<![a-z])(?:{_EXPERIENCE}|runbook|backlog|memory|fixes|incident)s?(?![a-z])")
_OF_A_TOOL = r"\.(?!claude/|agents/)[^/]+|(?:[^/]+-)?skills|agents|commands|prompts|templates?|examples?|fixtures"
_OF_THE_PAST = r"archived?|history|transcripts?|chats?"
_PASSED_OVER = regex(rf"(?i)(?:^|/)(?:(?:{_OF_A_TOOL}|{_OF_THE_PAST})/|(?:\.|changelog)[^/]*$)|\.local\.md$")
_NO_LONGER_HOLDS = regex(
    r"(?im)^[\W_]*(?:status|estado|statut)[\W_]*(?:superseded|deprecated|rejected|withdrawn|obsolet|reemplazad|replaced)"
)
_MOST_FILES = 1_000
"""So many files that are not memory are read, first those with a telling name, as each prompt checks them."""


@once
def decision_files(memory: Memory) -> list[Document]:
    """Return the records of an ADR folder, and logs such as `DECISIONS.md`."""
    known = [
        file for layer in (Layer.FACTS, Layer.NOTES) for file in memory.files(layer) if _is_of_decisions(file.name)
    ]
    outside = (each for each in outside_the_memory(memory) if _is_of_decisions(each.name))
    return [each for each in (*map(memory.read, known), *outside) if not each.describes_its_folder]


def other_documents(memory: Memory) -> list[Document]:
    """Return the documents that are not recalled as a layer or as decisions, but may have sections that are."""
    aside = [*memory.documents(Layer.STATUS), *filter(memory.is_only_read, memory.documents(Layer.FACTS))]
    return [each for each in (*aside, *outside_the_memory(memory)) if not _is_of_decisions(each.name)]


@once
def outside_the_memory(memory: Memory) -> list[Document]:
    """Return the files that are not memory and have a telling name or heading. None that git ignores is read."""
    documents = map(Document, paced(_not_imported(memory, _files_outside(memory))))
    return [each for each in documents if has_a_telling_name(each.name) or telling_sections(each.page)]


def has_a_telling_name(name: str) -> bool:
    """True if its path says that all of it is experience, as `runbooks/deploy.md` and `known-issues.md` do."""
    return bool(_TELLING_NAME.search(name)) or _is_of_decisions(name)


def telling_sections(page: Markdown) -> list[Section]:
    """Return the sections under a heading such as "Gotchas" or "Decisions"."""
    return [
        each
        for each in page.sections
        if _TELLING_HEADING.search(each.title) or topic_of(each.title) in (Topic.DECISIONS, Topic.LEARNED)
    ]


def is_a_log(document: Document) -> bool:
    """True if it has many decisions, and not one."""
    return bool(_LOG.search(document.name))


def still_holds(page: Markdown, start: int, stop: int) -> bool:
    """False if these lines have a status such as "Superseded by" or "Rejected"."""
    return not _NO_LONGER_HOLDS.search("\n".join(filter(str.strip, page.lines[start:stop])))


def _is_of_decisions(name: str) -> bool:
    return bool(_RECORD.search(name) or _LOG.search(name))


def _not_imported(memory: Memory, files: Iterable[MemoryFile]) -> list[MemoryFile]:
    """Leave out the files that Claude Code loads along with its rules."""
    rest = {file.path: file for file in files}
    loaded = list(filter(None, map(memory.find, loaded_by_claude_code(memory))))
    for _ in range(IMPORT_HOPS):
        loaded = [Document(rest.pop(path)) for each in loaded for path in imported_paths(each) if path in rest]
    return list(rest.values())


def _files_outside(memory: Memory) -> Iterator[MemoryFile]:
    names = [name for name in memory.discovery.unclaimed if not (memory.has(name) or _PASSED_OVER.search(name))]
    names.sort(key=lambda name: (not has_a_telling_name(name), name.count("/"), name))
    paths = {memory.root / name: name for name in names[:_MOST_FILES]}
    ignored = (ignores := Ignores(memory.root)).files(paths)
    for path in () if ignores.failed else sorted(paths.keys() - ignored):
        with suppress(OSError):
            status = os.stat(path)
            yield MemoryFile(Layer.NOTES, path, paths[path], status.st_size, status.st_mtime_ns, status.st_ctime_ns)
