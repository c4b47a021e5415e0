import click

from lamina.cli.writing import Approval, write, writes
from lamina.core.flows.rebuild import plan_rebuild


@click.group("status")
def command() -> None:
    """Work on the status."""


@command.command("rebuild")
@writes
def rebuild(approval: Approval) -> None:
    """Make a lost or stale status from the journal. Text that it replaces goes to the archive."""
    write(approval, lambda memory: plan_rebuild(memory, status=True))
