"""Opens a project, and records which worktree of a bare repository holds the memory."""

from contextlib import suppress
from pathlib import Path

from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace import identity
from lamina.core.workspace.checkout import checkout_top
from lamina.core.workspace.connection import ID_IN_GIT, is_a_root
from lamina.core.workspace.homes import Homes
from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace


def open_project(folder: Path, homes: Homes | None = None) -> Workspace:
    """Return this folder's workspace, with any data that an earlier release kept apart for its worktrees."""
    workspace = Workspace.at(folder, homes)
    with suppress(OSError, UserError):  # looking must still work, and `workspaces` lists what is left
        for name in _data_of_worktrees(workspace):
            from lamina.core.projects.attach import attach

            attach(workspace, name, from_worktree=True)
    return workspace


def opens_on_the_board(workspace: Workspace) -> bool:
    """True in a folder that is no project, once the board has one to show.

    A project has `.git`, `.lamina` or Markdown of its own, or is a folder of course material.
    The home folder, and one that holds projects, need a mark.
    """
    root = workspace.root
    is_home = root == Path.home().resolve()
    # A repository of dotfiles does not make the home folder a project.
    if (root / ".lamina").is_dir() or (is_a_root(root) and not is_home):
        return False
    from lamina.core.workspace.recent import other_workspaces

    if not (others := other_workspaces(workspace)):
        return False
    if is_home or any(each.root.is_relative_to(root) for each in others):
        return True
    from lamina.core.projects.course_folder import has_course_material, is_a_catch_all

    if has_course_material(root) and not is_a_catch_all(root):
        return False
    from lamina.core.workspace.discovery import discover

    return not any(root.glob("*.md")) and all(file.outside for file in discover(workspace).files)


def _data_of_worktrees(workspace: Workspace) -> list[str]:
    """Return the IDs of the data that an earlier release kept apart for this project's worktrees."""
    checkouts, registry = workspace.place.checkouts(), workspace.data.parent
    if len(checkouts) == 1 or workspace.place.needs_a_pick:
        return []
    return [
        name
        for name, card in identity.cards(registry).items()
        if name != workspace.id and any(identity.is_tied_to(each, registry / name, card) for each in checkouts)
    ]


def worktrees_to_pick_from(workspace: Workspace) -> list[Path]:
    """Return a bare repository's worktrees. Any other repository has a main checkout, and so no choice."""
    repository = workspace.place.repository
    return repository.checkouts() if repository and repository.main is None else []


def require_pickable_worktree(workspace: Workspace) -> Path:
    """Return the worktree that the user is in, if it can be picked."""
    if not (worktrees := worktrees_to_pick_from(workspace)):
        raise UserError(tr("The memory is in {root}. Only a bare repository has a choice.", root=workspace.root))
    if (top := checkout_top(workspace.checkout)) is None or top not in worktrees:
        raise UserError(
            tr("{checkout} is not a worktree.", checkout=workspace.checkout),
            hint=tr("Run this in the one that will stay."),
        )
    return top


def pick_memory_worktree(workspace: Workspace, worktree: Path) -> None:
    """Record which worktree holds the memory, in git's directory, where every worktree finds it."""
    if repository := workspace.place.repository:
        record = load_record(path := repository.common / ID_IN_GIT) or {}
        save_record(path, record | {"worktree": repository.name_of(worktree)})
