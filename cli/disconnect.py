import click

from lamina.cli.common import current_workspace
from lamina.cli.connect import switch_connection
from lamina.cli.declaring import CliCommand
from lamina.cli.output import note
from lamina.cli.writing import Approval, writes
from lamina.core.connect.api import connection, plan_disconnect, plan_disconnect_codex
from lamina.core.messages import tr
from lamina.core.workspace.connection import CODEX


@click.command("disconnect", cls=CliCommand)
@click.option("--codex", is_flag=True, help="Disconnect it from Codex instead.")
@writes
def command(approval: Approval, codex: bool) -> None:
    """Take out exactly what `connect` added. The memory and the inbox stay.

    The plugin goes with the last project that is connected.

    $ lamina disconnect
    $ lamina disconnect --codex
    """
    if codex:
        switch_connection(approval, None, plan_disconnect_codex, {}, CODEX)
        return
    switch_connection(approval, None, plan_disconnect, {})
    if connection(current_workspace(), CODEX):
        note(tr("It stays connected to Codex, until `lamina disconnect --codex`."))
