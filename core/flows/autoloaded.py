"""The files that Claude Code loads by itself at the start of a session, which a context for it need not repeat."""

import os
from pathlib import Path

from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory, once_per_memory
from lamina.core.layers.rules import loaded_at_start
from lamina.core.text.markdown import Kind
from lamina.core.text.regex import regex
from lamina.core.workspace.layer import Layer

_IMPORT = regex(r"`[^`]*`|(?<!\S)@([^\s`]*[^\s`.,;:)])")
_IMPORT_DEPTH = 4


@once_per_memory
def loaded_by_claude_code(memory: Memory) -> frozenset[str]:
    """The main instructions, the rules that hold for every path, the personal ones, and what all those import."""
    found = [*loaded_at_start(memory)]
    for file in (*memory.files(Layer.RULES), *memory.files(Layer.PERSONAL)):
        is_rule = file.name.startswith((".claude/rules/", (memory.workspace.homes.claude / "rules").as_posix()))
        is_main = file.name.lower() in ("claude.md", ".claude/claude.md", "claude.local.md")
        is_own = file.outside and file.path.name.lower() in ("claude.md", "memory.md")
        if is_main or is_own or (is_rule and "paths" not in memory.read(file).page.meta):
            found.append(memory.read(file))
    names = {document.name for document in found}
    for _ in range(_IMPORT_DEPTH):
        imported = {name for document in found for name in _imports(memory, document)} - names
        found = [document for name in imported if (document := memory.find(name))]
        names |= imported
    return frozenset(names)


def _imports(memory: Memory, document: Document) -> list[str]:
    page = document.page
    lines = (line for line, kind in zip(page.lines, page.kinds, strict=True) if kind is Kind.TEXT and "@" in line)
    paths = (document.path.parent / name for line in lines for name in _IMPORT.findall(line) if name)
    return [memory.workspace.name_of(Path(os.path.normpath(path))) for path in paths]
