"""The `lamina` command. Each subcommand is imported only when it runs."""

import atexit
import gc
import io
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lamina.cli import INTERRUPTED, completers
from lamina.cli.declaring import CliGroup
from lamina.cli.language import choose_language
from lamina.cli.output import note
from lamina.core.errors import UserError, explain
from lamina.core.messages import tr

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# The summaries are here so that `--help` and Tab need not import every command.
SECTIONS = {
    "Getting started": {
        "demo": "Open a scratch copy of an example workspace.",
        "init": "Create the memory files that are missing.",
        "connect": "Wire this project to Claude Code.",
        "disconnect": "Take out exactly what `connect` added.",
        "completion": "Set up Tab completion for bash, zsh or fish.",
    },
    "Every day": {
        "context": "Print the text that starts the next session.",
        "search": "Search every layer and every past session.",
        "remember": "Store one lesson, fact, rule or note.",
        "work": "List where the work on each branch stopped.",
        "wrap": "End a session: journal, learnings and status, as one change.",
        "review": "List, accept or reject what is ready to become permanent.",
        "doctor": "Find what is stale, contradictory, repeated or over budget.",
        "history": "List the applied changes, newest first.",
        "undo": "Take back a change.",
        "redo": "Apply again the change that was undone last.",
    },
    "The layers": {
        "ls": "List the memory files.",
        "found": "Show what each file is taken for, or correct that.",
        "lessons": "List every lesson, wherever it lives.",
        "recall": "List what prompts recalled; stop a lesson, or make it global.",
        "status": "Rebuild the status from the journal.",
        "journal": "Add an entry, or rebuild the missing ones.",
        "exercise": "Load, finish and clear the one active exercise.",
        "skill": "Start, check, distil, sync and pack skills.",
        "note": "List the notes, or change one.",
        "graph": "Show the links between notes.",
        "sessions": "List, show, keep and import sessions with Claude.",
        "instincts": "List the patterns that your sessions show.",
        "allow": "Let git-ignored files be memory.",
    },
    "Sharing": {
        "sync": "Exchange the memory with your other machines.",
        "publish": "Keep a git repository that has only the PUBLIC files.",
        "export": "Write the memory for other tools.",
        "workspaces": "List your projects, and attach data whose project is gone.",
    },
    "What Claude runs": {
        "hook": "Handle the Claude Code event on stdin.",
        "statusline": "Print Claude Code's status line, from its JSON on stdin.",
        "mcp": "Serve the memory over MCP.",
    },
}
COMMANDS = {name: summary for section in SECTIONS.values() for name, summary in section.items()}


class _Commands(CliGroup):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        choose_language(for_a_program="--json" in args)
        return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in SECTIONS["What Claude runs"]:
            choose_language(for_a_program=True)
        return super().resolve_command(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = import_module(f"lamina.cli.{cmd_name}").command
            return command
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        from difflib import get_close_matches

        near = get_close_matches(cmd_name, COMMANDS, 1, 0.7)
        guess = " " + tr("Did you mean {name!r}?", name=near[0]) if near else ""
        raise click.UsageError(tr("No such command {name!r}.", name=cmd_name) + guess, ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, section in SECTIONS.items():
            with formatter.section(tr(title)):
                formatter.write_dl([(name.ljust(width), tr(summary)) for name, summary in section.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        if incomplete.startswith("-"):
            return super().shell_complete(ctx, incomplete)
        return [CompletionItem(name, help=tr(COMMANDS[name])) for name in COMMANDS if name.startswith(incomplete)]

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except UserError as error:
            note(f"lamina: {error}")
        except OSError as error:
            note(f"lamina: {explain(error)}")
        except click.Abort:  # Ctrl+C or Ctrl+D at a question
            note("\nlamina: " + tr("Cancelled."))
        except KeyboardInterrupt:  # click would make it an exit code of 1
            note("\nlamina: " + tr("Interrupted."))
            raise SystemExit(INTERRUPTED) from None
        raise SystemExit(1)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`lamina COMMAND --help` has each command's flags and examples. A command that writes shows its diff and "
    "asks: --yes approves, and --dry-run only shows. --json prints a result for scripts.",
)
@click.option(
    "-C",
    "folder",
    metavar="DIR",
    default=".",
    type=click.Path(path_type=Path),
    shell_complete=completers.folders,
    help="Work in this folder.",
)
@click.version_option(package_name="lamina", message="lamina %(version)s")
@click.pass_context
def lamina(ctx: click.Context, folder: Path) -> None:
    """Keep a project's memory for Claude small, true and findable.

    With no command, this opens the app.

    $ lamina demo
    $ lamina -C ~/my-project
    $ lamina search base case
    """
    ctx.obj = folder
    if ctx.invoked_subcommand is None:
        from lamina.cli.launch import open_app

        open_app(str(folder))


def run() -> None:
    """Run the command line's command."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe carries UTF-8 whatever the locale; a terminal gets what it can show.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    # Nearly all that a command builds stays alive to its end, so collecting, then or at exit, would only walk it.
    gc.set_threshold(100_000, 50, 100)
    atexit.register(gc.freeze)
    lamina(prog_name="lamina")
