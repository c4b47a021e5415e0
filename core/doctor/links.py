"""Reports links and `@imports` that lead nowhere. A `[[name]]` with no note behind it is a to-do, and is left alone."""

import os
import posixpath
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.doctor.mentioned_files import Mention, missing_mentions
from lamina.core.doctor.project_files import project_files
from lamina.core.layers.document import Document
from lamina.core.layers.indexes import drop_from_indexes
from lamina.core.layers.memory import Memory
from lamina.core.layers.retiring import replace_lines
from lamina.core.layers.rules import imports_of
from lamina.core.text.links import links_in, relinked
from lamina.core.workspace import git
from lamina.core.workspace.layer import Layer


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each link or `@import` whose target does not exist."""
    for document in (*memory.own_documents(Layer.RULES), *memory.own_documents(Layer.PERSONAL)):
        if document.path.name.lower().startswith("claude.") or document.name.startswith(".claude/rules/"):
            yield from _broken_imports(memory, document)
    for mention in missing_mentions(memory).mentions:
        if mention.link:
            message = f"links to {mention.link.name}, which does not exist"
            fixes = tuple(_fixes_for_broken_link(memory, mention))
            yield Finding(
                "link", Severity.WARNING, mention.document.name, mention.line, message, mention.name, fixes=fixes
            )
    for index in (doc for doc in memory.documents(Layer.PERSONAL) if doc.file.outside and doc.path.name == "MEMORY.md"):
        for link in links_in(index.page):
            is_a_sibling = "/" not in link.name and link.name.endswith(".md")
            if is_a_sibling and not os.path.lexists(index.path.parent / link.name):
                message = f"links to {link.name}, which does not exist"
                yield Finding("link", Severity.WARNING, index.name, link.line, message, link.name)


def _broken_imports(memory: Memory, document: Document) -> Iterator[Finding]:
    files, folder = project_files(memory), posixpath.dirname(document.name)
    for line, written in imports_of(document):
        name = posixpath.normpath(posixpath.join(folder, written))
        if written.startswith("~") or files.exists(name) or git.ignored(memory.root, [name]):
            continue
        fixes: tuple[Fix, ...] = ()
        if moved := files.new_name_of(name):
            new = [
                document.page.lines[line - 1].replace(f"@{written}", f"@{_path_relative_to_document(document, moved)}")
            ]
            stage = partial(replace_lines, document=document, start=line - 1, stop=line, new=new)
            fixes = (Fix(f"Import {moved} instead", stage, name in files.departed),)
        message = f"imports {written}, which does not exist, so Claude loads nothing there"
        yield Finding("link", Severity.ERROR, document.name, line, message, name, fixes=fixes)


def _fixes_for_broken_link(memory: Memory, mention: Mention) -> Iterator[Fix]:
    files, document, line = project_files(memory), mention.document, mention.line
    path = memory.workspace.locate(mention.name)
    is_an_index = document.describes_its_folder or document.path.name == "MEMORY.md"
    may_edit = is_an_index or document.layer is not Layer.LEARNINGS
    if mention.link and may_edit and (moved := files.new_name_of(mention.name)):
        new = [relinked(document.page.lines[line - 1], mention.link, _path_relative_to_document(document, moved))]
        stage = partial(replace_lines, document=document, start=line - 1, stop=line, new=new)
        yield Fix(f"Link to {moved} instead", stage, mention.name in files.departed)
    elif is_an_index and path.parent == document.path.parent:
        yield Fix(f"Take {path.name} out of the index", partial(drop_from_indexes, file=path))


def _path_relative_to_document(document: Document, name: str) -> str:
    return Path(os.path.relpath(name, posixpath.dirname(document.name) or ".")).as_posix()
