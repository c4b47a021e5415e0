"""Turns the notes into entities and relations for the MCP memory file, leaving out what Claude may not read."""

from collections.abc import Collection
from pathlib import Path

from lamina.core.layers.document import Document
from lamina.core.layers.graph.building import file_of_entity, graph_of
from lamina.core.layers.graph.memory_file import Entity, GraphFile, GraphRelation, is_a_source_line
from lamina.core.layers.graph.model import LISTS, Graph, Node
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import title_repeats_the_text
from lamina.core.layers.notes.link_targets import link_targets_of
from lamina.core.layers.notes.places import is_a_page, is_an_index
from lamina.core.layers.superseded import superseded_lines
from lamina.core.text.wikilinks import PLAIN, as_words, links_on


def exported_graph(
    memory: Memory, old: GraphFile, without: Collection[Path] = ()
) -> tuple[dict[str, Entity], list[GraphRelation]]:
    """Build the entities and relations of all notes but those in `without`.

    An entity that the file already has keeps its name, its line and what others have added to it. A new one takes the
    name that the file's relations use for it.
    """
    graph = graph_of(memory)
    documents = {node.id: doc for node in graph.nodes.values() if (doc := _exportable_document(memory, node))}
    documents = {name: doc for name, doc in documents.items() if doc.path not in without}
    known = {
        file.name: each
        for each in sorted(old.entities, key=lambda each: bool(each.source))
        if (file := file_of_entity(memory, each))
    }
    entity_names = _entity_names(memory, old, documents, known)
    relations = _relations_by_node(graph, documents, entity_names)
    entities = {}
    for name, own in relations.items():
        document = documents[name]
        before = known.get(document.name) or Entity(entity_names[name], "")
        said = (*_observations(memory, document), *(each.observation for each in own))
        kind = before.type if before.added else graph.nodes[name].type
        entities[before.name] = before._replace(
            type=kind, source=document.name, exported=tuple(each for each in said if each not in before.added)
        )
    return entities, [relation for own in relations.values() for relation in own]


def _entity_names(
    memory: Memory, old: GraphFile, documents: dict[str, Document], known: dict[str, Entity]
) -> dict[str, str]:
    """Return the entity name of each node that may be exported: the one that the file uses for it, or else its ID."""
    foreign = {each.name for each in old.entities if each.source is None and not file_of_entity(memory, each)}
    ends = {end for each in old.relations for end in (each.source, each.target)} - {each.name for each in old.entities}
    awaited = {file.name: end for end in sorted(ends) if (file := link_targets_of(memory).resolve(end))}
    of_files = {
        name: known[doc.name].name if doc.name in known else awaited.get(doc.name, name)
        for name, doc in documents.items()
    }
    nodes = graph_of(memory).nodes.values()
    return of_files | {node.id: node.title for node in nodes if node.is_entity and node.title in foreign}


def _relations_by_node(
    graph: Graph, documents: dict[str, Document], entity_names: dict[str, str]
) -> dict[str, list[GraphRelation]]:
    """Return the relations that each note states. Any other file that a note links to is included, with none."""
    chosen = {name for name, doc in documents.items() if is_a_page(doc.file) and not is_an_index(doc)}
    edges = [edge for edge in graph.edges if edge.source in chosen and edge.target in entity_names]
    edges = [edge for edge in edges if edge.path == documents[edge.source].name and edge.kind != LISTS]
    chosen |= {edge.target for edge in edges if edge.target in documents}
    relations: dict[str, list[GraphRelation]] = {name: [] for name in documents if name in chosen}
    for edge in edges:
        kind = "links_to" if edge.kind == PLAIN else edge.kind
        relations[edge.source].append(GraphRelation(entity_names[edge.source], entity_names[edge.target], kind))
    return relations


def _exportable_document(memory: Memory, node: Node) -> Document | None:
    """Return a node's document, if it is current, open to Claude and has no credential in its name."""
    if node.file is None or node.is_entity or node.file.outside:
        return None
    document = memory.read(node.file)
    return document if document.is_current and memory.for_claude(document, document.name) == document.name else None


def _observations(memory: Memory, document: Document) -> list[str]:
    """Return the texts to export for a file: a note's paragraphs and list items, or any other file's title."""
    page = document.page

    def is_hidden(target: str) -> bool:
        file = link_targets_of(memory).resolve(target, document.file)
        return file is not None and memory.for_claude(memory.read(file), "") is None

    said = [] if title_repeats_the_text(document.title, page) else [document.title]
    if is_a_page(document.file) and not is_an_index(document):
        superseded = superseded_lines(page)
        items = (
            item.text for item in page.items() if item.start not in superseded and not _is_only_a_relation(item.text)
        )
        said += [page.meta.get("description", ""), *items]
    released = (memory.for_claude(document, as_words(each, is_hidden)) for each in said)
    return list(dict.fromkeys(" ".join(each.split()) for each in released if each and not is_a_source_line(each)))


def _is_only_a_relation(text: str) -> bool:
    links = list(links_on(text))
    return len(links) == 1 and text.endswith(f"[[{links[0].target}]]") and " " not in text[: links[0].start - 2].strip()
