import click

from lamina.agent.statusline import run
from lamina.cli.declaring import CliCommand
from lamina.cli.flags import shared_flag


@click.command("statusline", cls=CliCommand)
@click.option("--keep", metavar="COMMAND", default="", help="Your own status line's command. Its output comes first.")
@shared_flag("--yes", "-y", expose_value=False, hidden=True)
@click.pass_obj
def command(folder: object, keep: str) -> None:
    """Print Claude Code's status line, from its JSON on stdin. `connect --statusline` sets this up.

    It has the share of the window that is used, other sessions' unwrapped work, and what waits for review.

    $ lamina statusline < status.json
    """
    run(keep, "" if str(folder) == "." else str(folder))
