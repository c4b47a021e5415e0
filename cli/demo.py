from pathlib import Path

import click

from lamina.cli import completers
from lamina.cli.declaring import CliCommand
from lamina.cli.flags import reads
from lamina.cli.launch import launch
from lamina.cli.output import say, say_json
from lamina.core.setup.api import COURSE, DEVELOPER, scratch_demo, write_example


@click.command("demo", cls=CliCommand)
@click.option(
    "--example",
    type=click.Choice([DEVELOPER, COURSE]),
    help="Which one. By default the developer's project is opened, and the course is written.",
)
@click.option(
    "--into",
    metavar="DIR",
    type=click.Path(path_type=Path),
    shell_complete=completers.folders,
    help="Write it to this new folder instead, and keep it.",
)
@reads
def command(example: str | None, into: Path | None, as_json: bool) -> None:
    """Open a scratch copy of an example workspace.

    $ lamina demo
    $ lamina demo --example course
    $ lamina demo --into ~/python-course
    """
    if into or as_json:
        folder = write_example(example or COURSE, into)
        say_json({"path": str(folder)}) if as_json else say(str(folder))
        return
    with scratch_demo(example or DEVELOPER) as workspace:
        launch(workspace)
