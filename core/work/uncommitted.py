"""The files of a checkout that are work, and not committed."""

from collections.abc import Sequence
from pathlib import Path

from lamina.core.layers.bookkeeping import is_memory_path
from lamina.core.layers.memory import Memory
from lamina.core.privacy.policy import Exit, may_be_named
from lamina.core.sessions.file_tags import tag_of_file
from lamina.core.workspace import git


def uncommitted_work(memory: Memory, checkout: Path, first: Sequence[str] = ()) -> list[str]:
    """Return the uncommitted files that an agent may hear of, other than the memory. Those in `first` lead."""
    names = [name for name in git.uncommitted_files(checkout) if not is_memory_path(memory, name)]
    order = {name: at for at, name in enumerate(first)}
    allowed = (name for name in names if may_be_named(Exit.CLAUDE, tag_of_file(memory.workspace, str(checkout / name))))
    return sorted(allowed, key=lambda name: order.get(name, len(order)))


def checkout_of(memory: Memory, branch: str) -> Path | None:
    """Return the worktree in which a branch is checked out, or None."""
    return checkouts_by_branch(memory).get(branch)


def checkouts_by_branch(memory: Memory) -> dict[str, Path]:
    """Return the worktree of each branch that is checked out. Of two with no branch, the one in use counts."""
    checkouts = (memory.workspace.checkout, *memory.workspace.place.checkouts())
    return {git.current_branch(each): each for each in reversed(checkouts)}
