import click

from lamina.cli.writing import Approval, write, writes
from lamina.core.flows.export_agents import plan_export_agents


@click.group("export")
def command() -> None:
    """Write the memory for other tools."""


@command.command("agents")
@writes
def agents(approval: Approval) -> None:
    """Write the rules that are not specific to Claude into a marked block of AGENTS.md."""
    write(approval, plan_export_agents)
