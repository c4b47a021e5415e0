"""Opening a project."""

from contextlib import suppress
from pathlib import Path

from lamina.core.errors import UserError
from lamina.core.workspace import identity
from lamina.core.workspace.homes import Homes
from lamina.core.workspace.workspace import Workspace


def open_project(folder: Path, homes: Homes | None = None) -> Workspace:
    """Return this folder's workspace, with any data that an earlier release kept apart for its worktrees."""
    workspace = Workspace.at(folder, homes)
    with suppress(OSError, UserError):  # looking must still work, and `workspaces` lists what is left
        for name in _data_of_worktrees(workspace):
            from lamina.core.projects.attach import attach

            attach(workspace, name, from_worktree=True)
    return workspace


def _data_of_worktrees(workspace: Workspace) -> list[str]:
    checkouts, registry = workspace.place.checkouts(), workspace.data.parent
    if len(checkouts) == 1 or workspace.place.needs_a_pick:
        return []
    return [
        name
        for name, card in identity.cards(registry).items()
        if name != workspace.id and any(identity.is_tied_to(each, registry / name, card) for each in checkouts)
    ]
