import click

from lamina.cli import completers
from lamina.cli.audience import held_back_from, output_exit
from lamina.cli.common import current_workspace
from lamina.cli.declaring import CliCommand
from lamina.cli.flags import private_flag, reads
from lamina.cli.output import note, note_held_back, say, say_json, say_table
from lamina.cli.progress import working
from lamina.core.layers.graph.building import graph_of
from lamina.core.layers.graph.model import Edge, Graph, GraphStep, Node, as_tree
from lamina.core.layers.held_back.changes import graph_for
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.notes.api import node_named
from lamina.core.privacy.credentials import mask
from lamina.core.text.display import one_line

_DEEPEST_INDENT = 12


@click.command("graph", cls=CliCommand)
@click.argument("name", required=False, shell_complete=completers.notes)
@click.option("--dependents", "only_dependents", is_flag=True, help="Only what depends on NAME.")
@click.option(
    "--hops",
    type=click.IntRange(min=1),
    metavar="N",
    help="Go this far from NAME.  [default: 1; dependents to the end]",
)
@click.option("--typed", is_flag=True, help="Count only typed relations as dependencies, not plain links.")
@private_flag
@reads
def command(name: str | None, only_dependents: bool, hops: int | None, typed: bool, as_json: bool) -> None:
    """Show links and relations, dangling ones too: all of them, or a node's and what depends on it.

    $ lamina graph
    $ lamina graph recursion --hops 2
    $ lamina graph call-stack --dependents
    """
    if name is None and (only_dependents or hops or typed):
        raise click.UsageError(tr("--dependents, --hops and --typed need a NAME."))
    memory = Memory(current_workspace())
    with working(tr("Following links")):
        graph = graph_for(held_back_from(memory))
    note_held_back((len(graph_of(memory).nodes) - len(graph.nodes), "node"))
    if name is None:
        say_json(_graph_as_json(list(graph.nodes.values()), graph.edges)) if as_json else _print_all_links(graph)
        return
    centre = node_named(memory, name, output_exit())
    dependent_steps = graph.dependents(centre.id, hops, typed=typed)
    near = [] if only_dependents else graph.around(centre.id, hops or 1)
    if not as_json:
        _print_node(graph, centre, near, dependent_steps)
        return
    distance = {centre.id: 0} | {step.node: step.hops for step in (*dependent_steps, *near)}
    edges = [edge for edge in graph.edges if edge.source in distance and edge.target in distance]
    dependents = [{"id": step.node, "hops": step.hops} for step in dependent_steps]
    say_json(_graph_as_json([graph.nodes.get(each, centre) for each in distance], edges) | {"dependents": dependents})


def _graph_as_json(nodes: list[Node], edges: list[Edge]) -> dict[str, object]:
    return {
        "nodes": [
            {
                "id": node.id,
                "path": node.path,
                "title": mask(node.title),
                "type": node.type,
                "dangling": node.file is None,
                "observations": [mask(each) for each in node.observations],
            }
            for node in nodes
        ],
        "edges": [{"from": e.source, "to": e.target, "kind": e.kind, "path": e.path, "line": e.line} for e in edges],
    }


def _print_all_links(graph: Graph) -> None:
    say_table(
        [[_node_label(graph, edge.source), f"{edge.kind} →", _node_label(graph, edge.target)] for edge in graph.edges]
    )
    nodes, links = (
        tr_count("{count:,} node", "{count:,} nodes", len(graph.nodes)),
        tr_count("{count:,} link", "{count:,} links", len(graph.edges)),
    )
    if dangling := len(graph.dangling()):
        note(tr("{nodes}, {dangling:,} of them not written yet; {links}.", nodes=nodes, dangling=dangling, links=links))
    else:
        note(f"{nodes}; {links}.")


def _print_node(graph: Graph, centre: Node, near: list[GraphStep], dependent_steps: list[GraphStep]) -> None:
    """Print a node with its links, its surroundings and what depends on it."""
    place = centre.path or tr("not written yet")
    say(f"{one_line(mask(centre.title))}  {one_line(place)}", bold=True)
    for observation in centre.observations:
        say(f"  {one_line(mask(observation))}")
    for title, edges in ((tr("Links to"), graph.leaving(centre.id)), (tr("Linked from"), graph.arriving(centre.id))):
        if edges and near:
            say(f"\n{title}", bold=True)
            say_table([["", _node_label(graph, e.other_end(centre.id)), e.kind, f"{e.path}:{e.line}"] for e in edges])
    if further := [step for step in near if step.hops > 1]:
        say(tr("\nFurther"), bold=True)
        say_table(
            [
                ["", _node_label(graph, step.node), tr_count("{count:,} hop", "{count:,} hops", step.hops)]
                for step in further
            ]
        )
    say(tr("\nDepends on it") if dependent_steps else tr("\nNothing depends on it."), bold=bool(dependent_steps))
    for step in as_tree(centre.id, dependent_steps):
        say("  " * min(step.hops, _DEEPEST_INDENT) + one_line(f"{_node_label(graph, step.node)} ({step.edge.kind})"))


def _node_label(graph: Graph, name: str) -> str:
    """Return a node's name, marked "(to do)" if it has no file yet."""
    return name if graph.nodes[name].file else tr("{name} (to do)", name=name)
