"""Declaring a command. Lines of its docstring that start with `$ ` are the examples in its help."""

from copy import copy
from inspect import cleandoc
from typing import Any

import click

from lamina.core.messages import to_translate, tr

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
        return click.Command(self.name, help=self._translated_help()).get_short_help_str(_WHOLE)

    def get_help_option(self, ctx: click.Context) -> click.Option | None:
        """Return `--help`, described in English like any option. click would keep the first language that it met."""
        if option := super().get_help_option(ctx):
            option.help = to_translate("Show this message and exit.")
        return option

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        click.Command(self.name, help=self._translated_help()).format_help_text(ctx, formatter)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [copy(each) for each in self.get_params(ctx) if isinstance(each, click.Option)]
        for option in options:
            option.help = tr(option.help or "")
        with formatter.section(tr("Options")):
            formatter.write_dl([row for option in options if (row := option.get_help_record(ctx))])
        if isinstance(self, click.Group):
            self.format_commands(ctx, formatter)

    def paragraphs(self) -> list[str]:
        """Return the help's paragraphs as messages: each on one line, unless `\\b` keeps its lines as they are."""
        written = (self.help or "").split("\n\n")
        return [each if each.startswith("\b") else " ".join(each.split()) for each in written]

    def _translated_help(self) -> str:
        return "\n\n".join(map(tr, self.paragraphs()))

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the examples at the end of the help."""
        with formatter.section(tr("Examples")):
            formatter.write("".join(f"  {example}\n" for example in self.examples))
        if self.epilog:
            formatter.write_paragraph()
            formatter.write_text(tr(self.epilog))


class CliGroup(CliCommand, click.Group):
    command_class = CliCommand
