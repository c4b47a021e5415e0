"""Declaring a command. Lines of its docstring that start with `$ ` are the examples in its help."""

from inspect import cleandoc
from typing import Any

import click

_PROMPT = "$ "
_WHOLE = 1_000


class CliCommand(click.Command):
    """A click command whose help shows the `$ ` lines of its docstring as examples."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        lines = cleandoc(self.help or "").split("\n")
        self.examples = [line.removeprefix(_PROMPT) for line in lines if line.startswith(_PROMPT)]
        self.help = "\n".join(line for line in lines if not line.startswith(_PROMPT)).strip()

    def get_short_help_str(self, limit: int = _WHOLE) -> str:
        """Return the help's whole first sentence, which wraps in a list rather than being cut."""
        return super().get_short_help_str(_WHOLE)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the examples at the end of the help."""
        with formatter.section("Examples"):
            formatter.write("".join(f"  {example}\n" for example in self.examples))
        if self.epilog:
            formatter.write_paragraph()
            formatter.write_text(self.epilog)


class CliGroup(CliCommand, click.Group):
    command_class = CliCommand
