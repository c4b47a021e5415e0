"""The work that no wrap-up has closed, by branch. A session that has sent its own draft stands alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from lamina.core import clock
from lamina.core.drafting.exchanges import SessionExchange, quotable_exchanges
from lamina.core.errors import UserError
from lamina.core.layers.journal.entries import JournalEntry
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import quotable
from lamina.core.messages import tr
from lamina.core.privacy.policy import Exit
from lamina.core.sessions.library import Library, Listed
from lamina.core.sessions.model import Exchange, Session, Summary
from lamina.core.text.dates.parse import parse_moment
from lamina.core.work.closing import Closings
from lamina.core.work.known_endings import branch_named
from lamina.core.work.sent_drafts import SentDraft, sent_drafts
from lamina.core.workspace import git

ONE_SITTING = timedelta(hours=12)
STILL_WAITS = timedelta(days=14)
_SESSIONS_READ, _SESSIONS_SINCE_AN_ENTRY = 30, 300


class Work(NamedTuple):
    """What one wrap-up covers."""

    branch: str
    sessions: tuple[Session, ...] = ()
    """Oldest first, and whole."""
    exchanges: tuple[SessionExchange, ...] = ()
    """Those that are new, and may be quoted."""
    held_back: int = 0
    """How many new ones may repeat something private."""
    drafts: tuple[SentDraft, ...] = ()
    is_alone: bool = False
    """It is one session or one draft, and stands for nothing else on its branch."""

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(each.summary.id for each in self.sessions)

    @property
    def key(self) -> str:
        """What tells it from the other work that waits."""
        part = self.ids[0] if self.ids else "draft"
        return f"{self.branch} {part}" if self.is_alone else self.branch

    @property
    def updated(self) -> datetime:
        moments = [
            *(end_of_session(each.summary) for each in self.sessions),
            *(each.proposal.time for each in self.drafts),
        ]
        return max(moments, default=clock.now())


class Unwrapped(NamedTuple):
    """What waits on one branch."""

    sessions: list[str]
    """Oldest first."""
    has_a_draft: bool


def waiting_work(
    memory: Memory, library: Library, adopted: JournalEntry | None = None, *, session: str = "", way: Exit = Exit.CLAUDE
) -> list[Work]:
    """Return the work with new exchanges or a draft, latest first. A named `session` stands alone, and is first."""
    closings, current = Closings(memory, adopted), git.current_branch(memory.workspace.checkout)
    drafts = sent_drafts(memory, library, way)
    apart = {each.session.summary.id: each.session for each in drafts if each.session}
    if session:
        named = library.session(library.find(session))
        apart[named.summary.id] = named
    by_branch: dict[str, list[Session]] = defaultdict(list)
    for branch, listed in _unclosed(library, closings, current):
        if listed.summary.id not in apart:
            by_branch[branch].insert(0, library.session(listed))
    found = [work for branch, own in by_branch.items() if (work := _work(memory, closings, branch, own)).sessions]
    for each in apart.values():
        own = tuple(draft for draft in drafts if draft.session and draft.session.summary.id == each.summary.id)
        work = _work(memory, closings, branch_named(each.summary.branch, current), [each])
        found.append(work._replace(sessions=(each,), drafts=own, is_alone=True))
    if unclaimed := tuple(each for each in drafts if each.session is None):
        found.append(Work(current, drafts=unclaimed, is_alone=True))
    # What is all that waits on its branch takes that branch's commits too.
    branches = [work.branch for work in found]
    found = [work._replace(is_alone=work.is_alone and branches.count(work.branch) > 1) for work in found]
    return sorted(
        found, key=lambda work: (bool(session) and work.ids == (named.summary.id,), work.updated), reverse=True
    )


def waiting_sessions(
    memory: Memory, library: Library, way: Exit = Exit.CLAUDE, among: Sequence[Listed] | None = None
) -> dict[str, Unwrapped]:
    """Return what `waiting_work` would, by branch and only as IDs. It reads no session that is new as a whole.

    `among` are the latest sessions, if the caller has listed them.
    """
    closings, current = Closings(memory), git.current_branch(memory.workspace.checkout)
    found: dict[str, list[Summary]] = defaultdict(list)
    for branch, listed in _unclosed(library, closings, current, among):
        closed, began = closings.time_for(branch, listed.summary.id), parse_moment(listed.summary.started)
        is_all_new = closed is None or (began is not None and began > closed)
        if is_all_new or _work(memory, closings, branch, [library.session(listed)]).sessions:
            found[branch].append(listed.summary)
    drafted = set()
    for draft in sent_drafts(memory, library, way):
        drafted.add(branch := branch_named(draft.session.summary.branch, current) if draft.session else current)
        found[branch] += [draft.session.summary] if draft.session else []
    return {
        branch: Unwrapped(list({each.id: 0 for each in sorted(own, key=end_of_session)}), branch in drafted)
        for branch, own in found.items()
    }


def latest_sessions(library: Library, at_least: int, since: datetime | None = None) -> list[Listed]:
    """List every session of the last two weeks, latest first, and older ones until there are `at_least` so many."""
    floor_ns = int(since.timestamp() * 1e9) if since else 0
    recent = library.listing(since_ns=max(floor_ns, int((clock.now() - STILL_WAITS).timestamp() * 1e9)))
    return recent if len(recent) >= at_least else library.listing(since_ns=floor_ns, limit=at_least)


def work_on(memory: Memory, waiting: Sequence[Work], branch: str) -> list[Work]:
    """Return the work that waits on a branch, which may be only its commits. Raises UserError if there is no such."""
    if own := [work for work in waiting if work.branch == branch]:
        return own
    if git.head(memory.workspace.checkout, branch) is None:
        raise UserError(
            tr("There is no branch {branch}, and no work under that name.", branch=branch),
            hint=tr("See `lamina work`."),
        )
    return [Work(branch)]


def end_of_session(summary: Summary) -> datetime:
    return parse_moment(summary.ended) or clock.now()


def _unclosed(
    library: Library, closings: Closings, current: str, listing: Sequence[Listed] | None = None
) -> Iterator[tuple[str, Listed]]:
    """Yield the sessions that went on after the last entry that closes them, latest first.

    Where no entry closes a branch, only its last sitting counts; `journal rebuild` is for the rest.
    """
    floor = closings.of_everything()
    if listing is None:
        listing = latest_sessions(library, _SESSIONS_SINCE_AN_ENTRY if floor else _SESSIONS_READ, floor)
    latest: dict[str, datetime] = {}
    for listed in (each for each in listing if not each.summary.is_scripted):
        branch, end = branch_named(listed.summary.branch, current), end_of_session(listed.summary)
        is_of_the_last_sitting = end >= latest.setdefault(branch, end) - ONE_SITTING
        closed = closings.time_for(branch, listed.summary.id)
        if end > closed if closed else is_of_the_last_sitting and end >= max(latest.values()) - STILL_WAITS:
            yield branch, listed


def _work(memory: Memory, closings: Closings, branch: str, sessions: Sequence[Session]) -> Work:
    """Gather the exchanges of these sessions that are new. A session with none is left out."""

    closed = {each.summary.id: closings.time_for(branch, each.summary.id) for each in sessions}

    def is_new(session: str, exchange: Exchange) -> bool:
        if (since := closed[session]) is None:
            return True
        # The exchange in which the wrap-up was asked for can end after it, and is no new work.
        last = exchange.moment if exchange.drafts else exchange.last_moment
        return last is not None and last > since

    exchanges = tuple(each for each in quotable_exchanges(memory, sessions) if is_new(each.session, each.block))
    held = [
        each.summary.id
        for each in sessions
        for exchange, is_quotable in zip(each.blocks, quotable(memory, each.blocks), strict=True)
        if not is_quotable and is_new(each.summary.id, exchange)
    ]
    active = {*held, *(each.session for each in exchanges)}
    return Work(branch, tuple(each for each in sessions if each.summary.id in active), exchanges, len(held))
