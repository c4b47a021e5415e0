"""The lists of the graph screen: every node, one node's neighbours, and what depends on it."""

from rich.text import Text

from lamina.core.layers.graph.model import Graph, GraphStep, Node, as_tree
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import mask
from lamina.core.text.display import one_line
from lamina.tui.keys.notes import GRAPH
from lamina.tui.reader.backlinks import kind_in_words
from lamina.tui.widgets import paint
from lamina.tui.widgets.rows import Row, hint, invitation

_DEEPEST_INDENT = 8


def all_nodes(graph: Graph) -> list[Row[Node]]:
    """Return a row for every node, the best connected first."""
    nodes = sorted(graph.nodes.values(), key=lambda node: (-len(graph.touching(node.id)), node.title.casefold()))
    rows = [
        Row(
            _styled_title(node), node, paint.muted(f"→ {len(graph.leaving(node.id))}  ← {len(graph.arriving(node.id))}")
        )
        for node in nodes
    ]
    return rows or [
        invitation(tr("Nothing is linked yet. Notes with [[links]] show here. {} opens the notes."), "notes")
    ]


def neighbours(graph: Graph, centre: Node) -> list[Row[Node]]:
    """Return rows for a node, what it links to and what links to it."""
    rows = [_centre_row(centre)]
    for title, arrow, edges in (
        (tr("Links to"), "→", graph.leaving(centre.id)),
        (tr("Linked from"), "←", graph.arriving(centre.id)),
    ):
        if edges:
            rows.append(Row(paint.text((title, "subheading"))))
        for edge in edges:
            node = graph.nodes[edge.other_end(centre.id)]
            rows.append(Row(paint.text((f" {arrow} ", "muted"), _styled_title(node)), node, _relation_label(edge.kind)))
    return rows if rows[1:] else [*rows, hint(tr("It has no links yet. {} adds one."), GRAPH.key("relate"))]


def dependents(graph: Graph, centre: Node, steps: list[GraphStep]) -> list[Row[Node]]:
    """Return rows for a node and, as a tree, all that depends on it."""
    rows = [_centre_row(centre)]
    for step in as_tree(centre.id, steps):
        node, margin = graph.nodes[step.node], "  " * (min(step.hops, _DEEPEST_INDENT) - 1)
        remark = paint.text(_relation_label(step.edge.kind), (f" {step.hops}", "muted"))
        rows.append(Row(paint.text((f"{margin}└ ", "muted"), _styled_title(node)), node, remark))
    return rows if steps else [*rows, Row(paint.muted(tr("Nothing depends on it.")))]


def dependents_title(steps: list[GraphStep], *, typed: bool) -> str:
    """Return a title that says how many nodes depend on this one, and in how many hops."""
    said = tr("What depends on it")
    if steps:
        hops = tr_count("{count:,} hop", "{count:,} hops", steps[-1].hops)
        said = tr_count(
            "{count:,} depends on it, in {hops}", "{count:,} depend on it, in {hops}", len(steps), hops=hops
        )
    return said + (tr(" · typed only") if typed else "")


def _centre_row(node: Node) -> Row[Node]:
    name = _styled_title(node)
    name.stylize("bold")
    return Row(paint.text(("● ", "primary"), name), node, paint.muted(one_line(node.type)))


def _styled_title(node: Node) -> Text:
    title = one_line(mask(node.title))
    if node.file is None:
        return paint.text(("☐ ", "warning"), title)
    return paint.text((title, "secondary" if node.file.private else ""))


def _relation_label(kind: str) -> Text:
    return paint.text((one_line(kind_in_words(kind)), "accent"))
