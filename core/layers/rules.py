"""The rules: what the team's Claude reads every time."""

import os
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
MAIN_FILES = ("claude.md", ".claude/claude.md", "claude.local.md")
_IMPORT_HOPS = 4
_CODE_SPAN = regex(r"`+[^`]*`+")
_FILE_LIKE = regex(r"(?i)^(?:\.\.?|~)/|\.(?:md|mdx|markdown|txt|json|ya?ml|toml)$|^readme$")


def rules_path(memory: Memory) -> Path:
    """The CLAUDE.md that new rules go to, which may not exist yet."""
    if configured := memory.workspace.configured(Layer.RULES):
        return configured if configured.suffix.lower() in MARKDOWN_SUFFIXES else configured / "rules.md"
    main = _named(memory, "claude.md") or _named(memory, ".claude/claude.md")
    return main.path if main else memory.root / "CLAUDE.md"


def agents_file(memory: Memory) -> str:
    document = _named(memory, "agents.md")
    return document.name if document else "AGENTS.md"


def restricted_in_the_export(memory: Memory) -> frozenset[int]:
    """The lines of the block in AGENTS.md that were exported from rules which have been restricted since."""
    agents = _named(memory, "agents.md")
    return agents.withheld if agents else frozenset()


def bootstrap(memory: Memory) -> Document | None:
    return _named(memory, "project.md")


def loaded_at_start(memory: Memory) -> list[Document]:
    """The project's main instruction files, as Claude Code would load them."""
    main = memory.at(rules_path(memory))
    agents = _named(memory, "agents.md")
    imported = main is None or "@AGENTS.md" in main.page.text
    return [document for document in (main, agents if imported else None) if document]


def new_rules_file(memory: Memory, path: Path) -> str:
    """A new CLAUDE.md would switch the project's AGENTS.md off, so it imports that file."""
    agents = _named(memory, "agents.md")
    imports = ["", f"@{Path(os.path.relpath(agents.path, path.parent)).as_posix()}"] if agents else []
    return join_lines([f"# {memory.root.name}", *(imports if path.name.lower().startswith("claude.") else [])])


def _named(memory: Memory, name: str) -> Document | None:
    return next((memory.read(file) for file in memory.files(Layer.RULES) if file.name.lower() == name), None)


def imports_of(document: Document) -> list[tuple[int, str]]:
    """Each `@path` outside code, with its line. A mention such as `@team` or `@scope/package` is no import."""
    page, found = document.page, []
    for index, line in enumerate(page.lines):
        if "@" in line and page.kinds[index] in (Kind.TEXT, Kind.HEADING):
            names = (name.rstrip(".,;:!?)*") for name in _IMPORT.findall(_CODE_SPAN.sub("", line)))
            found += [(index + 1, name) for name in names if _FILE_LIKE.search(name)]
    return found


def always_loaded(memory: Memory) -> list[Document]:
    """Every rules file that Claude Code reads at launch: the main ones, unscoped rules, and what those import."""
    unscoped = (
        doc
        for doc in memory.documents(Layer.RULES)
        if doc.name.lower().startswith(".claude/rules/") and "paths" not in doc.page.meta
    )
    main = [*loaded_at_start(memory), *filter(None, [_named(memory, ".claude/claude.md")])]
    return with_their_imports(memory, [*main, *unscoped])


def with_their_imports(memory: Memory, documents: Iterable[Document]) -> list[Document]:
    """These, and the memory files that Claude Code loads along with them."""
    found = list(dict.fromkeys(documents))
    newest = found
    for _ in range(_IMPORT_HOPS):
        paths = (doc.path.parent / os.path.expanduser(name) for doc in newest for _, name in imports_of(doc))
        imported = (memory.at(Path(os.path.normpath(path))) for path in paths)
        newest = [document for document in dict.fromkeys(imported) if document and document not in found]
        found = [*found, *newest]
    return found
