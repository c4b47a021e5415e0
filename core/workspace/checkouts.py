"""A git repository's checkouts, read from its files without running git."""

import os
from configparser import ConfigParser
from configparser import Error as ConfigError
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_SMALL_FILE = 100_000


class Repository(NamedTuple):
    common: Path
    """git's directory, which all the checkouts share."""
    main: Path | None
    """The main checkout. A bare repository has none."""

    def worktrees(self) -> dict[str, Path]:
        """Return the linked worktrees that are still there, by git's name for each."""
        found = {admin: _path_in_file(admin / "gitdir") for admin in sorted((self.common / "worktrees").glob("*"))}
        return {admin.name: link.parent for admin, link in found.items() if link and _path_in_file(link) == admin}

    def name_of(self, worktree: Path) -> str | None:
        """Return git's name for a linked worktree."""
        return next((name for name, top in self.worktrees().items() if top == worktree), None)

    def checkouts(self) -> list[Path]:
        """Return the main checkout and the linked worktrees."""
        return [*filter(None, [self.main]), *self.worktrees().values()]


def repository_at(top: Path) -> Repository | None:
    """Return the repository that this folder is the top of.

    A `.git` file or link could name any project, so it counts only if that project points back.
    """
    link = top / ".git"
    own = Path(os.path.realpath(link)) if os.path.isdir(link) else _path_in_file(link)
    if own is None or not os.path.isdir(own):
        return None
    if own.parent.name == "worktrees" and (own / "commondir").is_file():
        return _read_repository(own.parent.parent) if _path_in_file(own / "gitdir") == link else None
    repository = _read_repository(own)
    return repository if own.is_relative_to(top) or repository.main == top else None


def is_cut_off(top: Path) -> bool:
    """True for a worktree that lost its link to its repository, because one of the two was moved by hand."""
    admin = _path_in_file(top / ".git")
    if admin is None or admin.parent.name != "worktrees":
        return False
    registered = _path_in_file(admin / "gitdir")
    return registered is None or not os.path.exists(registered)


def branch_of(top: Path) -> str:
    """Return the branch that is checked out, or nothing if there is none."""
    head = _read_small_file((_path_in_file(top / ".git") or top / ".git") / "HEAD")
    branch = head.removeprefix("ref: refs/heads/")
    return branch if branch not in (head, ".invalid") else ""


def _read_repository(common: Path) -> Repository:
    config = ConfigParser(strict=False, allow_no_value=True, interpolation=None)
    with suppress(ConfigError):
        config.read_string("\n".join(line.strip() for line in _read_small_file(common / "config").splitlines()))
    if config.get("core", "bare", fallback="") == "true":
        return Repository(common, None)
    if common.name == ".git":
        return Repository(common, common.parent)
    of_a_submodule = config.get("core", "worktree", fallback="")
    main = Path(os.path.realpath(common / of_a_submodule)) if of_a_submodule else None
    return Repository(common, main if main and _path_in_file(main / ".git") == common else None)


def _path_in_file(pointer: Path) -> Path | None:
    """Return the path that one of git's one-line files holds."""
    name = _read_small_file(pointer).removeprefix("gitdir:").strip()
    return Path(os.path.realpath(pointer.parent / name)) if name and "\0" not in name else None


def _read_small_file(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size < _SMALL_FILE:
            return os.fsdecode(path.read_bytes()).strip()
    return ""
