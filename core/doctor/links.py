"""Reports `@imports` that lead nowhere, and such links in Claude's auto memory."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.doctor.missing_files import path_from
from lamina.core.doctor.places import first_few, places_of
from lamina.core.doctor.project_files import project_files
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.retiring import replace_lines
from lamina.core.layers.rules import always_loaded, imports_of
from lamina.core.messages import tr
from lamina.core.text.links import links_in
from lamina.core.workspace import git
from lamina.core.workspace.layer import Layer


class _Import(NamedTuple):
    line: int
    written: str
    name: str
    """From the workspace's root."""
    right: str
    """What to import instead, if the file is elsewhere."""


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield findings for `@imports`, and entries of the auto memory's index, whose targets do not exist."""
    loaded = always_loaded(memory)
    for document in (*memory.own_documents(Layer.RULES), *memory.own_documents(Layer.PERSONAL)):
        is_claudes = document.path.name.lower().startswith("claude.") or document.name.startswith(".claude/rules/")
        if is_claudes or document in loaded:
            yield from _broken_imports(memory, document)
    for index in (doc for doc in memory.documents(Layer.PERSONAL) if doc.file.outside and doc.path.name == "MEMORY.md"):
        for link in links_in(index.page):
            is_a_sibling = "/" not in link.name and link.name.endswith(".md")
            if is_a_sibling and not os.path.lexists(index.path.parent / link.name):
                message = tr("links to {name}, which does not exist", name=link.name)
                yield Finding("link", Severity.WARNING, index.name, link.line, message, link.name)


def _broken_imports(memory: Memory, document: Document) -> Iterator[Finding]:
    """Yield one finding for all of a file's imports that lead nowhere."""
    files, folder = project_files(memory), posixpath.dirname(document.name)
    broken = [
        _Import(line, written, name, path_from(document, moved) if (moved := files.new_name_of(name)) else "")
        for line, written in imports_of(document)
        if not written.startswith("~") and not files.exists(name := posixpath.normpath(posixpath.join(folder, written)))
        if not git.ignored(memory.root, [name])
    ]
    if not broken:
        return
    moves = [each for each in broken if each.right]
    title = tr("Import {right} instead", right=first_few([each.right for each in moves]))
    fix = Fix(title, partial(_stage_moves, document, moves), all(files.had(each.name) for each in moves))
    related, others = places_of([(document, each.line) for each in broken])
    message = tr("imports {written}, which does not exist, so Claude loads nothing there", written=broken[0].written)
    place, subject = (document.name, broken[0].line), " ".join(each.name for each in broken)
    yield Finding("link", Severity.ERROR, *place, message + others, subject, related, (fix,) if moves else ())


def _stage_moves(document: Document, moves: Sequence[_Import], staging: Staging) -> None:
    for line, on_it in groupby(moves, lambda each: each.line):
        text = document.page.lines[line - 1]
        for each in on_it:
            text = text.replace(f"@{each.written}", f"@{each.right}")
        replace_lines(staging, document, line - 1, line, [text])
