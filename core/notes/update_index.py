"""Bringing the indexes up to date with notes that were written or edited by hand."""

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.index import current_indexes, update_indexes


def plan_index(memory: Memory) -> ChangeSet:
    staging = Staging(memory.workspace)
    update_indexes(staging, memory, also=current_indexes(memory))
    return checked(staging, memory, "Update the index of notes")
