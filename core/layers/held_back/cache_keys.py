"""Tells whether a stored answer about what is held back still holds."""

from collections.abc import Iterable

from lamina.core.layers.memory import Memory
from lamina.core.privacy.policy import Exit, may_leave
from lamina.core.sessions.file_tags import tag_of_file
from lamina.core.workspace.file_cache import digest_of


def state_of_files(memory: Memory) -> str:
    """Return a digest that changes when any memory file does."""
    return digest_of([(each.name, each.layer, *each[3:]) for each in memory.discovery.files])


def restricted_among(memory: Memory, names: Iterable[str]) -> set[str]:
    """Return those of these files, memory or not, whose tag now keeps them from Claude."""
    return {name for name in names if not may_leave(Exit.CLAUDE, tag_of_file(memory.workspace, name))}
