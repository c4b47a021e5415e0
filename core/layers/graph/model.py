"""Nodes and edges, and the walks over them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lamina.core.text.wikilinks import PLAIN, relation_name
from lamina.core.text.words import word_set
from lamina.core.workspace.layer import MemoryFile

LISTS = "lists"
"""The kind of an index's entry."""
# "A is used by B" makes B depend on A.
_BACKWARDS = word_set(
    "used_by required_by needed_by called_by read_by imported_by depended_on_by dependency_of blocks enables powers "
    "supports hosts feeds provides contains"
)
_NO_DEPENDENCY = word_set(f"{LISTS} supersedes superseded_by replaces replaced_by contradicts")


class Node(NamedTuple):
    """A node of the graph: a file, an entity of a graph file, or the missing target of a link."""

    id: str
    title: str
    type: str = ""
    file: MemoryFile | None = None
    line: int = 1
    is_entity: bool = False
    observations: tuple[str, ...] = ()
    """Those that a graph file adds."""

    @property
    def path(self) -> str | None:
        return self.file.name if self.file else None


class Edge(NamedTuple):
    source: str
    target: str
    kind: str
    path: str
    line: int
    """Where it is stated."""

    def other_end(self, node: str) -> str:
        return self.target if self.source == node else self.source


class GraphStep(NamedTuple):
    node: str
    edge: Edge
    hops: int


class Graph:
    def __init__(self, nodes: dict[str, Node], edges: Iterable[Edge]) -> None:
        """Index the edges. Between two nodes, one of each kind is kept, and a plain one only if it is alone."""
        distinct: dict[tuple[str, str, str], Edge] = {}
        for edge in edges:
            if edge.source != edge.target:
                distinct.setdefault(edge[:3], edge)
        typed = {(source, target) for source, target, kind in distinct if kind != PLAIN}
        self.nodes = nodes
        self.edges = [edge for edge in distinct.values() if edge.kind != PLAIN or edge[:2] not in typed]
        self._by_path = {node.path: node for node in nodes.values() if node.file and not node.is_entity}
        self._at: dict[str, list[Edge]] = defaultdict(list)
        for edge in self.edges:
            self._at[edge.source].append(edge)
            self._at[edge.target].append(edge)

    def of_file(self, name: str) -> Node | None:
        """Return the node of the file with this name, or None."""
        return self._by_path.get(name)

    def touching(self, node: str) -> list[Edge]:
        """Return the edges that start or end at a node."""
        return self._at.get(node, [])

    def leaving(self, node: str) -> list[Edge]:
        """Return the edges that start at a node."""
        return [edge for edge in self.touching(node) if edge.source == node]

    def arriving(self, node: str) -> list[Edge]:
        """Return the edges that end at a node."""
        return [edge for edge in self.touching(node) if edge.target == node]

    def dangling(self) -> list[Node]:
        """Return the nodes that are linked to but have no file, the most linked first."""
        missing = (node for node in self.nodes.values() if node.file is None)
        return sorted(missing, key=lambda node: (-len(self.touching(node.id)), node.id))

    def around(self, start: str, hops: int) -> list[GraphStep]:
        """Return the nodes within this many hops, nearest first."""
        return list(self._walk_breadth_first(start, hops, only_dependents=False, typed=False))

    def dependents(self, start: str, hops: int | None = None, *, typed: bool = False) -> list[GraphStep]:
        """Return all that depends on a node, nearest first, by its shortest way. `typed` leaves plain links out."""
        return list(self._walk_breadth_first(start, hops or len(self.nodes), only_dependents=True, typed=typed))

    def _walk_breadth_first(self, start: str, limit: int, *, only_dependents: bool, typed: bool) -> Iterator[GraphStep]:
        seen, frontier, hops = {start}, [start], 0
        while frontier and hops < limit:
            reached, frontier, hops = frontier, [], hops + 1
            for node, edge in ((each, edge) for each in reached for edge in self.touching(each)):
                other = edge.other_end(node)
                counts = not only_dependents or (_depended_on(edge) == node and not (typed and edge.kind == PLAIN))
                if counts and other not in seen:
                    seen.add(other)
                    frontier.append(other)
                    yield GraphStep(other, edge, hops)


def as_tree(start: str, steps: list[GraphStep]) -> list[GraphStep]:
    """Order a walk's steps as a tree: each is followed by those that were reached through it."""
    below: dict[str, list[GraphStep]] = defaultdict(list)
    for step in steps:
        below[step.edge.other_end(step.node)].append(step)
    ordered, waiting = [], below[start][::-1]
    while waiting:
        ordered.append(step := waiting.pop())
        waiting += below[step.node][::-1]
    return ordered


def _depended_on(edge: Edge) -> str | None:
    """Return the end of an edge that the other end depends on, if either does."""
    kind = edge.kind if edge.kind == PLAIN else relation_name(edge.kind).removeprefix("is_")
    return None if kind in _NO_DEPENDENCY else edge.source if kind in _BACKWARDS else edge.target
