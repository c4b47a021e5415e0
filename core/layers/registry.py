"""The registry: the IDs that exist, read from the files that define them, and the headers that cite one."""

from collections.abc import Iterator
from typing import NamedTuple

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.link_targets import stated_id
from lamina.core.layers.notes.places import is_a_page, is_an_index, shelf_of
from lamina.core.layers.registry_sources import (
    CITING_KEYS,
    ID,
    KIND_OF_FOLDER,
    Registered,
    block_folders,
    listed_by_hand,
    servers,
    subagents,
)
from lamina.core.layers.skill import skill_name, skills
from lamina.core.text.header_edits import line_of, listed
from lamina.core.text.regex import regex
from lamina.core.text.wikilinks import name_key
from lamina.core.text.words import fold
from lamina.core.workspace.layer import Layer

KINDS = ("skill", "tool", "persona", "note")
NEEDS = ("needs-blocks", "needs_blocks")
_KIND_OF_TYPE = {
    "skill": "skill",
    "tool": "tool",
    "mcp": "tool",
    "cli": "tool",
    "persona": "persona",
    "profile": "persona",
    "agent": "persona",
}
_STANDS_FOR_ITS_FOLDER = ("claude", "index", "readme", "skill")
_CLAUDES_TOOL = regex(r"(?:[A-Z][a-z]+)+$|LS$|LSP$|mcp__")
_OF_A_PLUG_IN = regex(r"(?!(?:skill|tool|persona|note):)[\w-]+:")


class Citation(NamedTuple):
    document: Document
    line: int
    key: str
    id: str

    @property
    def kind(self) -> str:
        return CITING_KEYS.get(self.key, "")


class Registry(NamedTuple):
    entries: list[Registered]
    citations: list[Citation]
    needed: list[Citation]
    """Under `needs-blocks`: known to be missing."""
    by_key: dict[str, Registered]

    def find(self, name: str) -> Registered | None:
        """Return the entry with this ID, or None. `skill:x` and `skills/x` mean `x` too."""
        bare = name.rpartition(":")[2].removesuffix(".md").rpartition("/")[2]
        return self.by_key.get(name_key(name)) or self.by_key.get(name_key(bare))


@once
def registry(memory: Memory) -> Registry:
    """Collect every skill, tool, persona and note that has an ID, and the headers that cite one."""
    pages = [memory.read(file) for file in memory.discovery.files if is_a_page(file)]
    agents = list(subagents(memory))
    entries, also = [], []
    for skill in skills(memory):
        document = memory.read(skill.file)
        entries.append(_registry_entry(document, "skill", skill_name(document)))
        also += [entries[-1]._replace(id=name) for name in (skill_name(document), skill.folder.name)]
    entries += [_registry_entry(each, "persona", each.page.meta.get("name") or each.path.stem) for each in agents]
    for page in pages:
        name = page.path.parent.name if page.path.stem.lower() in _STANDS_FOR_ITS_FOLDER else page.path.stem
        if stated_id(page) or not is_an_index(page) or _registry_kind(page) != "note":
            entries.append(_registry_entry(page, _registry_kind(page), name))
            also += [entries[-1]._replace(id=each) for each in (name, page.page.meta.get("name")) if each]
    rules = memory.own_documents(Layer.RULES)
    entries += [
        _registry_entry(each, "persona", "") for each in rules if stated_id(each) and each.path.name == "CLAUDE.md"
    ]
    entries += [*servers(memory), *block_folders(memory), *listed_by_hand(memory)]
    by_key = {name_key(entry.id): entry for entry in reversed([*entries, *also])}
    distinct = [entry for entry in entries if entry.is_stated or by_key[name_key(entry.id)] is entry]
    found = Registry(sorted(distinct, key=lambda entry: (KINDS.index(entry.kind), entry.id)), [], [], by_key)
    for document in (*pages, *agents, *rules, *memory.own_documents(Layer.SKILL)):
        if document.is_current and document.page.headers:
            found.needed.extend(each for key in NEEDS for each in _citations_under_key(document, key))
            cited = [
                each for key in CITING_KEYS for each in _citations_under_key(document, key) if _must_be_registered(each)
            ]
            # Elsewhere `skills: [python]` may only say what a person is good at.
            if cited and (
                document in agents or _describes_an_agent(memory, document) or _cites_a_registered_id(found, cited)
            ):
                found.citations.extend(cited)
    return found


def _registry_entry(document: Document, kind: str, name: str) -> Registered:
    stated, line = stated_id(document), line_of(document.page, "id") if stated_id(document) else 0
    return Registered(stated or name, kind, document.name, (line or 0) + 1, bool(stated))


def _registry_kind(page: Document) -> str:
    stated = _KIND_OF_TYPE.get(page.page.meta.get("type", "").lower())
    by_folder = (KIND_OF_FOLDER.get(folder) for folder in fold(page.name).split("/")[-5:-1])
    return stated or next(filter(None, by_folder), "persona" if page.path.name == "CLAUDE.md" else "note")


def _citations_under_key(document: Document, key: str) -> Iterator[Citation]:
    page = document.page
    if key not in page.meta:
        return
    start = line_of(page, key) or 0
    for name in listed(page.meta[key]):
        label, _, rest = name.partition(": ")  # under `blocks:`, they may be grouped by kind
        name = rest if label in (*CITING_KEYS, "id") else name
        if ID.fullmatch(name) and name.lower() not in ("none", "null", "all"):
            line = next((index for index in range(start, page.body_start) if name in page.lines[index]), start)
            yield Citation(document, line + 1, key, name)


def _must_be_registered(cited: Citation) -> bool:
    """True unless the ID is one of Claude Code's tools, a plug-in's, or a `[[link]]`, which may dangle."""
    is_claudes = cited.key == "tools" and (
        cited.document.name.startswith(".claude/agents/") or _CLAUDES_TOOL.match(cited.id)
    )
    return not (
        is_claudes or _OF_A_PLUG_IN.match(cited.id) or f"[[{cited.id}]]" in cited.document.page.lines[cited.line - 1]
    )


def _describes_an_agent(memory: Memory, document: Document) -> bool:
    is_marked = any(key in document.page.meta for key in NEEDS) or document.path.name in ("CLAUDE.md", "AGENTS.md")
    is_an_agents = document.layer is Layer.NOTES and shelf_of(memory.workspace, document.path) == "agent"
    return is_marked or is_an_agents or (document.layer is Layer.NOTES and _registry_kind(document) == "persona")


def _cites_a_registered_id(known: Registry, cited: list[Citation]) -> bool:
    return any((entry := known.find(each.id)) and (entry.is_stated or entry.kind == each.kind) for each in cited)
