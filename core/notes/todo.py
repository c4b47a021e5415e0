"""Notes that are wanted and not written yet."""

from typing import NamedTuple

from lamina.core.layers.graph.building import graph_of
from lamina.core.layers.memory import Memory
from lamina.core.layers.registry import registry
from lamina.core.text.wikilinks import name_key


class ToDo(NamedTuple):
    name: str
    reason: str
    """`link` or `needs-blocks`."""
    places: list[tuple[str, int]]
    """The files and lines that ask for it."""


def to_dos(memory: Memory) -> list[ToDo]:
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
