"""What the project's rules cost at the start of every session, with all that they import."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from lamina.core.checks.budget import Meter
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import IMPORT_HOPS, MAIN_FILES, always_loaded, imports_of, rules_path
from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.tokens import estimate
from lamina.core.workspace.layer import Layer, MemoryFile


class Loaded(NamedTuple):
    """A file that Claude Code reads at every start."""

    document: Document
    """An imported file need not be memory. Then it is only measured, and its text is shown nowhere."""
    tokens: int
    importer: Document | None = None


def loaded_tokens(page: Markdown, start: int = 0, stop: int | None = None) -> int:
    """Estimate what these lines cost Claude Code, which strips the header and the comments."""
    indexes = range(max(start, page.body_start), len(page.lines) if stop is None else stop)
    return estimate("".join(f"{page.lines[at]}\n" for at in indexes if page.kinds[at] is not Kind.COMMENT))


@once
def loaded_rules(memory: Memory) -> list[Loaded]:
    """Return the project's rules files that are read at every start, the main one first, and then their imports."""
    main = rules_path(memory)

    def loads_by_itself(document: Document) -> bool:
        name = document.name.lower()
        is_unscoped = name.startswith(".claude/rules/") and "paths" not in document.page.meta
        return is_unscoped or name in (*MAIN_FILES, "agents.md") or document.path == main

    rules = (each for each in always_loaded(memory) if each.layer is Layer.RULES)
    return with_imports(memory, filter(loads_by_itself, rules))


def rules_at_start(memory: Memory) -> Meter:
    """Measure all that the rules cost at every start against their budget."""
    used = sum(each.tokens for each in loaded_rules(memory))
    return Meter(used, memory.workspace.config.budgets.rules_tokens, "tokens")


def with_imports(
    memory: Memory, documents: Iterable[Document], skips: Callable[[Path], bool] = lambda _: False
) -> list[Loaded]:
    """Measure these files and their imports, except any that it `skips`. A file with two names counts once."""
    found: dict[str, Loaded] = {}
    newest: list[tuple[Document, Document | None]] = [(each, None) for each in documents]
    for _ in range(IMPORT_HOPS + 1):
        added = []
        for document, importer in newest:
            if (real := os.path.realpath(document.path)) not in found and not skips(document.path):
                found[real] = Loaded(document, loaded_tokens(document.page), importer)
                added.append(document)
        named = ((imported_path(each, name), each) for each in added for _, name in imports_of(each))
        newest = [(imported, importer) for path, importer in named if (imported := _document_at(memory, path))]
    return list(found.values())


def imported_path(importer: Document, name: str) -> Path:
    return Path(os.path.normpath(importer.path.parent / os.path.expanduser(name)))


@once
def _document_at(memory: Memory, path: Path) -> Document | None:
    """Return an imported file, unless it is missing, or is outside both the memory and the workspace."""
    if document := memory.at(path):
        return document
    if not os.path.isfile(path) or not memory.workspace.holds(path):
        return None
    return Document(MemoryFile(Layer.RULES, path, memory.workspace.name_of(path), os.path.getsize(path), 0, 0))
