"""What Claude Code loads by itself at every start: rules and their imports, auto memory, and skill descriptions."""

import os
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from lamina.core.checks.budget import counted_lines
from lamina.core.checks.rules_cost import loaded_rules, with_imports
from lamina.core.connect.installed_plugins import installed_plugins
from lamina.core.connect.loading import Loading, loading_in_force
from lamina.core.context.loaded import loaded_by_claude_code, main_files_above
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skill_name, skills
from lamina.core.limits import INDEX_BYTES, INDEX_LINES
from lamina.core.messages import to_translate, tr
from lamina.core.privacy.policy import Exit, release
from lamina.core.text.tokens import estimate
from lamina.core.workspace.layer import Layer, MemoryFile

_LONGEST_LISTING = 1_536


class Source(StrEnum):
    RULES = "rules"
    ABOVE = to_translate("parent folders")
    PERSONAL = "personal"
    AUTO_MEMORY = "auto memory"
    SKILL = to_translate("skill descriptions")
    PLUGIN = to_translate("plugins")


class ClientPart(NamedTuple):
    """One thing that Claude Code loads by itself, or would if it were switched on."""

    source: Source
    document: Document
    text: str
    """What is loaded of the file."""
    tokens: int
    switched_on: bool
    importer: Document | None = None
    plugin: str = ""
    """A plugin's ID. Its part has the descriptions of all its skills, and the document of the first."""

    @property
    def title(self) -> str:
        if self.source is Source.SKILL:
            return f"Skill: {skill_name(self.document)}"
        if self.source is Source.PLUGIN:
            return f"Plugin: {self.plugin.partition('@')[0]}"
        if self.source is Source.ABOVE and not self.importer:
            return self.document.name
        if self.source is Source.AUTO_MEMORY:
            return tr("Auto memory")
        file = self.document.file
        return (
            f"@{file.name}"
            if self.importer
            else tr("Your own {name}", name=file.path.name)
            if file.outside
            else file.name
        )


def client_parts(memory: Memory) -> list[ClientPart]:
    """Return the instructions, the auto memory, and then the skills and plugins, the largest first."""
    loading = loading_in_force(memory.workspace)
    loaded = loaded_by_claude_code(memory)
    own = [each for each in memory.documents(Layer.PERSONAL) if each.name in loaded]
    indexes = [each for each in own if each.file.outside and each.path.name.lower() == "memory.md"]
    return [
        *_instructions(memory, [each for each in own if each not in indexes], loading),
        *(_auto_memory(each, loading) for each in indexes),
        *sorted([*_skill_listings(memory, loading), *_plugin_listings(memory, loading)], key=lambda each: -each.tokens),
    ]


def text_for_the_screen(memory: Memory, part: ClientPart) -> str | None:
    """Return a part's text with credentials masked, or None if it is SECRET or an import that is no memory."""
    if part.importer and not memory.has(part.document.name):
        return None
    return release(part.text, Exit.SCREEN, part.document.sensitivity, harmless=memory.harmless)


def _instructions(memory: Memory, own: list[Document], loading: Loading) -> Iterator[ClientPart]:
    """Yield the project's rules, those of the folders above it, and the user's own, each with their imports."""
    loaded = loaded_by_claude_code(memory)
    # Another main file switches AGENTS.md off.
    main = [each.document for each in loaded_rules(memory) if not each.importer]
    roots = {
        Source.RULES: [each for each in main if each.name in loaded or each.name.lower() != "agents.md"],
        Source.PERSONAL: own,
        Source.ABOVE: [_outside_document(memory, path, Layer.RULES) for path in main_files_above(memory)],
    }
    first_hand = [each for documents in roots.values() for each in documents]
    in_force = {each.document.name for each in with_imports(memory, first_hand, loading.skips)}
    listed: set[str] = set()
    for source, documents in roots.items():
        files = [each for each in with_imports(memory, documents) if each.document.name not in listed]
        listed.update(each.document.name for each in files)
        for document, tokens, importer in files:
            yield ClientPart(source, document, document.page.text, tokens, document.name in in_force, importer)


def _auto_memory(index: Document, loading: Loading) -> ClientPart:
    text = "".join(line for _, line in counted_lines(index.layer, index.page.text)[:INDEX_LINES])[:INDEX_BYTES]
    return ClientPart(Source.AUTO_MEMORY, index, text, estimate(text), loading.has_auto_memory)


def _skill_listings(memory: Memory, loading: Loading) -> Iterator[ClientPart]:
    """Yield the name and description of each skill that Claude Code lists."""
    for skill in (each for each in skills(memory) if each.file.outside or each.file.name.startswith(".claude/skills/")):
        document, name = memory.read(skill.file), skill.folder.name
        if _is_listed(document):
            text = skill_name(document) if loading.lists_only_the_name(name) else _listing(document)
            yield ClientPart(Source.SKILL, document, text, estimate(text), loading.lists(name))


def _plugin_listings(memory: Memory, loading: Loading) -> Iterator[ClientPart]:
    """Yield each plugin's skill descriptions as one part, since Claude Code switches only a whole plugin."""
    for plugin in installed_plugins(memory.workspace):
        documents = (_outside_document(memory, path, Layer.SKILL) for path in plugin.skills)
        if listed := list(filter(_is_listed, documents)):
            text = "".join(f"- {_listing(each)}\n" for each in listed)
            is_on = bool(loading.plugins.get(plugin.id))
            yield ClientPart(Source.PLUGIN, listed[0], text, estimate(text), is_on, plugin=plugin.id)


def _is_listed(skill: Document) -> bool:
    return skill.page.meta.get("disable-model-invocation", "").lower() != "true"


def _listing(skill: Document) -> str:
    return f"{skill_name(skill)} {skill.page.meta.get('description', '')}"[:_LONGEST_LISTING]


@once
def _outside_document(memory: Memory, path: Path, layer: Layer) -> Document:
    """Read a file that Claude Code loads, and that is no part of this project's memory."""
    return Document(MemoryFile(layer, path, path.as_posix(), os.path.getsize(path), 0, 0))
