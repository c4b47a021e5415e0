"""Following the links of whatever text is on screen. Each link opens a screen, so Esc is the way back."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from lamina.core.layers.graph.building import graph_of
from lamina.core.layers.graph.model import LISTS, Node
from lamina.core.layers.graph.names import names, steps_of
from lamina.core.layers.memory import Memory
from lamina.core.layers.note_cards import first_line
from lamina.core.text.links import links_in
from lamina.core.text.wikilinks import PLAIN, wikilinks_in
from lamina.tui.background import in_background
from lamina.tui.screens.picker import Option, Picker
from lamina.tui.widgets.blocks import Form
from lamina.tui.widgets.document_view import DocumentView, Reading

if TYPE_CHECKING:
    from lamina.tui.app import LaminaApp


class Lead(NamedTuple):
    """Where a link goes: a node, and the line to open it at."""

    node: Node
    line: int = 1
    in_the_graph: bool = False


class _Link(NamedTuple):
    line: int
    kind: str
    node: Node


def offer_links(app: "LaminaApp", view: DocumentView) -> None:
    reading, lines = view.reading, _under_the_cursor(view)

    def show(options: list[Option[Lead]]) -> None:
        if options:
            app.push_screen(Picker("Links", options), lambda lead: follow(app, lead))
        else:
            app.tell("This text has no links, and nothing links to it.")

    in_background(
        view, lambda: _options(app.current_memory(), reading, lines) if reading else [], show, replacing="links"
    )


def follow_the_cursor(app: "LaminaApp", view: DocumentView) -> None:
    """For Enter: go where the selected line links to, and ask only if that is more than one place."""
    reading, lines = view.reading, _under_the_cursor(view)

    def find() -> list[Node]:
        links = _links(app.current_memory(), reading) if reading else ()
        return list(dict.fromkeys(link.node for link in links if link.line in lines))

    def go(nodes: list[Node]) -> None:
        if len(nodes) > 1:
            offer_links(app, view)
        elif nodes:
            follow(app, Lead(nodes[0]))

    if view.current and view.current.link:
        read(app, view.current.link, view.current.link_line)
    else:
        in_background(view, find, go, replacing="links")


def follow(app: "LaminaApp", lead: Lead | None) -> None:
    # These screens follow links themselves, and so import this module.
    from lamina.tui.screens.graph import GraphScreen
    from lamina.tui.screens.note_form import write_wanted_note

    if lead is None:
        return
    if lead.in_the_graph or lead.node.is_entity:
        app.push_screen(GraphScreen(lead.node.id))
    elif lead.node.path:
        read(app, lead.node.path, lead.line)
    else:
        write_wanted_note(app, lead.node.id)


def kind_in_words(kind: str) -> str:
    return "" if kind == PLAIN else kind.replace("_", " ")


def read(app: "LaminaApp", name: str, line: int) -> None:
    from lamina.tui.screens.reader import ReaderScreen

    def start() -> int:
        document = app.current_memory().find(name)
        return first_line(document.page) if document and line == 1 else line

    in_background(app, start, lambda at: app.push_screen(ReaderScreen(name, at)))


def _under_the_cursor(view: DocumentView) -> range:
    block = view.current if view.has_cursor else None
    if block is None:
        return range(0)
    last = block.start + 1 if block.form is Form.HEADING else block.stop
    return range(block.start + 1, last + 1)


def _options(memory: Memory, reading: Reading, lines: range) -> list[Option[Lead]]:
    graph, links = graph_of(memory), list(_links(memory, reading))
    own = graph.of_file(reading.document.name) if reading.document else None
    here = {link.node: link for link in links if link.line in lines}
    others = {link.node: link for link in links if link.node not in here}
    groups = {
        title: [_option(Lead(node), link.kind) for node, link in found.items()]
        for title, found in (("On this line", here), ("Links to", others))
    }
    groups["Linked from"] = [
        _option(Lead(graph.nodes[edge.source], edge.line), "" if edge.kind == LISTS else edge.kind)
        for edge in (graph.arriving(own.id) if own else ())
    ]
    groups["Further"] = (
        [Option("Show it in the graph", Lead(own, in_the_graph=True))] if own and graph.touching(own.id) else []
    )
    return [each for title, listed in groups.items() if listed for each in (Option(title, None), *listed)]


def _option(lead: Lead, kind: str) -> Option[Lead]:
    where = "to do: Enter writes it" if lead.node.file is None else "" if lead.node.file.private else lead.node.path
    return Option(lead.node.title, lead, " · ".join(filter(None, [kind_in_words(kind), where])))


def _links(memory: Memory, reading: Reading) -> Iterator[_Link]:
    known, graph, source = names(memory), graph_of(memory), reading.document.file if reading.document else None
    entities = {steps_of(node.id): node for node in graph.nodes.values() if node.is_entity}
    ends = [
        (link.line, link.kind, known.resolve(link.target, source), link.target) for link in wikilinks_in(reading.page)
    ]
    ends += [(link.line, PLAIN, known.at(link.name, source), "") for link in links_in(reading.page) if source]
    for line, kind, file, target in sorted(ends, key=lambda end: end[0]):
        if file:
            yield _Link(line, kind, graph.of_file(file.name) or Node(file.name, memory.read(file).title, "", file))
        elif target:
            yield _Link(line, kind, entities.get(steps_of(target)) or Node(target, target))
