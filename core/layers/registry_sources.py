"""IDs that are defined outside the layers: subagents, MCP servers, block folders, and a list kept by hand."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.text.header_edits import listed
from lamina.core.text.regex import regex
from lamina.core.text.words import word_set
from lamina.core.workspace.layer import Layer, MemoryFile

CITING_KEYS = {
    "skills": "skill",
    "tools": "tool",
    "mcps": "tool",
    "clis": "tool",
    "personas": "persona",
    "persona": "persona",
    "notes": "note",
    "blocks": "",
    "uses": "",
}
KIND_OF_FOLDER = {
    "agent-skills": "skill",
    "agent-mcps": "tool",
    "agent-clis": "tool",
    "agent-profiles": "persona",
    "skills": "skill",
    "tools": "tool",
    "personas": "persona",
}
ID = regex(r"\w[\w./:-]*")
_LIST_FILE = regex(r"(?i)(?:ids?[-_])?registry\.(?:md|ya?ml|json|txt)$")
_KEYED_ID = regex(r"""\bid["']?\s*:\s*["']?([\w./-]+)""")
_LISTED_ID = regex(r"""\s*(?:[-*|]\s*)?[`"]?([\w./-]+)[`"]?,?\s*(?:$|[:|—–(#]|- )""")
_FIELDS = word_set("id ids version name kind type path title description blocks")


class Registered(NamedTuple):
    id: str
    kind: str
    path: str
    line: int = 1
    is_stated: bool = False
    """By an `id:` key, and not by a file's name."""


def subagents(memory: Memory) -> Iterator[Document]:
    """Yield the files in `.claude/agents`."""
    folder = memory.root / ".claude" / "agents"
    for path in sorted(folder.rglob("*.md")) if memory.workspace.holds(folder) else ():
        yield from _read_outside_the_layers(memory, path)


def _read_outside_the_layers(memory: Memory, path: Path) -> Iterator[Document]:
    """Yield a file that is in no layer as a document, or nothing if it is not an ordinary file."""
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and memory.workspace.holds(path):
            status, name = path.stat(), memory.workspace.name_of(path)
            yield Document(MemoryFile(Layer.RULES, path, name, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def servers(memory: Memory) -> Iterator[Registered]:
    """Yield a registry entry for each MCP server in `.mcp.json`."""
    for document in _read_outside_the_layers(memory, memory.root / ".mcp.json"):
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            for name, _ in json.loads(document.page.text)["mcpServers"].items():
                yield Registered(name, "tool", document.name)


def block_folders(memory: Memory) -> Iterator[Registered]:
    """Yield a registry entry for each folder or non-Markdown file in a mnemo tree's `agent-*` folders."""
    for folder in memory.discovery.folders:
        if (kind := KIND_OF_FOLDER.get(folder.name)) and folder.name.startswith("agent-"):
            with suppress(OSError):
                for name in sorted(
                    name for name in os.listdir(folder) if not name.startswith((".", "_")) and not name.endswith(".md")
                ):
                    yield Registered(name.partition(".")[0], kind, memory.workspace.name_of(folder / name))


def listed_by_hand(memory: Memory) -> Iterator[Registered]:
    """Yield the IDs in a `registry.md`, `.yaml` or `.json` among the notes, which names what has no file."""
    above = {file.path.parent for file in memory.files(Layer.NOTES) if not file.outside}
    for folder in sorted(above | set(memory.folders(Layer.NOTES))):
        with suppress(OSError):
            for name in sorted(filter(_LIST_FILE.match, os.listdir(folder))):
                for document in _read_outside_the_layers(memory, folder / name):
                    yield from _ids_in(document)


def _ids_in(document: Document) -> Iterator[Registered]:
    lines, kind = document.page.lines, "tool"
    if document.path.suffix == ".json":
        with suppress(ValueError, RecursionError):
            lines = json.dumps(json.loads(document.page.text), indent=1).split("\n")
    for index in range(document.page.body_start, len(lines)):
        label, _, rest = lines[index].partition(":")
        if heading := CITING_KEYS.get(label.strip('#" ').lower()):
            kind, names = heading, listed(rest)
        else:
            match = _KEYED_ID.search(lines[index]) or _LISTED_ID.match(lines[index])
            names = [match[1]] if match else []
        for name in (name for name in names if ID.fullmatch(name) and name.lower() not in _FIELDS):
            yield Registered(name, kind, document.name, min(index + 1, document.line_count))
