"""What git still needs once its conflicts in the memory are merged. Lamina leaves those steps to the user."""

import shlex
from itertools import takewhile
from typing import NamedTuple

from lamina.core.layers.journal.naming import twin_names
from lamina.core.layers.memory import Memory
from lamina.core.layers.shareable import shareable_files, would_be_memory
from lamina.core.messages import tr, tr_count
from lamina.core.sync.merging.unfinished import unfinished_merges
from lamina.core.workspace.git_process import Git, GitFailed, checkout_at

_BOTH_SIDES = {"2", "3"}


class GitSteps(NamedTuple):
    """The git commands that the user still has to run after a merge."""

    names: list[str]
    """The files to add, from the workspace's root."""
    operation: str | None
    """None after a stash, which leaves nothing to continue."""
    others: int
    """How many more files git has in conflict."""

    def __str__(self) -> str:
        add = shlex.join(["git", "add", "--", *self.names])
        finish = f"git {self.operation} --continue"
        if self.others and self.operation:
            return tr_count(
                "In the project's folder, run `{add}`, resolve {count:,} other conflict that `git status` "
                "lists, then run `{finish}`",
                "In the project's folder, run `{add}`, resolve {count:,} other conflicts that `git status` "
                "lists, then run `{finish}`",
                self.others,
                add=add,
                finish=finish,
            )
        if self.others:
            return tr_count(
                "In the project's folder, run `{add}`, resolve {count:,} other conflict that `git status` lists",
                "In the project's folder, run `{add}`, resolve {count:,} other conflicts that `git status` lists",
                self.others,
                add=add,
            )
        if self.operation:
            return tr("In the project's folder, run `{add}`, then `{finish}`", add=add, finish=finish)
        return tr("In the project's folder, run `{add}`", add=add)


def git_steps(memory: Memory) -> GitSteps | None:
    """Return what git still needs, or None if it has no memory file in conflict, or while one still has marks."""
    if (git := checkout_at(memory.root)) is None:
        return None
    try:
        return _remaining_git_steps(git, memory)
    except GitFailed:
        return None


def _remaining_git_steps(git: Git, memory: Memory) -> GitSteps | None:
    stages: dict[str, set[str]] = {}
    for entry in git.names("ls-files", "--unmerged", "-z", "--", git.text("rev-parse", "--show-cdup") or "."):
        about, _, name = entry.partition("\t")
        stages.setdefault(name, set()).add(about[-1])
    # Where one side deleted the file there are no marks, and the choice is still to be made.
    if not (edited := {name for name, sides in stages.items() if sides >= _BOTH_SIDES}):
        return None
    gone = [name for name in edited if not (memory.root / name).exists()]
    merged = sorted(edited & {*shareable_files(memory), *would_be_memory(memory.workspace, gone, {})})
    if not merged or any(each.copy is None for each in unfinished_merges(memory)):
        return None
    twins = [twin for name in merged for twin in takewhile(memory.has, twin_names(name))]
    new = git.names("ls-files", "--others", "--exclude-standard", "-z", "--", *twins) if twins else []
    return GitSteps([*merged, *new], git.operation_under_way(), len(stages) - len(merged))
