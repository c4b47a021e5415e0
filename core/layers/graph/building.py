"""Builds the graph from the memory's links, headers and MCP memory files."""

from collections import Counter
from collections.abc import Iterator

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.graph.memory_file import Entity, GraphFile, graph_files
from lamina.core.layers.graph.model import LISTS, Edge, Graph, Node
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.link_targets import LinkTargets, link_targets_of, steps_of, without_suffix
from lamina.core.layers.notes.places import is_a_page, is_an_entry, is_own_index
from lamina.core.text.header_edits import line_of, listed
from lamina.core.text.links import Link, links_in
from lamina.core.text.wikilinks import PLAIN, WikiLink, wikilinks_in
from lamina.core.text.words import word_set
from lamina.core.workspace.layer import Layer, MemoryFile

# Header keys whose values name notes even without brackets. Only the first kind can dangle.
_NAME_NOTES = word_set("depends_on related related_to relates_to part_of")
_MAY_NAME_NOTES = word_set("requires uses used_by supersedes superseded_by parent skills tools personas blocks")


def may_hold_links(file: MemoryFile) -> bool:
    """True if this file's links count for the graph: not the archive, sessions or the user's global files."""
    is_the_users = file.outside and not file.private and file.layer not in (Layer.PERSONAL, Layer.NOTES)
    return file.layer not in (Layer.ARCHIVE, Layer.SESSIONS) and not is_the_users


@once
def links_of(document: Document) -> tuple[tuple[WikiLink, ...], tuple[Link, ...]]:
    """Return a document's wikilinks and its Markdown links."""
    page = document.page
    return tuple(wikilinks_in(page)), tuple(links_in(page)) if "](" in page.text or "]:" in page.text else ()


@once
def graph_of(memory: Memory) -> Graph:
    """Build the memory's graph of notes and links."""
    return _GraphBuilder(memory).run()


def file_of_entity(memory: Memory, entity: Entity) -> MemoryFile | None:
    """Return the note that an entity was exported from, or else the one that has its name."""
    known = link_targets_of(memory)
    return known.with_shape(entity.source or "") or _if_a_note(known.resolve(entity.name))


def _if_a_note(file: MemoryFile | None) -> MemoryFile | None:
    return file if file and file.layer is Layer.NOTES else None


class _GraphBuilder:
    def __init__(self, memory: Memory) -> None:
        self._memory, self._names = memory, link_targets_of(memory)
        self._nodes: dict[str, Node] = {}
        self._ids: dict[str, str] = {}
        self._fileless: dict[tuple[str, ...], str] = {}

    def run(self) -> Graph:
        """Build the graph from every note, linked file and graph file."""
        documents = [self._memory.read(file) for file in self._memory.discovery.files if may_hold_links(file)]
        documents = [document for document in documents if not is_own_index(document)]
        pages = [document.file for document in documents if is_a_page(document.file)]
        stems = Counter(steps_of(file.name)[-1] for file in pages)
        for file in pages:
            is_alone = stems[steps_of(file.name)[-1]] == 1
            self._node_for_file(file, file.path.stem if is_alone else without_suffix(self._names.shape(file)))
        edges = [edge for each in graph_files(self._memory).items() for edge in self._read_graph_file(*each)]
        edges += [edge for document in documents for edge in self._edges_from(document)]
        return Graph(self._nodes, edges)

    def _edges_from(self, document: Document) -> Iterator[Edge]:
        for target, kind, line in _outgoing_links(self._names, document):
            node_id = self._node_for_name(target) if isinstance(target, str) else self._node_for_file(target)
            yield Edge(self._node_for_file(document.file), node_id, kind, document.name, line)

    def _node_for_file(self, file: MemoryFile, wanted: str = "") -> str:
        """Return the ID of a file's node, adding the node if it is new."""
        if file.name not in self._ids:
            document, name = self._memory.read(file), self._unique_id(wanted or file.name)
            kind = next(iter(listed(document.page.meta.get("type", ""))), "note") if is_a_page(file) else file.layer
            self._ids[file.name], self._nodes[name] = name, Node(name, document.title, str(kind), file)
        return self._ids[file.name]

    def _node_for_name(self, target: str) -> str:
        """Return the node ID for a link target with no file: an entity of that name, or a missing node."""
        if (key := steps_of(target)) not in self._fileless:
            name = self._fileless[key] = self._unique_id(without_suffix(target))
            self._nodes[name] = Node(name, name)
        return self._fileless[key]

    def _read_graph_file(self, document: Document, contents: GraphFile) -> Iterator[Edge]:
        """Add an MCP memory file's entities as nodes, and yield the relations that no note holds."""
        ids: dict[str, str] = {}
        for entity in contents.entities:
            if file := file_of_entity(self._memory, entity):
                ids[entity.name] = self._node_for_file(file)
            elif entity.name not in ids:
                known = self._nodes.get(entity.name)
                name = ids[entity.name] = entity.name if known and known.is_entity else self._unique_id(entity.name)
                self._nodes.setdefault(name, Node(name, entity.name, entity.type, document.file, entity.line, True))
                self._fileless.setdefault(steps_of(entity.name), name)
            node = self._nodes[ids[entity.name]]
            self._nodes[node.id] = node._replace(observations=(*node.observations, *entity.added))

        def node_id(name: str) -> str:
            file = None if name in ids else _if_a_note(self._names.resolve(name))
            return ids.get(name) or (self._node_for_file(file) if file else self._node_for_name(name))

        for each in contents.added_relations:
            yield Edge(node_id(each.source), node_id(each.target), each.kind, document.name, each.line)

    def _unique_id(self, wanted: str) -> str:
        name, number = wanted, 1
        while name in self._nodes:
            name = f"{wanted} ({(number := number + 1)})"
        return name


def _outgoing_links(known: LinkTargets, document: Document) -> Iterator[tuple[MemoryFile | str, str, int]]:
    """Yield (target, kind, line) for each link in a file. A target that does not exist is given by name."""
    (wikilinks, links), source = links_of(document), document.file
    is_note = is_a_page(source)

    def default_kind(line: int) -> str:
        return LISTS if is_note and is_an_entry(document, line) else PLAIN

    for link in wikilinks:
        kind = default_kind(link.line) if link.kind == PLAIN else link.kind
        yield known.resolve(link.target, source) or link.target, kind, link.line
    for each in links:
        if (file := known.at(each.name, source)) and (is_note or file.layer is Layer.NOTES):
            yield file, default_kind(each.line), each.line
    yield from _links_in_header_keys(known, document) if is_note else ()


def _links_in_header_keys(known: LinkTargets, document: Document) -> Iterator[tuple[MemoryFile | str, str, int]]:
    bracketed = {link.kind for link in links_of(document)[0] if link.line < document.page.body_start}
    for key, value in document.page.meta.items():
        kind = key.replace("-", "_")
        if (kind in _NAME_NOTES or kind in _MAY_NAME_NOTES) and kind not in bracketed:
            line = (line_of(document.page, key) or 0) + 1
            for name in listed(value):
                if target := known.resolve(name, document.file) or (name if kind in _NAME_NOTES else None):
                    yield target, "uses" if kind in ("skills", "tools", "personas") else kind, line
