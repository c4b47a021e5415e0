import click

from lamina.cli.declaring import CliGroup
from lamina.cli.writing import Approval, write, writes
from lamina.core.wrapup.api import plan_rebuild


@click.group("status", cls=CliGroup)
def command() -> None:
    """Rebuild the status from the journal. `wrap` updates it after each session.

    $ lamina status rebuild
    """


@command.command("rebuild")
@writes
def rebuild(approval: Approval) -> None:
    """Make a lost or stale status from the journal. Text that it replaces goes to the archive.

    $ lamina status rebuild --dry-run
    """
    write(approval, lambda memory: plan_rebuild(memory, status=True))
