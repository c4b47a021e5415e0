import click

from lamina.cli.connect import switch_connection
from lamina.cli.declaring import CliCommand
from lamina.cli.writing import Approval, writes
from lamina.core.connect.api import plan_disconnect


@click.command("disconnect", cls=CliCommand)
@writes
def command(approval: Approval) -> None:
    """Take out exactly what `connect` added. The memory and the inbox stay.

    The plugin goes with the last project that is connected.

    $ lamina disconnect
    """
    switch_connection(approval, None, plan_disconnect, {})
