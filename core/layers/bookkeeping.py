"""Tells edits to the memory from work on the project."""

from lamina.core.layers.memory import Memory
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.walk import WRAP_UP_SKILL


def is_memory_path(memory: Memory, name: str) -> bool:
    """True if the path is a memory file or one of Lamina's own. Editing those is bookkeeping, not work."""
    folder = memory.discovery.exercise_folder
    if memory.has(name) or (folder and (memory.root / name).is_relative_to(folder)):
        return True
    is_wiring = name.startswith((".mcp.json", f"{WRAP_UP_SKILL}/"))
    is_own = is_wiring or name.startswith(".lamina/") or name.endswith(("/.gitkeep", "learnings/index.json"))
    return is_own or patterns.layer_of(fold(name)) is not None
