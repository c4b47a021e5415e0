"""The commits that belong to one piece of work, and to no other."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from lamina.core import clock
from lamina.core.layers.bookkeeping import is_memory_path
from lamina.core.layers.caching import once
from lamina.core.layers.journal.entries import ALONE, JournalEntry, Stamp, scope_of, short_id
from lamina.core.layers.memory import Memory
from lamina.core.privacy.credentials import mask
from lamina.core.sessions.library import Library
from lamina.core.sessions.model import Summary
from lamina.core.text.dates.parse import parse_moment
from lamina.core.work.closing import Closings, time_of
from lamina.core.work.my_commits import commits_not_in_journal, drop_reverted, is_of_another_worktree, is_own_commit
from lamina.core.work.waiting import ONE_SITTING, Work, end_of_session
from lamina.core.workspace import git

_COMMITS_READ = 200
_COMMITTED_BY_HAND_WITHIN = timedelta(minutes=15)


def new_commits(
    memory: Memory, library: Library, closings: Closings, work: Work, others: Sequence[Work]
) -> tuple[list[git.Commit], list[git.Commit]]:
    """Return the user's commits for this work that still stand, and those that were taken back."""
    checkout = memory.workspace.checkout
    is_here = work.branch == git.current_branch(checkout)
    tip = "HEAD" if is_here else git.head(checkout, work.branch)
    last = _last_entry_for(memory, closings, work.branch, tip or "HEAD")
    history = commits_not_in_journal(memory, _commits_after(memory, last, tip or "HEAD"))
    history = _own_share(memory, library, closings, work, others, history, is_gone=tip is None)
    standing = drop_reverted(history)
    own = [commit for commit in standing if is_own_commit(memory, commit)]
    return own if last else _of_the_last_sitting(own, work), sorted(set(history) - set(standing))


def work_commits(memory: Memory, commits: Sequence[git.Commit]) -> list[git.Commit]:
    """Return the commits that touch more than the memory, with credentials masked."""
    real = (each for each in commits if not each.files or not all(is_memory_path(memory, name) for name in each.files))
    return [commit._replace(subject=mask(commit.subject, memory.harmless)) for commit in real if commit.subject.strip()]


def _last_entry_for(memory: Memory, closings: Closings, branch: str, tip: str) -> JournalEntry | None:
    """Return the entry after which the branch's commits are new."""
    journal = [entry for entry in closings.journal if entry.closes(branch)]
    while journal and _is_of_another_branch(memory, journal[-1], branch, tip):
        journal.pop()
    last = local = next(filter(closings.is_local, reversed(journal)), None)
    if journal and journal[-1] is not local and (not local or _commit_in_history(memory, journal[-1], tip)):
        last = journal[-1]
    if last and not _commit_in_history(memory, last, tip) and is_of_another_worktree(memory, last):
        return next((entry for entry in reversed(journal) if not is_of_another_worktree(memory, entry)), None)
    return last


def _is_of_another_branch(memory: Memory, entry: JournalEntry, branch: str, tip: str) -> bool:
    """True if the entry was written on a branch that had neither this one's past nor its last commit."""
    commit, checkout = entry.stamp and entry.stamp.commit, memory.workspace.checkout
    if not commit or _branches(memory).get(commit, branch) == branch or git.is_ancestor(checkout, commit, tip):
        return False
    return not git.is_ancestor(checkout, tip, commit)


def _commit_in_history(memory: Memory, entry: JournalEntry, tip: str) -> str | None:
    """Return the commit at which the entry was written, if this history has it."""
    commit = entry.stamp.commit if entry.stamp else None
    return commit if commit and git.is_ancestor(memory.workspace.checkout, commit, tip) else None


def _commits_after(memory: Memory, entry: JournalEntry | None, tip: str) -> list[git.Commit]:
    checkout = memory.workspace.checkout
    if entry and (commit := _commit_in_history(memory, entry, tip)):
        return work_commits(memory, git.commits(checkout, after=commit, limit=_COMMITS_READ, tip=tip))
    since = time_of(memory, entry) if entry else None
    found = git.commits(checkout, since=since, limit=_COMMITS_READ, tip=tip)
    # A rebase gives old work a new ID and a new time.
    return work_commits(memory, [each for each in found if not since or each.authored >= since.replace(microsecond=0)])


def _own_share(
    memory: Memory,
    library: Library,
    closings: Closings,
    work: Work,
    others: Sequence[Work],
    commits: Sequence[git.Commit],
    *,
    is_gone: bool,
) -> list[git.Commit]:
    """Leave out the commits that other work has, or had when it was wrapped up: by who made each, where and when."""
    made_here, made_there = (
        {subject for each in works for exchange in each.exchanges for subject in exchange.block.commits}
        for works in ([work], others)
    )
    stamps = [entry.stamp for entry in closings.journal if entry.stamp and not entry.is_aside]
    wrapped_alone = {name: stamp.time for stamp in stamps if stamp.scope == ALONE for name in stamp.sessions}
    listing = library.listing(limit=_COMMITS_READ) if wrapped_alone and commits else []
    closed = [(each.summary, until) for each in listing if (until := wrapped_alone.get(short_id(each.summary.id)))]
    beside = [
        each.summary for other in others if other.branch == work.branch and other.is_alone for each in other.sessions
    ]

    def is_its_own(commit: git.Commit) -> bool:
        if commit.subject in made_here | made_there:
            return commit.subject in made_here
        if (branch := _branches(memory).get(git.mark_of(commit), None if is_gone else work.branch)) != work.branch:
            is_told = any(commit.authored <= stamp.time and _is_on(memory, stamp, branch) for stamp in stamps)
            return not (is_gone or is_told or any(other.branch == branch for other in others))
        if any(commit.authored <= until and _is_during(commit, summary) for summary, until in closed):
            return False
        if work.is_alone:
            return any(_is_during(commit, each.summary) for each in work.sessions)
        return not any(_is_during(commit, summary) for summary in beside)

    return list(filter(is_its_own, commits))


def _is_on(memory: Memory, stamp: Stamp, branch: str | None) -> bool:
    """True if this entry wrapped that branch up."""
    made_on = None if stamp.scope else _branches(memory).get(stamp.commit or "")
    return branch is not None and (made_on == branch or stamp.scope == scope_of(branch))


@once
def _branches(memory: Memory) -> dict[str, str]:
    """Return the branch on which each recent commit was made, in any worktree."""
    found = (git.branches_of_commits(checkout) for checkout in memory.workspace.place.checkouts())
    return {subject: branch for each in found for subject, branch in each.items()}


def _is_during(commit: git.Commit, session: Summary) -> bool:
    start = (parse_moment(session.started) or clock.now()).replace(microsecond=0)
    return start <= commit.authored <= end_of_session(session) + _COMMITTED_BY_HAND_WITHIN


def _of_the_last_sitting(commits: list[git.Commit], work: Work) -> list[git.Commit]:
    """Keep only the last sitting's commits, so that a first wrap-up does not take in the whole history."""
    starts: list[datetime] = [each.block.moment or clock.now() for each in work.exchanges]
    latest = max([*starts, *(commit.authored for commit in commits)], default=clock.now())
    first = min([latest - ONE_SITTING, *starts])
    return [commit for commit in commits if commit.authored >= first]
