"""A row for each branch with recent or unwrapped work."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from lamina.core import clock
from lamina.core.layers.memory import Memory
from lamina.core.pace import checkpoint
from lamina.core.privacy.policy import Exit
from lamina.core.sessions.library import Library, Listed
from lamina.core.work.closed import may_be_running
from lamina.core.work.ending import Ending, ending_of
from lamina.core.work.known_endings import branch_named
from lamina.core.work.uncommitted import checkouts_by_branch, uncommitted_work
from lamina.core.work.waiting import STILL_WAITS, end_of_session, latest_sessions, waiting_sessions
from lamina.core.workspace import git

State = Literal["live", "draft", "unwrapped", "wrapped"]
_SESSIONS_READ = 200
_GITS_AT_ONCE = 4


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
    latest: Listed
    """The session that the ending is from."""
    may_be_running: bool


def branch_rows(memory: Memory, library: Library, way: Exit = Exit.CLAUDE) -> list[BranchRow]:
    """Return the branches, the latest first, with only such words as may go out this way."""
    rows = with_uncommitted(memory, rows_from_sessions(memory, library, way))
    named = {name for row in rows for name in row.sessions}
    for listed in (each for each in latest_sessions(library, _SESSIONS_READ) if each.summary.id in named):
        library.session(listed)  # which drops its cached text, if something that it read has become secret
    return rows


def rows_from_sessions(
    memory: Memory, library: Library, way: Exit, known: Sequence[BranchRow] = (), at_most: int | None = None
) -> list[BranchRow]:
    """Return the rows without their uncommitted files, for which git has to run in every worktree.

    `known` are earlier rows from this same memory. A session that has not changed since is not read again.
    With `at_most`, only the branches of so many of the latest sessions are found, which is quick with no cache too.
    """
    now, current = clock.now(), git.current_branch(memory.workspace.checkout)
    listing = library.listing(limit=at_most) if at_most else latest_sessions(library, _SESSIONS_READ)
    waiting, latest = waiting_sessions(memory, library, way, listing), dict[str, Listed]()
    unwrapped = {session for own in waiting.values() for session in own.sessions}
    # A row tells of the work that waits, though a later session may have been wrapped up by itself.
    for listed in sorted(listing, key=lambda each: each.summary.id not in unwrapped):
        if not listed.summary.is_scripted and not listed.summary.is_imported_chat:
            latest.setdefault(branch_named(listed.summary.branch, current), listed)
    endings = {(row.latest.path, row.latest.signature): row.ending for row in known}
    rows, worktrees = [], checkouts_by_branch(memory)
    for branch, listed in latest.items():
        checkpoint()
        own, last = waiting.get(branch), end_of_session(listed.summary)
        if own is None and now - last > STILL_WAITS:
            continue
        is_live = may_be_running(str(memory.workspace.data), listed.summary.id, last.timestamp(), now.timestamp())
        state: State = "wrapped" if own is None else "draft" if own.has_a_draft else "live" if is_live else "unwrapped"
        sessions = (own and own.sessions) or [listed.summary.id]
        ending = endings.get((listed.path, listed.signature)) or ending_of(memory, library.session(listed), way)
        rows.append(BranchRow(branch, worktrees.get(branch), state, last, sessions, ending, [], listed, is_live))
    return sorted(rows, key=lambda row: row.updated, reverse=True)


def with_uncommitted(memory: Memory, rows: Sequence[BranchRow]) -> list[BranchRow]:
    """Return the rows, each with the files that are not committed in its worktree."""

    def completed(row: BranchRow) -> BranchRow:
        names = uncommitted_work(memory, row.worktree, row.ending.edited) if row.worktree else []
        return row._replace(uncommitted=names)

    with ThreadPoolExecutor(_GITS_AT_ONCE) as pool:
        return list(pool.map(completed, rows))
