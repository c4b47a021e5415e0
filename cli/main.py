"""The `lamina` command. Each subcommand is imported only when it runs."""

import io
import os
import sys
from importlib import import_module
from pathlib import Path

import click

from lamina.cli.output import note
from lamina.core.errors import UserError, explain

COMMANDS = (
    "demo",
    "init",
    "ls",
    "search",
    "context",
    "wrap",
    "journal",
    "status",
    "remember",
    "review",
    "note",
    "graph",
    "exercise",
    "skill",
    "sessions",
    "doctor",
    "sync",
    "publish",
    "export",
    "connect",
    "disconnect",
    "hook",
    "mcp",
    "instincts",
    "history",
    "undo",
    "redo",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"lamina.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except UserError as error:
            note(f"lamina: {error}")
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the reader left, as `head` does
            ctx.exit(0)
        except OSError as error:
            note(f"lamina: {explain(error)}")
        raise SystemExit(1)


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("-C", "folder", metavar="DIR", default=".", type=click.Path(path_type=Path), help="Work in this folder.")
@click.version_option(package_name="lamina", message="lamina %(version)s")
@click.pass_context
def lamina(ctx: click.Context, folder: Path) -> None:
    """Keep a project's memory for Claude small, true and findable.

    With no command, this opens the app.
    """
    ctx.obj = folder
    if ctx.invoked_subcommand is None:
        from lamina.cli.launch import launch
        from lamina.core.workspace.workspace import Workspace

        launch(Workspace.at(folder))


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe carries UTF-8 whatever the locale; a terminal gets what it can show.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    lamina(prog_name="lamina")
