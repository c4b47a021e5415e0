"""What Claude Code loads by itself at every start: rules and their imports, auto memory, and skill descriptions."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from lamina.core.checks.budget import counted_lines
from lamina.core.checks.rules_cost import loaded_rules, with_imports
from lamina.core.connect.loading import Loading, loading_in_force
from lamina.core.context.loaded import loaded_by_claude_code
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skill_name, skills
from lamina.core.limits import INDEX_BYTES, INDEX_LINES
from lamina.core.privacy.policy import Exit, release
from lamina.core.text.tokens import estimate
from lamina.core.workspace.layer import Layer

_LONGEST_LISTING = 1_536


class Source(StrEnum):
    RULES = "rules"
    PERSONAL = "personal"
    AUTO_MEMORY = "auto memory"
    SKILL = "skill descriptions"


class ClientPart(NamedTuple):
    """One thing that Claude Code loads by itself, or would if it were switched on."""

    source: Source
    document: Document
    text: str
    """What is loaded of the file."""
    tokens: int
    switched_on: bool
    importer: Document | None = None

    @property
    def title(self) -> str:
        if self.source is Source.SKILL:
            return f"Skill: {skill_name(self.document)}"
        if self.source is Source.AUTO_MEMORY:
            return "Auto memory"
        file = self.document.file
        return f"@{file.name}" if self.importer else f"Your own {file.path.name}" if file.outside else file.name


def client_parts(memory: Memory) -> list[ClientPart]:
    """Return the rules, the user's own instructions, the auto memory, and then the skills, the largest first."""
    loading = loading_in_force(memory.workspace)
    loaded = loaded_by_claude_code(memory)
    own = [each for each in memory.documents(Layer.PERSONAL) if each.name in loaded]
    indexes = [each for each in own if each.file.outside and each.path.name.lower() == "memory.md"]
    return [
        *_instructions(memory, [each for each in own if each not in indexes], loading),
        *(_auto_memory(each, loading) for each in indexes),
        *sorted(_skill_listings(memory, loading), key=lambda each: -each.tokens),
    ]


def text_for_the_screen(memory: Memory, part: ClientPart) -> str | None:
    """Return a part's text with credentials masked, or None if it is SECRET or an import that is no memory."""
    if not memory.has(part.document.name):
        return None
    return release(part.text, Exit.SCREEN, part.document.sensitivity, harmless=memory.harmless)


def _instructions(memory: Memory, own: list[Document], loading: Loading) -> Iterator[ClientPart]:
    rules = loaded_rules(memory)
    of_the_project = {each.document.name for each in rules}
    personal = [each for each in with_imports(memory, own) if each.document.name not in of_the_project]
    first_hand = [each.document for each in (*rules, *personal) if not each.importer]
    in_force = {each.document.name for each in with_imports(memory, first_hand, loading.skips)}
    for source, files in ((Source.RULES, rules), (Source.PERSONAL, personal)):
        for document, tokens, importer in files:
            yield ClientPart(source, document, document.page.text, tokens, document.name in in_force, importer)


def _auto_memory(index: Document, loading: Loading) -> ClientPart:
    text = "".join(line for _, line in counted_lines(index.layer, index.page.text)[:INDEX_LINES])[:INDEX_BYTES]
    return ClientPart(Source.AUTO_MEMORY, index, text, estimate(text), loading.has_auto_memory)


def _skill_listings(memory: Memory, loading: Loading) -> Iterator[ClientPart]:
    """Yield the name and description of each skill that Claude Code lists."""
    for skill in (each for each in skills(memory) if each.file.outside or each.file.name.startswith(".claude/skills/")):
        document = memory.read(skill.file)
        meta, name = document.page.meta, skill.folder.name
        if meta.get("disable-model-invocation", "").lower() != "true":
            description = "" if loading.lists_only_the_name(name) else meta.get("description", "")
            text = f"{skill_name(document)} {description}"[:_LONGEST_LISTING]
            yield ClientPart(Source.SKILL, document, text, estimate(text), loading.lists(name))
