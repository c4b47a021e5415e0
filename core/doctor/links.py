"""Reports `@imports` that lead nowhere, and such links in Claude's auto memory."""

import os
import posixpath
from collections.abc import Iterator
from functools import partial

from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.doctor.missing_files import path_from
from lamina.core.doctor.project_files import project_files
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.retiring import replace_lines
from lamina.core.layers.rules import always_loaded, imports_of
from lamina.core.messages import tr
from lamina.core.text.links import links_in
from lamina.core.workspace import git
from lamina.core.workspace.layer import Layer


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each `@import`, and each entry of the auto memory's index, whose target does not exist."""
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
    files, folder = project_files(memory), posixpath.dirname(document.name)
    for line, written in imports_of(document):
        name = posixpath.normpath(posixpath.join(folder, written))
        if written.startswith("~") or files.exists(name) or git.ignored(memory.root, [name]):
            continue
        fixes: tuple[Fix, ...] = ()
        if moved := files.new_name_of(name):
            right = path_from(document, moved)
            new = [document.page.lines[line - 1].replace(f"@{written}", f"@{right}")]
            stage = partial(replace_lines, document=document, start=line - 1, stop=line, new=new)
            fixes = (Fix(tr("Import {right} instead", right=right), stage, files.had(name)),)
        message = tr("imports {written}, which does not exist, so Claude loads nothing there", written=written)
        yield Finding("link", Severity.ERROR, document.name, line, message, name, fixes=fixes)
