"""Following the links of whatever text is on screen. Each link opens a screen, so Esc is the way back."""

from typing import NamedTuple

from lamina.core.layers.graph.building import graph_of
from lamina.core.layers.graph.model import Node
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.notes.form import write_wanted_note
from lamina.tui.notes.graph import GraphScreen
from lamina.tui.reader.backlinks import kind_in_words, links_of
from lamina.tui.reader.screen import read_file
from lamina.tui.services import Services
from lamina.tui.widgets.blocks import Form
from lamina.tui.widgets.document_view import DocumentView, Reading


class Lead(NamedTuple):
    """Where a link goes: a node, and the line to open it at."""

    node: Node
    line: int = 1
    in_the_graph: bool = False


def offer_links(services: Services, view: DocumentView) -> None:
    """List the links and backlinks of the view's text, and follow the one that is chosen."""
    reading, lines = view.reading, _lines_under_cursor(view)

    def show_picker(options: list[Option[Lead]]) -> None:
        if options:
            services.push_screen(Picker(tr("Links"), options), lambda lead: follow(services, lead))
        else:
            services.tell(tr("This text has no links, and nothing links to it."))

    in_background(
        view,
        lambda: _link_options(services.current_memory(), reading, lines) if reading else [],
        show_picker,
        replacing="links",
    )


def follow_the_cursor(services: Services, view: DocumentView) -> None:
    """Follow the link on the selected line, asking which if it has several."""
    reading, lines = view.reading, _lines_under_cursor(view)

    def linked_nodes() -> list[Node]:
        links = links_of(services.current_memory(), reading) if reading else ()
        return list(dict.fromkeys(link.node for link in links if link.line in lines))

    def follow_or_ask(nodes: list[Node]) -> None:
        if len(nodes) > 1:
            offer_links(services, view)
        elif nodes:
            follow(services, Lead(nodes[0]))

    if view.current and view.current.link:
        read_file(services, view.current.link, view.current.link_line)
    else:
        in_background(view, linked_nodes, follow_or_ask, replacing="links")


def follow(services: Services, lead: Lead | None) -> None:
    """Open where a link goes: the graph, a file, or the form for a note that is not written yet."""
    if lead is None:
        return
    if lead.in_the_graph or lead.node.is_entity:
        services.push_screen(GraphScreen(lead.node.id))
    elif lead.node.path:
        read_file(services, lead.node.path, lead.line)
    else:
        write_wanted_note(services, lead.node.id)


def _lines_under_cursor(view: DocumentView) -> range:
    block = view.current if view.has_cursor else None
    if block is None:
        return range(0)
    last = block.start + 1 if block.form is Form.HEADING else block.stop
    return range(block.start + 1, last + 1)


def _link_options(memory: Memory, reading: Reading, lines: range) -> list[Option[Lead]]:
    graph, links = graph_of(memory), list(links_of(memory, reading))
    own = graph.of_file(reading.document.name) if reading.document else None
    here = {link.node: link for link in links if link.line in lines}
    others = {link.node: link for link in links if link.node not in here}
    groups = {
        title: [_link_option(Lead(node), link.kind) for node, link in found.items()]
        for title, found in ((tr("On this line"), here), (tr("Links to"), others))
    }
    groups[tr("Linked from")] = [
        _link_option(Lead(graph.nodes[edge.source], edge.line), edge.kind)
        for edge in (graph.arriving(own.id) if own else ())
    ]
    groups[tr("Further")] = (
        [Option(tr("Show it in the graph"), Lead(own, in_the_graph=True))] if own and graph.touching(own.id) else []
    )
    return [each for title, listed in groups.items() if listed for each in (Option(title, None), *listed)]


def _link_option(lead: Lead, kind: str) -> Option[Lead]:
    where = tr("to do: Enter writes it") if lead.node.file is None else "" if lead.node.file.private else lead.node.path
    return Option(lead.node.title, lead, " · ".join(filter(None, [kind_in_words(kind), where])))
