"""Which folder holds the memory for the folder that the user is in, and where that project keeps its ID."""

import os
from pathlib import Path
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace.checkout import checkout_top
from lamina.core.workspace.checkouts import Repository, is_cut_off, repository_at
from lamina.core.workspace.connection import ID_IN_FOLDER, ID_IN_GIT, is_a_root
from lamina.core.workspace.letter_case import as_on_disk
from lamina.core.workspace.storage import load_any_version


class Place(NamedTuple):
    root: Path
    """The folder that holds the memory. In a repository with worktrees, it is in the main checkout."""
    checkout: Path
    """The same folder in the worktree that the user is in."""
    id_files: tuple[Path, ...] = ()
    """Where the ID may be. A new one goes in the first."""
    repository: Repository | None = None
    needs_a_pick: bool = False
    """It is one of a bare repository's worktrees, and the user has not said which holds the memory."""

    def checkouts(self) -> list[Path]:
        """Return the root, and the same folder in each of the repository's other checkouts."""
        top = checkout_top(self.root)
        if self.repository is None or top is None:
            return [self.root]
        inner = self.root.relative_to(top)
        return list(dict.fromkeys([self.root, *(each / inner for each in self.repository.checkouts())]))

    def require_writable(self) -> None:
        """Raise UserError where a write would start a second memory for the repository."""
        if self.needs_a_pick:
            raise UserError(
                tr("This repository is bare, and one of its worktrees must hold the memory for all."),
                hint=tr("Run `lamina workspaces pick` in the one that will stay, or open the app there."),
            )
        if self.repository is None and is_cut_off(self.root):
            raise UserError(
                tr(
                    "{root} is a worktree that has lost the link to its repository, where the memory is.",
                    root=self.root,
                ),
                hint=tr("Run `git worktree repair {root}` in the main checkout.", root=self.root),
            )


def place_of(start: Path) -> Place:
    """Work out, for a folder, the project's root, the user's checkout and where its ID is kept."""
    start = _resolve_existing_folder(start)
    here, top = _nearest_root(start), checkout_top(start)
    if top is None or (repository := repository_at(top)) is None:
        return Place(here, here, _possible_id_files(here, None))
    if (home := repository.main or _picked_worktree(repository)) is None:
        return Place(here, here, _possible_id_files(here, repository), repository, needs_a_pick=True)
    root = _nearest_root(home / start.relative_to(top))
    if not root.is_relative_to(home) or not (home / here.relative_to(top)).is_dir():  # it is only on this branch
        return Place(here, here, _possible_id_files(here, repository), repository)
    checkout = top / root.relative_to(home) if top in repository.checkouts() else root
    return Place(root, checkout, _possible_id_files(root, repository), repository)


def place_for_writing(folder: Path) -> Place:
    """Return the place of a folder that Lamina writes to and that is no project, such as the config's."""
    repository = repository_at(folder)
    return Place(folder, folder, (repository.common / ID_IN_GIT,) if repository and repository.main == folder else ())


def _possible_id_files(root: Path, repository: Repository | None) -> tuple[Path, ...]:
    """Return the paths where the project's ID may be stored, the preferred one first."""
    in_git = [repository.common / ID_IN_GIT] if repository and os.path.exists(root / ".git") else []
    # A `.lamina` in the home folder would make one project of all the plain folders below it.
    in_folder = [root / ID_IN_FOLDER] if root != Path(os.path.realpath(Path.home())) else []
    return tuple(path for path in (*in_git, *in_folder) if Path(os.path.realpath(path)) == path)


def _picked_worktree(repository: Repository) -> Path | None:
    """Return the worktree that holds a bare repository's memory: the one that was picked, or the only one."""
    worktrees = repository.worktrees()
    picked = (load_any_version(repository.common / ID_IN_GIT) or {}).get("worktree")
    if picked is None and len(worktrees) == 1:
        return next(iter(worktrees.values()))
    return worktrees.get(str(picked))


def _nearest_root(start: Path) -> Path:
    return next(filter(is_a_root, (start, *start.parents)), start)


def _resolve_existing_folder(start: Path) -> Path:
    try:
        start = as_on_disk(start.expanduser().resolve(strict=True))
    except (OSError, RuntimeError):
        raise UserError(tr("{start} does not exist.", start=start)) from None
    if not start.is_dir():
        raise UserError(tr("{start} is not a folder.", start=start))
    return start
