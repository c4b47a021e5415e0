import click

from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.undo import plan_undo


@click.command("undo")
@click.argument("name", metavar="[ID]", required=False)
@writes
def command(approval: Approval, name: str | None) -> None:
    """Take back a change: the one named, or the last. Later edits are kept."""
    write(approval, lambda memory: plan_undo(memory.workspace, name))
