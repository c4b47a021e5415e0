"""A row for each branch with recent or unwrapped work."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal, NamedTuple

from lamina.core import clock
from lamina.core.layers.memory import Memory
from lamina.core.privacy.policy import Exit
from lamina.core.sessions.library import Library, Listed
from lamina.core.work.closed import may_be_running
from lamina.core.work.ending import Ending, ending_of
from lamina.core.work.known_endings import branch_named
from lamina.core.work.uncommitted import checkout_of, uncommitted_work
from lamina.core.work.waiting import end_of_session, waiting_work
from lamina.core.workspace import git

State = Literal["live", "draft", "unwrapped", "wrapped"]
_RECENT = timedelta(days=14)
_SESSIONS_READ = 200


class BranchRow(NamedTuple):
    branch: str
    worktree: Path | None
    """Where it is checked out, if anywhere."""
    state: State
    updated: datetime
    sessions: list[str]
    """Those that wait for a wrap-up, or else the latest. Oldest first."""
    ending: Ending
    uncommitted: list[str]


def branch_rows(memory: Memory, library: Library, way: Exit = Exit.CLAUDE) -> list[BranchRow]:
    """Return the branches, the latest first, with only such words as may go out this way."""
    now, current = clock.now(), git.current_branch(memory.workspace.checkout)
    waiting, latest = waiting_work(memory, library, way=way), dict[str, Listed]()
    for listed in library.listing(limit=_SESSIONS_READ):
        if not listed.summary.is_scripted and listed.summary.origin == "claude-code":
            latest.setdefault(branch_named(listed.summary.branch, current), listed)
    rows = []
    for branch, listed in latest.items():
        own, last = [work for work in reversed(waiting) if work.branch == branch], end_of_session(listed.summary)
        if not own and now - last > _RECENT:
            continue
        is_live = may_be_running(str(memory.workspace.data), listed.summary.id, last.timestamp(), now.timestamp())
        has_a_draft = any(work.drafts for work in own)
        state: State = "draft" if has_a_draft else "wrapped" if not own else "live" if is_live else "unwrapped"
        sessions = [name for work in own for name in work.ids] or [listed.summary.id]
        ending, worktree = ending_of(memory, library.session(listed), way), checkout_of(memory, branch)
        uncommitted = uncommitted_work(memory, worktree, ending.edited) if worktree else []
        rows.append(BranchRow(branch, worktree, state, last, sessions, ending, uncommitted))
    return rows
