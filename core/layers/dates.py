"""The day on which each memory file was last changed."""

from collections.abc import Sequence
from datetime import date

from lamina.core.layers.memory import Memory
from lamina.core.workspace.ages import last_changed, whole_pasts_of
from lamina.core.workspace.layer import MemoryFile


def days_changed(memory: Memory, files: Sequence[MemoryFile]) -> dict[str, date]:
    """Return each file's day by its name, from git and the text. It runs git."""
    pasts = whole_pasts_of(memory.root, [file.name for file in files if not file.outside])
    return {file.name: last_changed(file.path, pasts.get(file.name), memory.read(file).stated_date) for file in files}
