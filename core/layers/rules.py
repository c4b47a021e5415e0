"""Finds the rules files, such as CLAUDE.md and AGENTS.md, and what they import."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.text.markdown import Kind
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

_IMPORT = regex(r"(?<![\w@/.\[-])@([\w~./][^\s\0`'\"<>|]*)")
_AFTER_AN_IMPORT = ".,;:!?)*"
MAIN_FILES = ("claude.md", ".claude/claude.md", "claude.local.md")
IMPORT_HOPS = 4
_CODE_SPAN = regex(r"`+[^`]*`+")
_FILE_LIKE = regex(r"(?i)^(?:\.\.?|~)/|\.(?:md|mdx|markdown|txt|json|ya?ml|toml)$|^readme$")


def rules_path(memory: Memory) -> Path:
    """Return the CLAUDE.md that new rules go to, which may not exist yet."""
    if configured := memory.workspace.configured(Layer.RULES):
        return configured if configured.suffix.lower() in MARKDOWN_SUFFIXES else configured / "rules.md"
    main = _rules_file_named(memory, "claude.md") or _rules_file_named(memory, ".claude/claude.md")
    return main.path if main else memory.root / "CLAUDE.md"


def agents_file(memory: Memory) -> str:
    """Return the name of the project's AGENTS.md, as it is spelled on disk."""
    document = _rules_file_named(memory, "agents.md")
    return document.name if document else "AGENTS.md"


def restricted_in_the_export(memory: Memory) -> frozenset[int]:
    """Return the lines of AGENTS.md that were exported from rules which have been restricted since."""
    agents = _rules_file_named(memory, "agents.md")
    return agents.withheld if agents else frozenset()


def project_md_document(memory: Memory) -> Document | None:
    """Return the project's PROJECT.md, or None."""
    return _rules_file_named(memory, "project.md")


def loaded_at_start(memory: Memory) -> list[Document]:
    """Return the project's main instruction files, as Claude Code would load them."""
    main = memory.at(rules_path(memory))
    agents = _rules_file_named(memory, "agents.md")
    imported = main is None or "@AGENTS.md" in main.page.text
    return [document for document in (main, agents if imported else None) if document]


def new_rules_file(memory: Memory, path: Path) -> str:
    """Return the text of a new rules file. A CLAUDE.md imports AGENTS.md, which it would otherwise switch off."""
    agents = _rules_file_named(memory, "agents.md")
    imports = ["", f"@{Path(os.path.relpath(agents.path, path.parent)).as_posix()}"] if agents else []
    return join_lines([f"# {memory.root.name}", *(imports if path.name.lower().startswith("claude.") else [])])


def _rules_file_named(memory: Memory, name: str) -> Document | None:
    return next((memory.read(file) for file in memory.files(Layer.RULES) if file.name.lower() == name), None)


def imports_of(document: Document) -> list[tuple[int, str]]:
    """Return each `@path` import outside code, with its line. `@team` and `@scope/package` are no imports."""
    page, found = document.page, []
    for index, line in enumerate(page.lines):
        if "@" in line and page.kinds[index] in (Kind.TEXT, Kind.HEADING):
            names = (name.rstrip(_AFTER_AN_IMPORT) for name in _IMPORT.findall(_CODE_SPAN.sub("", line)))
            found += [(index + 1, name) for name in names if _FILE_LIKE.search(name)]
    return found


def imported_paths(document: Document) -> list[Path]:
    """Return where its imports lead."""
    return [Path(os.path.normpath(document.path.parent / os.path.expanduser(name))) for _, name in imports_of(document)]


def with_import_as_link(line: str, name: str, target: str) -> str:
    """Return the line with its `@name` import turned into a link to `target`, which Claude opens only when needed."""

    def as_link(match: re.Match[str]) -> str:
        is_meant = match[1].rstrip(_AFTER_AN_IMPORT) == name and line[: match.start()].count("`") % 2 == 0
        return f"[{name}]({target}){match[1].removeprefix(name)}" if is_meant else match[0]

    return _IMPORT.sub(as_link, line)


def always_loaded(memory: Memory) -> list[Document]:
    """Return every rules file that Claude Code reads at launch: main ones, unscoped rules and their imports."""
    unscoped = (
        doc
        for doc in memory.documents(Layer.RULES)
        if doc.name.lower().startswith(".claude/rules/") and "paths" not in doc.page.meta
    )
    main = [*loaded_at_start(memory), *filter(None, [_rules_file_named(memory, ".claude/claude.md")])]
    return with_their_imports(memory, [*main, *unscoped])


def with_their_imports(memory: Memory, documents: Iterable[Document]) -> list[Document]:
    """Return these documents, and the memory files that Claude Code loads along with them."""
    found = list(dict.fromkeys(documents))
    newest = found
    for _ in range(IMPORT_HOPS):
        imported = (memory.at(path) for document in newest for path in imported_paths(document))
        newest = [document for document in dict.fromkeys(imported) if document and document not in found]
        found = [*found, *newest]
    return found
