"""The links of a text, each with the node that it leads to."""

from collections.abc import Iterator
from typing import NamedTuple

from lamina.core.layers.graph.building import graph_of
from lamina.core.layers.graph.model import LISTS, Node
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.link_targets import names, steps_of
from lamina.core.text.links import links_in
from lamina.core.text.wikilinks import PLAIN, wikilinks_in
from lamina.tui.widgets.document_view import Reading


class Link(NamedTuple):
    line: int
    kind: str
    node: Node


def links_of(memory: Memory, reading: Reading) -> Iterator[Link]:
    known, graph, source = names(memory), graph_of(memory), reading.document.file if reading.document else None
    entities = {steps_of(node.id): node for node in graph.nodes.values() if node.is_entity}
    ends = [
        (link.line, link.kind, known.resolve(link.target, source), link.target) for link in wikilinks_in(reading.page)
    ]
    ends += [(link.line, PLAIN, known.at(link.name, source), "") for link in links_in(reading.page) if source]
    for line, kind, file, target in sorted(ends, key=lambda end: end[0]):
        if file:
            yield Link(line, kind, graph.of_file(file.name) or Node(file.name, memory.read(file).title, "", file))
        elif target:
            yield Link(line, kind, entities.get(steps_of(target)) or Node(target, target))


def kind_in_words(kind: str) -> str:
    return "" if kind in (PLAIN, LISTS) else kind.replace("_", " ")
