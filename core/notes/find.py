"""Finding the note or the graph node that a person names."""

from collections.abc import Iterable

from lamina.core.errors import UserError
from lamina.core.layers.document import Document
from lamina.core.layers.graph.model import Node
from lamina.core.layers.held_back.changes import graph_for
from lamina.core.layers.held_back.files import HeldBack
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.link_targets import link_targets_of, other_names, steps_of
from lamina.core.layers.notes.places import is_a_page
from lamina.core.messages import tr
from lamina.core.privacy.policy import Exit
from lamina.core.text.wikilinks import name_key


def note_named(memory: Memory, name: str, way: Exit = Exit.SCREEN) -> Document:
    """Find a note by its path, its file's name, its ID or its title. A name that two notes have is refused.

    An error suggests only names that may go `way`.
    """
    held = HeldBack(memory, way)
    pages = [memory.read(file) for file in memory.discovery.files if is_a_page(file)]
    wanted = steps_of(name := name.strip().removeprefix("[[").removesuffix("]]"))
    matches = (
        [page for page in pages if page.path == memory.workspace.locate(name.replace("\0", ""))]
        or [
            page
            for page in pages
            if wanted and steps_of(link_targets_of(memory).shape(page.file))[-len(wanted) :] == wanted
        ]
        or [page for page in pages if wanted and wanted in map(steps_of, other_names(page))]
    )
    if len(matches) > 1:
        listed = ", ".join(held.shown(page.name) for page in matches[:5])
        raise UserError(
            tr("More than one note is called {name!r}: {listed}.", name=name, listed=listed), hint=tr("Give its path.")
        )
    if not matches:
        near = nearest(name, (page.path.stem for page in pages if not held.document(page)))
        raise UserError(
            tr("No note is called {name!r}.", name=name),
            hint=tr("Did you mean {near}?", near=near) if near else tr("`lamina note` lists them."),
        )
    return matches[0]


def node_named(memory: Memory, name: str, way: Exit = Exit.SCREEN) -> Node:
    """Find a node of the graph. One that may not go `way` is answered like one that does not exist."""
    held, name = HeldBack(memory, way), name.strip().removeprefix("[[").removesuffix("]]")
    graph, file = graph_for(held), link_targets_of(memory).resolve(name)
    file = None if file and held.file(file) else file
    alike = (node for node in graph.nodes.values() if steps_of(node.id) == steps_of(name))
    if node := graph.nodes.get(name) or graph.of_file(file.name if file else name) or next(alike, None):
        return node
    if file:  # a file of another layer, which has no links
        return Node(file.name, memory.read(file).title, str(file.layer), file)
    near = nearest(name, graph.nodes)
    raise UserError(
        tr("Nothing in the graph is called {name!r}.", name=name),
        hint=tr("Did you mean {near}?", near=near) if near else "",
    )


def nearest(name: str, known: Iterable[str], at_least: int = 60) -> str | None:
    """Return the known name that is spelled most like this one, or None if none is close."""
    from rapidfuzz import fuzz, process

    found = process.extractOne(name, list(known), scorer=fuzz.ratio, processor=name_key, score_cutoff=at_least)
    return found[0] if found else None
