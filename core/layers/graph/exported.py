"""The entities and relations that the notes give, as far as they may go to Claude."""

from collections.abc import Collection
from pathlib import Path

from lamina.core.layers.document import Document
from lamina.core.layers.graph.building import file_of_entity, graph_of
from lamina.core.layers.graph.memory_file import Entity, GraphFile, GraphRelation, is_a_source_line
from lamina.core.layers.graph.model import LISTS, Node
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import title_repeats_the_text
from lamina.core.layers.notes.link_targets import names
from lamina.core.layers.notes.places import is_a_page, is_an_index
from lamina.core.layers.superseded import superseded_lines
from lamina.core.text.wikilinks import PLAIN, as_words, links_on


def exported_graph(
    memory: Memory, old: GraphFile, without: Collection[Path] = ()
) -> tuple[dict[str, Entity], list[GraphRelation]]:
    """Build the entities and relations of all notes but those in `without`.

    An entity that the file already has keeps its name, its line and what others have added to it.

    A new one takes the name that the file's relations use for it.
    """
    graph = graph_of(memory)
    documents = {node.id: doc for node in graph.nodes.values() if (doc := _open_document(memory, node))}
    documents = {name: doc for name, doc in documents.items() if doc.path not in without}
    known = {
        file.name: each
        for each in sorted(old.entities, key=lambda each: bool(each.source))
        if (file := file_of_entity(memory, each))
    }
    foreign = {each.name for each in old.entities if each.source is None and not file_of_entity(memory, each)}
    ends = {end for each in old.relations for end in (each.source, each.target)} - {each.name for each in old.entities}
    awaited = {file.name: end for end in sorted(ends) if (file := names(memory).resolve(end))}
    called = {
        name: known[doc.name].name if doc.name in known else awaited.get(doc.name, name)
        for name, doc in documents.items()
    }
    called |= {node.id: node.title for node in graph.nodes.values() if node.is_entity and node.title in foreign}
    chosen = {name for name, doc in documents.items() if is_a_page(doc.file) and not is_an_index(doc)}
    edges = [
        edge
        for edge in graph.edges
        if edge.source in chosen
        and edge.target in called
        and edge.path == documents[edge.source].name
        and edge.kind != LISTS
    ]
    chosen |= {edge.target for edge in edges if edge.target in documents}
    stated: dict[str, list[GraphRelation]] = {name: [] for name in documents if name in chosen}
    for edge in edges:
        kind = "links_to" if edge.kind == PLAIN else edge.kind
        stated[edge.source].append(GraphRelation(called[edge.source], called[edge.target], kind))
    entities = {}
    for name, own in stated.items():
        document = documents[name]
        before = known.get(document.name) or Entity(called[name], "")
        said = (*_observations(memory, document), *(each.observation for each in own))
        kind = before.type if before.added else graph.nodes[name].type
        entities[before.name] = before._replace(
            type=kind, source=document.name, exported=tuple(each for each in said if each not in before.added)
        )
    return entities, [relation for own in stated.values() for relation in own]


def _open_document(memory: Memory, node: Node) -> Document | None:
    """A credential in a file's name could not be masked without breaking the name."""
    if node.file is None or node.is_entity or node.file.outside:
        return None
    document = memory.read(node.file)
    return document if document.is_current and memory.for_claude(document, document.name) == document.name else None


def _observations(memory: Memory, document: Document) -> list[str]:
    """A note's paragraphs and list items. Of any other file, only the title."""
    page = document.page

    def is_hidden(target: str) -> bool:
        file = names(memory).resolve(target, document.file)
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
