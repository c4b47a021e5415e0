"""What the reader of a context has already, and so is not sent again."""

import os
from contextlib import suppress
from pathlib import Path

from lamina.core.errors import UserError
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.lessons.model import Lesson
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import MAIN_FILES, agents_file, always_loaded, loaded_at_start, with_their_imports
from lamina.core.layers.skill import skills
from lamina.core.text.words import fingerprint
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.records import REVIEW_RECORD, read_record

_CODEX_BYTES = 32_768


def chat_rules(memory: Memory) -> list[Document]:
    """Return the project's rules that Claude Code would load by itself, and that a chat must be given."""
    return [each for each in always_loaded(memory) if each.layer is Layer.RULES and not each.file.outside]


def promoted_keys(memory: Memory) -> frozenset[str]:
    """Return the keys of lessons that the rules, the facts or a skill have, by a review or word for word."""
    own_skills = [memory.read(each.file) for each in skills(memory) if not each.file.outside]
    permanent = (*chat_rules(memory), *memory.documents(Layer.FACTS), *own_skills)
    keys = {key for each in permanent if not each.sensitivity.is_restricted for key in _keys_of_items(each)}
    with suppress(UserError, TypeError):
        keys |= set(read_record(memory.workspace, REVIEW_RECORD).get("accepted", ()))
    return frozenset(keys)


def is_in_the_rules(memory: Memory, lesson: Lesson) -> bool:
    """True if Claude Code's own rules have a lesson word for word, or send it to the rules file that has it."""
    rules, own = _loaded_rules(memory), lesson.document
    is_pointed_at = own.layer is Layer.RULES and any(own.name in each.page.text for each in rules)
    return is_pointed_at or any(lesson.key in _keys_of_items(each) for each in rules)


@once
def _loaded_rules(memory: Memory) -> list[Document]:
    return [each for each in chat_rules(memory) if each.name in loaded_by_claude_code(memory)]


@once
def _keys_of_items(document: Document) -> set[str]:
    return {fingerprint(item.text) for item in document.page.items()}


def loaded_by_codex(memory: Memory) -> list[Document]:
    """Return what Codex loads by itself: AGENTS.md, with no imports, unless it is overridden or gets cut short."""
    document = None if (memory.root / "AGENTS.override.md").exists() else memory.find(agents_file(memory))
    return [document] if document and document.file.size <= _CODEX_BYTES else []


@once
def main_files_above(memory: Memory) -> list[Path]:
    """Return the instruction files of the folders above the project, the outermost first. They are no memory of its."""
    names, users_own = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), memory.workspace.homes.claude
    paths = (folder / name for folder in reversed(memory.workspace.checkout.parents) for name in names)
    return [path for path in paths if path.parent != users_own and os.path.isfile(path) and not memory.at(path)]


@once
def loaded_by_claude_code(memory: Memory) -> frozenset[str]:
    """Return the files that Claude Code loads by itself: instructions, unscoped rules, and their imports."""
    files = [*memory.files(Layer.RULES), *memory.files(Layer.PERSONAL)]
    rule_folders = (".claude/rules/", f"{(memory.workspace.homes.claude / 'rules').as_posix()}/")
    # Any of the main files, even the personal one, switches AGENTS.md off unless it imports that.
    has_a_main_file = any(file.name.lower() in MAIN_FILES for file in files) or main_files_above(memory)
    found = [each for each in loaded_at_start(memory) if not has_a_main_file or each.name.lower() != "agents.md"]
    for file in files:
        is_own = file.outside and file.path.name.lower() in ("claude.md", "memory.md")
        is_unscoped_rule = file.name.startswith(rule_folders) and "paths" not in memory.read(file).page.meta
        if file.name.lower() in MAIN_FILES or is_own or is_unscoped_rule:
            found.append(memory.read(file))
    return frozenset(document.name for document in with_their_imports(memory, found))
