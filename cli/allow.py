import click

from lamina.cli import completers
from lamina.cli.common import given_path
from lamina.cli.declaring import CliCommand
from lamina.cli.writing import Approval, write, writes
from lamina.core.projects.api import plan_allow


@click.command("allow", cls=CliCommand)
@click.argument("paths", metavar="PATH...", nargs=-1, shell_complete=completers.files, required=True)
@click.option("--undo", "take_back", is_flag=True, help="Leave them out again.")
@writes
def command(approval: Approval, paths: tuple[str, ...], take_back: bool) -> None:
    """Let git-ignored files be memory, or part of a skill.

    Claude can then read them, and sync carries them. `lamina doctor` lists the files that are left out.

    It also allows the folder that the project's Claude Code settings name in autoMemoryDirectory. That stays personal.

    $ lamina allow rag
    $ lamina allow rag --undo
    """
    write(approval, lambda memory: plan_allow(memory, [given_path(path) for path in paths], take_back=take_back))
