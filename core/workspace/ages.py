"""When files were really last changed. A clone gives every file today's time, so git and the text count first."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from lamina.core.privacy.credentials import mask
from lamina.core.workspace import git
from lamina.core.workspace.checkout import checkout_top
from lamina.core.workspace.file_cache import FileCache, state_of
from lamina.core.workspace.workspace import Workspace

_RECENT, _FAR_BACK = 400, 20_000
"""How many commits are looked through."""


class Past(NamedTuple):
    """What git knows of a file."""

    day: str = ""
    """Of its last commit."""
    commit: str = ""
    commits: int = 0
    is_edited: bool = False
    """It differs from its last commit, or has none."""
    is_copied_in: bool = False
    """Its only commit is the repository's first, which says nothing of when it was written."""
    later: int = 0
    """How many later commits changed any of the files that it was looked up with."""


def pasts_of(root: Path, names: Sequence[str], cache: FileCache) -> dict[str, Past]:
    """Return what git knows of each of these files. Outside a repository, that is nothing."""
    if not names or not (state := state_of_git(root)):
        return {}
    state += ascii([(name, state_of(root / name)) for name in names])
    return {name: Past(*each) for name, each in cache.get("git", state, lambda: _ask_git(root, names)).items()}


def whole_pasts_of(root: Path, names: Sequence[str]) -> dict[str, Past]:
    """Return the same from far back in the history, for files that may have lain untouched for years. It runs git."""
    found = _ask_git(root, names, _FAR_BACK) if names and checkout_top(root) else {}
    return {name: Past(*each) for name, each in found.items()}


def state_of_git(root: Path) -> str:
    """Return a text that changes with each commit or checkout, without running git. Empty outside a repository."""
    if (top := checkout_top(root)) is None:
        return ""
    own = top / ".git"
    if not own.is_dir():  # a worktree or a submodule keeps these elsewhere
        return git.head(root) or "no commit"
    return state_of(own / "HEAD", own / "logs" / "HEAD", own / "refs" / "heads", own / "reftable") or "no commit"


def last_changed(path: Path, past: Past | None, stated: date | None) -> date:
    """Return the day on which a file was last changed. Its own time counts only if git has not put it there."""
    if past and past.day and not past.is_edited:
        return stated if stated and past.is_copied_in else date.fromisoformat(past.day)
    if stated and not (past and past.day):
        return stated
    try:
        return date.fromtimestamp(max(0, os.stat(path).st_mtime))
    except (OSError, ValueError, OverflowError):
        return stated or date.min


def commits_since(workspace: Workspace, commit: str, most_subjects: int) -> tuple[int, list[str]]:
    """Return how many commits the project has after this one, and the newest subjects with credentials masked."""
    if not (state := state_of_git(workspace.root)):
        return 0, []

    def ask() -> list[object]:
        count, subjects = git.commits_after(workspace.root, commit, most_subjects)
        return [count, list(map(mask, subjects))]

    cache = FileCache(workspace.cache / "commits.json")
    count, subjects = cache.get(f"{commit} {most_subjects}", state, ask)
    cache.save()
    return count, subjects


def unchanged_lines(workspace: Workspace, name: str, lines: Sequence[str], commit: str, commits: int) -> set[int]:
    """Return the numbers of a file's lines that it already had so many commits before this one."""

    def ask() -> list[int]:
        earlier = set(map(str.strip, git.text_before(workspace.root, name, commit, commits).split("\n")))
        return [number for number, line in enumerate(lines, 1) if line.strip() in earlier]

    cache = FileCache(workspace.cache / "unchanged-lines.json")
    state = f"{commit} {commits} {state_of(workspace.root / name)}" + state_of_git(workspace.root) * (commit == "HEAD")
    numbers = cache.get(name, state, ask)
    cache.save()
    return set(numbers)


def _ask_git(root: Path, names: Sequence[str], commits: int = _RECENT) -> dict[str, list[Any]]:
    touches, edited = git.commits_touching(root, names, commits), set(git.uncommitted_files(root, names))
    found: dict[str, list[Any]] = {}
    for name in names:
        own = touches.get(name, [])
        last = [str(own[0].day), own[0].sha] if own else ["", ""]
        is_edited, is_copied_in = name in edited or not own, len(own) == 1 and own[0].is_first
        found[name] = [*last, len(own), is_edited, is_copied_in, 0 if is_edited else own[0].later]
    return found
