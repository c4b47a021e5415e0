"""Works out who reads this command's output, and so what is held back from it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from lamina.core.privacy.policy import Exit, exit_of_output

if TYPE_CHECKING:
    from lamina.core.layers.held_back.files import HeldBack
    from lamina.core.layers.memory import Memory
    from lamina.core.workspace.workspace import Workspace

PRIVATE_FLAG = "lamina --private"
_LAST_MEMORY = "lamina last memory"


def output_exit(*streams: TextIO) -> Exit:
    """Return who reads these streams, by default stdout: a person at a screen, or possibly Claude."""
    context = click.get_current_context(silent=True)
    return exit_of_output(*streams or [sys.stdout], private=bool(context and context.meta.get(PRIVATE_FLAG)))


def held_back_from(memory: "Memory", *streams: TextIO) -> "HeldBack":
    """Return what of this memory must be held back from these streams."""
    from lamina.core.layers.held_back.files import HeldBack

    return HeldBack(memory, output_exit(*streams))


def held_back_in_workspace(*streams: TextIO) -> "HeldBack | None":
    """Return what of the command's workspace must be held back from these streams, or None on a screen."""
    workspace = None if output_exit(*streams) is Exit.SCREEN else workspace_here()
    return held_back_from(memory_now(workspace), *streams) if workspace else None


def memory_now(workspace: "Workspace") -> "Memory":
    """Return the memory as it is now. A file that has not changed since this command last asked is not read again."""
    from lamina.core.layers.memory import Memory

    context = click.get_current_context(silent=True)
    kept = context.meta if context else {}
    memory = kept[_LAST_MEMORY] = Memory(workspace, kept.get(_LAST_MEMORY))
    return memory


def workspace_here() -> "Workspace | None":
    """Return the command's workspace, or None if it cannot be opened."""
    from lamina.core.errors import UserError
    from lamina.core.workspace.workspace import Workspace

    context = click.get_current_context(silent=True)
    try:
        return Workspace.at(context.obj if context and context.obj else Path())
    except (UserError, OSError):  # the message that is being printed may be about just that
        return None
