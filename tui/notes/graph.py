"""Walking the graph, a node at a time."""

from contextlib import suppress
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult

from lamina.core.errors import UserError
from lamina.core.exports.api import plan_export_graph
from lamina.core.layers.graph.building import graph_of
from lamina.core.layers.graph.model import Node
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.places import is_a_page, shape_of
from lamina.core.messages import tr, tr_count
from lamina.core.notes.api import node_named
from lamina.core.text.display import one_line
from lamina.core.text.words import shorten
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.keys import Command
from lamina.tui.keys.notes import GRAPH
from lamina.tui.notes import actions, graph_rows
from lamina.tui.notes.form import write_wanted_note
from lamina.tui.reader.backlinks import reading_of
from lamina.tui.reader.list_and_preview import Previewing
from lamina.tui.reader.screen import read_file
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import Selection
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.rows import Row


class _GraphView(NamedTuple):
    trail: list[Node]
    rows: list[Row[Node]]
    title: str
    size: str


class GraphScreen(Previewing[Node]):
    GROUPS = (GRAPH, keys.SELECTION, keys.LEAVING)

    def __init__(self, start: str | None = None) -> None:
        super().__init__()
        self._trail = [start] if start else []
        self._shows_dependents = self._is_typed = False
        self._view = _GraphView([], [], "", "")
        self._heading = Line(self._draw_heading, id="heading")

    @property
    def selection(self) -> Selection | None:
        node = self.rows.value
        return node and Selection(node.file.path if node.file else None, node.line, f"[[{node.id}]]")

    def compose(self) -> ComposeResult:
        yield from (self._heading, self.split, self.key_bar)

    def offers(self, action: str) -> bool:
        node = self.rows.value
        offered = {
            "walk_back": bool(self._trail),
            "write": node is not None and node.file is None,
            "read": node is not None and node.file is not None,
            "typed": self._shows_dependents,
            "export": node is not None and not self._trail,
        }
        return offered.get(action, node is not None or action == "back")

    def bar_commands(self) -> list[Command]:
        title = tr("Neighbours") if self._shows_dependents else tr("What depends")
        return keys.retitled(super().bar_commands(), {"dependents": title})

    def on_mount(self) -> None:
        self.rows.show_waiting(tr("Reading the links…"))
        self._load_view()

    def memory_changed(self, memory: Memory) -> None:
        self._load_view(self.rows.value.id if self.rows.value else None)

    def on_lazy_view_chosen(self) -> None:
        self.action_walk()

    def on_lazy_view_moved(self) -> None:
        services, node = self.services, self.rows.value
        self.preview.name_the_place(shape_of(services.workspace, node.file) if node and node.file else "")
        self.preview.load_reading(lambda: reading_of(services.current_memory(), node) if node else None)
        self.key_bar.refresh()

    def action_walk(self) -> None:
        """Move to the selected node. On the node in the centre, open it or write it."""
        if (node := self.rows.value) and [node] == self._view.trail[-1:]:
            self.action_read() if node.file else self.action_write()
        elif node:
            self._walk_to(node.id)

    def action_walk_back(self) -> None:
        if self._trail:
            self._load_view(self._view.trail[-1].id if self._trail.pop() and self._view.trail else None)

    def action_dependents(self) -> None:
        """Switch between the node's neighbours and all that depends on it."""
        self._shows_dependents = not self._shows_dependents or not self._trail
        self._load_view() if self._trail or not self.rows.value else self._walk_to(self.rows.value.id)

    def action_typed(self) -> None:
        """Switch between counting all links and only typed relations as dependencies."""
        self._is_typed ^= True
        self._load_view()

    def action_read(self) -> None:
        if (node := self.rows.value) and node.path:
            read_file(self.services, node.path, node.line)

    def action_write(self) -> None:
        """Open the form that writes a note for the selected dangling link."""
        node = self.rows.value
        if node and (node.file is None or node.is_entity):
            write_wanted_note(self.services, node.id)
        else:
            self.services.tell(tr("Select a dangling link first: it has a ☐."))

    def action_relate(self) -> None:
        node, memory = self.rows.value, self.services.memory
        if node and node.file and memory and is_a_page(node.file):
            actions.relate(self.services, memory.read(node.file))
        else:
            self.services.tell(tr("Only a note can be given a link."))

    def action_export(self) -> None:
        self.services.propose(plan_export_graph)

    def action_find(self) -> None:
        services = self.services

        def node_options() -> list[Option[str]]:
            nodes = graph_of(services.current_memory()).nodes.values()
            return [Option(node.title, node.id, node.type or tr("to do")) for node in nodes]

        in_background(
            self,
            node_options,
            lambda found: services.push_screen(Picker(tr("Go to"), found, filters=True), self._walk_to),
        )

    def _walk_to(self, name: str | None) -> None:
        if name and self._trail[-1:] != [name]:
            self._trail.append(name)
            self._load_view()

    def _load_view(self, selected: str | None = None) -> None:
        services, trail, inward, typed = self.services, [*self._trail], self._shows_dependents, self._is_typed

        def show_view(view: _GraphView) -> None:
            self._view, self._trail = view, [node.id for node in view.trail]
            self._shows_dependents &= bool(view.trail)
            at = (index for index, row in enumerate(view.rows) if row.value and row.value.id == selected)
            self.rows.border_title = paint.title(view.title)
            self.rows.set_items(view.rows, next(at, int(bool(view.trail))))
            self._heading.refresh()
            self.on_lazy_view_moved()

        in_background(
            self,
            lambda: _build_graph_view(services.current_memory(), trail, inward, typed),
            show_view,
            replacing="view",
        )

    def _draw_heading(self, width: int) -> Text:
        steps = [shorten(one_line(node.title), 28) for node in self._view.trail]
        while steps[1:] and sum(cell_len(step) + 3 for step in steps) > width - 12:
            steps = ["…", *steps[2:]] if steps[2:] else steps[1:]
        trail = paint.text((tr("Graph"), "heading"), *(paint.text((" › ", "muted"), step) for step in steps))
        return paint.spread(trail, paint.muted(self._view.size * (not steps or width > 100)), width)


def _build_graph_view(memory: Memory, names: list[str], shows_dependents: bool, typed: bool) -> _GraphView:
    """Build the rows and titles for the last node of the trail. Nodes that are gone are left out of it."""
    graph, trail = graph_of(memory), []
    for name in names:
        with suppress(UserError):
            trail.append(node_named(memory, name))
    nodes, links = (
        tr_count("{count:,} node", "{count:,} nodes", len(graph.nodes)),
        tr_count("{count:,} link", "{count:,} links", len(graph.edges)),
    )
    size = f"{nodes} · {links}"
    if not trail:
        return _GraphView(trail, graph_rows.all_nodes(graph), tr("Every node"), size)
    if not shows_dependents:
        return _GraphView(trail, graph_rows.neighbours(graph, trail[-1]), tr("Neighbours"), size)
    steps = graph.dependents(trail[-1].id, typed=typed)
    return _GraphView(
        trail, graph_rows.dependents(graph, trail[-1], steps), graph_rows.dependents_title(steps, typed=typed), size
    )
