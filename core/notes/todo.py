"""The upkeep of notes: those that are wanted and not written yet, and bringing the indexes up to date."""

from typing import NamedTuple

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.layers.graph.building import graph_of
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.index import current_indexes, update_indexes
from lamina.core.layers.registry import registry
from lamina.core.messages import tr
from lamina.core.text.wikilinks import name_key


class ToDo(NamedTuple):
    """A note that is linked to or needed, and not written yet."""

    name: str
    reason: str
    """`link` or `needs-blocks`."""
    places: list[tuple[str, int]]
    """The files and lines that ask for it."""


def to_dos(memory: Memory) -> list[ToDo]:
    """Return the notes that are linked to or needed, and not written yet."""
    graph, known = graph_of(memory), registry(memory)
    found = {
        name_key(node.id): ToDo(node.id, "link", [(edge.path, edge.line) for edge in graph.touching(node.id)])
        for node in graph.dangling()
    }
    for each in known.needed:
        if not known.find(each.id):
            to_do = found.setdefault(name_key(each.id), ToDo(each.id, "needs-blocks", []))
            to_do.places.append((each.document.name, each.line))
    return [each for each in found.values() if each.places]


def plan_index(memory: Memory) -> ChangeSet:
    """Plan to bring every index of notes up to date."""
    staging = Staging(memory.workspace)
    update_indexes(staging, memory, also=current_indexes(memory))
    return checked_change_set(staging, memory, tr("Update the index of notes"))
