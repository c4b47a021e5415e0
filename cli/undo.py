import click

from lamina.cli import completers
from lamina.cli.declaring import CliCommand
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.undo import plan_undo


@click.command("undo", cls=CliCommand)
@click.argument("name", metavar="[ID]", required=False, shell_complete=completers.changes)
@writes
def command(approval: Approval, name: str | None) -> None:
    """Take back a change: the one named, or the last. Later edits are kept. `lamina history` lists the IDs.

    $ lamina undo
    $ lamina undo 1 --dry-run
    """
    write(approval, lambda memory: plan_undo(memory.workspace, name))
