import click

from lamina.cli.declaring import CliCommand
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.undo import plan_redo


@click.command("redo", cls=CliCommand)
@writes
def command(approval: Approval) -> None:
    """Apply again the change that was undone last.

    $ lamina redo
    """
    write(approval, lambda memory: plan_redo(memory.workspace))
