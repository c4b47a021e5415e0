import tempfile
from pathlib import Path

import click

from lamina.cli import completers
from lamina.cli.declaring import CliCommand
from lamina.cli.flags import reads
from lamina.cli.launch import launch
from lamina.cli.output import say, say_json
from lamina.core.setup.api import NAME, write_demo, write_demo_sessions
from lamina.core.workspace.homes import Homes
from lamina.core.workspace.workspace import Workspace


@click.command("demo", cls=CliCommand)
@click.option(
    "--into",
    metavar="DIR",
    type=click.Path(path_type=Path),
    shell_complete=completers.folders,
    help="Write it to this new folder instead, and keep it.",
)
@reads
def command(into: Path | None, as_json: bool) -> None:
    """Open a scratch copy of an example workspace.

    $ lamina demo
    $ lamina demo --into ~/python-course
    """
    if into or as_json:
        folder = write_demo((into or Path(tempfile.mkdtemp(prefix="lamina-demo-")) / NAME).absolute())
        say_json({"path": str(folder)}) if as_json else say(str(folder))
        return
    with tempfile.TemporaryDirectory(prefix="lamina-demo-") as name:
        scratch = Path(name).resolve()
        # Its history goes with it, and the user's own skills and memory stay out of it.
        homes = Homes.from_environment()._replace(
            data=scratch / "data", cache=scratch / "cache", claude=scratch / "claude"
        )
        workspace = Workspace.at(write_demo(scratch / NAME), homes)
        write_demo_sessions(workspace)
        launch(workspace)
