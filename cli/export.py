import click

from lamina.cli import completers
from lamina.cli.declaring import CliGroup
from lamina.cli.writing import Approval, write, writes
from lamina.core.exports.api import plan_export_agents, plan_export_graph


@click.group("export", cls=CliGroup)
def command() -> None:
    """Write the memory for other tools.

    $ lamina export agents
    $ lamina export graph
    """


@command.command("agents")
@writes
def agents(approval: Approval) -> None:
    """Write the rules that are not specific to Claude into a marked block of AGENTS.md.

    $ lamina export agents
    """
    write(approval, plan_export_agents)


@command.command("graph")
@click.option(
    "--out",
    metavar="FILE",
    shell_complete=completers.files,
    help="Where to write it, in the workspace.  [default: its graph file, or memory.jsonl]",
)
@writes
def graph(approval: Approval, out: str | None) -> None:
    """Write the notes and their relations as a file that the MCP memory server loads.

    $ lamina export graph --out memory.jsonl
    """
    write(approval, lambda memory: plan_export_graph(memory, memory.workspace.locate(out) if out else None))
