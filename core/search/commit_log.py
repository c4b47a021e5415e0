"""Reads the commit messages of the project's local branches."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lamina.core.workspace.checkout import checkout_top
from lamina.core.workspace.file_cache import digest_of, state_of

_MOST_COMMITS = 5_000
_LONGEST_MESSAGE = 20_000
SHORT_HASH = 12


class Message(NamedTuple):
    """A commit's message, as it was written."""

    sha: str
    time: str
    text: str
    files: list[str]


def state_of_branches(root: Path) -> str:
    """Return a text that changes when any branch moves, without running git. Empty outside a repository."""
    if (top := checkout_top(root)) is None:
        return ""
    own = shared = top / ".git"
    with suppress(OSError):  # in a worktree or a submodule, it is a file that names the folder
        own = shared = top / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
        shared = own / os.fsdecode((own / "commondir").read_bytes()).strip()
    # Git moves a branch by renaming a file, which changes its folder.
    folders = [folder for folder, _, _ in os.walk(shared / "refs" / "heads")]
    others = [shared / name for name in ("packed-refs", "reftable", "shallow")]
    return digest_of(state_of(own / "HEAD", own / "logs" / "HEAD", *others, *folders))


def newest_commits(root: Path) -> list[str]:
    """Return the short hashes of the newest commits to this folder on any local branch, without merges."""
    only_here = [] if os.path.exists(root / ".git") else ["."]
    options = ["--no-merges", f"--max-count={_MOST_COMMITS}", "--abbrev-commit", f"--abbrev={SHORT_HASH}"]
    return _git(root, "rev-list", *options, "--ignore-missing", "HEAD", "--branches", "--", *only_here).split()


def messages_of(root: Path, hashes: Sequence[str]) -> Iterator[Message]:
    """Yield these commits' messages, each with the files that the commit changed."""
    options = ["--no-walk", "--stdin", "--no-renames", "--no-ext-diff", "--name-only", "--relative", "-z"]
    # No message holds a NUL and no name is empty, so nothing in either can pass for the start of a commit.
    form = "--format=%x00%x00%x00%h %aI %B"
    output = _git(root, "log", *options, f"--abbrev={SHORT_HASH}", form, given="\n".join(hashes)) if hashes else ""
    for record in output.split("\0\0\0")[1:]:
        heading, *names = record.lstrip("\0").split("\0")
        if len(fields := heading.split(" ", 2)) == 3:
            sha, time, text = fields
            whole_lines = text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE].rpartition("\n")[0]
            yield Message(sha, time, whole_lines.strip(), [name.lstrip("\n") for name in names if name.strip()])


def _git(root: Path, *arguments: str, given: str = "") -> str:
    from lamina.core.workspace.git_process import checkout_at

    git = checkout_at(root, has_filters=False)
    return ((git and git.read(*arguments, given=given.encode())) or b"").decode("utf-8", "replace")
