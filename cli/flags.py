"""The flags that every command takes."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from lamina.cli.audience import PRIVATE_FLAG
from lamina.core.privacy.policy import exit_of_output

F = TypeVar("F", bound=Callable[..., None])


def shared_flag(*names: str, **options: Any) -> Callable[[F], F]:
    """Declare a flag that may stand before a subcommand too: `review --yes accept` is `review accept --yes`."""

    def here_or_before(context: click.Context, flag: click.Parameter, value: bool) -> bool:
        """True if the flag was given to this command or to its group."""
        context.meta[key] = is_set = value or context.meta.get(key, False)
        return bool(is_set)

    key = f"lamina {names[0]}"
    return click.option(*names, is_flag=True, callback=here_or_before, **options)


def json_flag(command: F) -> F:
    """Give a command `--json`."""
    return shared_flag("--json", "as_json", help="Print the result as JSON.")(command)


def private_flag(command: F) -> F:
    """Give a command `--private`, which sends a pipe what the screen would show."""

    def record_private_flag(context: click.Context, _: click.Parameter, value: bool) -> None:
        if value and not context.resilient_parsing:
            exit_of_output(private=True)  # which refuses it in an agent's shell
            context.meta[PRIVATE_FLAG] = True

    about = "For your own scripts: give a pipe what your screen would show."
    return click.option("--private", is_flag=True, expose_value=False, callback=record_private_flag, help=about)(
        command
    )


def reads(command: F) -> F:
    """Give a command that asks nothing `--json`, and a hidden `--yes` so that scripts can always pass it."""
    return json_flag(shared_flag("--yes", "-y", expose_value=False, hidden=True)(command))
