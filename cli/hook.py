import click

from lamina.agent.hook import run
from lamina.cli.declaring import CliCommand


@click.command("hook", cls=CliCommand, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="")
@click.pass_obj
def command(folder: object, arguments: tuple[str, ...]) -> None:
    """Handle the Claude Code event on stdin. `connect` sets this up.

    It always exits 0, and does nothing in a project that is not connected. `doctor` reports its errors.

    $ lamina hook < event.json
    """
    run(["-C", str(folder), *arguments] if str(folder) != "." else list(arguments))
