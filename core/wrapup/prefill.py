"""What is already known about the work since the last wrap-up: commits, sessions, and an entry that Claude wrote."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.history import Entry as Past
from lamina.core.changes.history import History
from lamina.core.drafting.compose import SessionExchange, compose
from lamina.core.drafting.exchanges import is_memory, quotable_exchanges
from lamina.core.drafting.line import DraftLine
from lamina.core.drafting.sentences import as_line
from lamina.core.layers.draft import Draft
from lamina.core.layers.journal.entries import JournalEntry, Stamp
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import SHORT_ID, quotable
from lamina.core.layers.skill import ships_with_a_skill
from lamina.core.layers.status.current import current_status
from lamina.core.privacy.credentials import mask
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sessions.library import Library
from lamina.core.sessions.model import Exchange
from lamina.core.sync.pulled_entries import last_written_here
from lamina.core.text.dates.parse import parse_moment
from lamina.core.text.headings import Topic
from lamina.core.text.words import counted, fingerprint
from lamina.core.workspace import git
from lamina.core.wrapup.journal import entry_as_draft
from lamina.core.wrapup.last_session import end_of_day
from lamina.core.wrapup.my_commits import drop_reverted, is_of_another_worktree, is_own, not_yet_told, own_entries
from lamina.core.wrapup.sent_drafts import sent_drafts, with_sent_drafts

JOURNAL_TAG = "journal"
_COMMITS_READ = 200
_SESSIONS_READ = 30
_WRITING_SECONDS = 10
_ONE_SITTING = timedelta(hours=12)


class Prefill(NamedTuple):
    draft: Draft
    adopted: JournalEntry | None
    source: str
    """Where the draft came from, in a few words."""
    findings: Sequence[DraftLine]
    commits: Sequence[git.Commit]
    exchanges: Sequence[SessionExchange]
    held_back: int = 0
    """How many exchanges the draft leaves out, since they may repeat something private."""

    @property
    def remark(self) -> str:
        return f"Left out as private: {counted(self.held_back, 'exchange')}." if self.held_back else ""

    @property
    def sessions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(exchange.session for exchange in self.exchanges))


def prefill(memory: Memory, library: Library | None = None, *, adopt: bool = True) -> Prefill:
    adopted = adoptable_entry(memory) if adopt else None
    journal = [entry for entry in own_entries(memory) if entry is not adopted]
    earlier, closing = journal[-1:], [entry for entry in journal if not entry.is_aside]
    # Another machine's entry knows nothing of this machine's sessions and edits, nor of commits that it lacked.
    own = last_written_here(memory, journal)
    own_closing = last_written_here(memory, closing) if own and own.is_aside else own
    since = _time_of(memory, own) if own else None
    start = next((entry for entry in earlier if entry is own or not own or _knew_this_history(memory, entry)), own)
    if start and is_of_another_worktree(memory, start):
        start = next((entry for entry in reversed(journal) if not is_of_another_worktree(memory, entry)), None)
        since = _time_of(memory, start) if start else None
    closed = _time_of(memory, own_closing) if own_closing else None
    exchanges, held = exchanges_after(memory, library or Library(memory.workspace), closed)
    history = not_yet_told(memory, _commits_after(memory, start))
    commits = [commit for commit in drop_reverted(history) if is_own(memory, commit)]
    commits = commits if start else _of_the_last_sitting(commits, exchanges)
    # An entry's time may be known only to the day, and a block may have been under way when it was written.
    overlapping = [
        entry
        for entry in earlier
        if not entry.stamp or any(_began(exchange) <= entry.stamp.time for exchange in exchanges)
    ]
    told = [
        item.text
        for entry in (*overlapping, *filter(None, [adopted]))
        for item in entry.document.page.items(entry.start, entry.stop)
    ]
    edited, taken_back = _uncommitted(memory, since), sorted(set(history) - set(drop_reverted(history)))
    # Whoever wrote today's entry has said what was done; a list of files adds nothing to it.
    findings = compose(commits, exchanges, edited, memory.language, told, taken_back, with_files=adopted is None)
    findings += _steps_ticked_off(memory, exchanges, [*told, *(finding.text for finding in findings)])
    draft = entry_as_draft(adopted) if adopted else Draft()
    sent = sent_drafts(memory, closing[-1].stamp.time if closing and closing[-1].stamp else None)
    written = (
        item.text
        for entry in (*earlier, *filter(None, [adopted]))
        for item in entry.document.page.items(entry.start, entry.stop)
    )
    findings = with_sent_drafts(findings, sent, written)
    for _, each in sent:
        draft.title, draft.other = draft.title or each.title, draft.other | each.other
    for finding in findings:
        draft.add(finding.topic, finding.text)
    sessions = len({exchange.session for exchange in exchanges})
    sources = [
        ("Claude's draft" if len(sent) == 1 else f"{len(sent)} drafts by Claude") if sent else "",
        f"today's entry in {adopted.document.name}" if adopted else "",
        counted(sessions, "session") if sessions else "",
        counted(len(commits), "commit") if commits else "",
        counted(len(edited), "uncommitted file") if edited and not adopted else "",
    ]
    *first, last = [source for source in sources if source] or [""]
    source = f"{', '.join(first)} and {last}" if first else last
    return Prefill(draft, adopted, source, findings, commits, exchanges, held)


def adoptable_entry(memory: Memory) -> JournalEntry | None:
    """Today's latest entry, if it was written by Claude or by hand, and no wrap-up has closed it."""
    usable = [entry for entry in own_entries(memory) if not entry.document.path.name.startswith("pre-compact-")]
    entry = usable[-1] if usable else None
    if entry is None or entry.date != clock.today() or entry.stamp:
        return None
    document = entry.document
    if document.sensitivity is not Sensitivity.INTERNAL or ships_with_a_skill(memory, document.path):
        return None
    applied = applied_wrap_ups(History(memory.workspace).entries())
    return None if any(entry_key(entry) in past.tags[JOURNAL_TAG] for past in applied) else entry


def applied_wrap_ups(changes: Iterable[Past]) -> Iterator[Past]:
    return (past for past in changes if JOURNAL_TAG in past.tags and not past.undone)


def entry_key(entry: JournalEntry) -> str:
    return f"{entry.document.name}#{entry.title}#{entry.start}"


def stamp_now(memory: Memory, sessions: Sequence[str] = ()) -> Stamp:
    return Stamp(clock.now(), git.head(memory.workspace.checkout), tuple(name[:SHORT_ID] for name in sessions))


def work_commits(memory: Memory, commits: Sequence[git.Commit]) -> list[git.Commit]:
    real = (
        commit for commit in commits if not commit.files or not all(is_memory(memory, name) for name in commit.files)
    )
    return [commit._replace(subject=mask(commit.subject, memory.harmless)) for commit in real if commit.subject.strip()]


def exchanges_after(memory: Memory, library: Library, since: datetime | None) -> tuple[list[SessionExchange], int]:
    """Return the exchanges to draft from, and how many more are held back.

    With no entry to start from, only the last sitting counts; `journal rebuild` is for the rest.
    """
    recent = library.listing(since_ns=int(since.timestamp() * 1e9) if since else 0, limit=_SESSIONS_READ)
    ends = [parse_moment(listed.summary.ended) for listed in recent]
    if since is None and ends and ends[0]:
        recent = [listed for listed, end in zip(recent, ends, strict=True) if end and end >= ends[0] - _ONE_SITTING]

    def is_new(block: Exchange) -> bool:
        return since is None or ((end := block.last_moment) is not None and end > since)

    sessions = [library.session(listed) for listed in reversed(recent)]
    verdicts = (pair for each in sessions for pair in zip(each.blocks, quotable(memory, each.blocks), strict=True))
    held = sum(is_new(block) and not is_open for block, is_open in verdicts)
    return [exchange for exchange in quotable_exchanges(memory, sessions) if is_new(exchange.block)], held


def _steps_ticked_off(memory: Memory, exchanges: Sequence[SessionExchange], said: Sequence[str]) -> list[DraftLine]:
    """A commit may tell of a to-do in other words, but only the to-do's own words take it out of the status."""
    status = current_status(memory)
    open_steps = {fingerprint(item.text) for item in status.page.items() if not item.checked} if status else set()
    open_steps -= set(map(fingerprint, said))
    done = {
        fingerprint(line): DraftLine(Topic.SHIPPED, line, exchange.session, exchange.number)
        for exchange in exchanges
        for task in exchange.block.tasks
        if task.done and (line := as_line(task.text))
    }
    return [finding for key, finding in done.items() if key in open_steps]


def _began(exchange: SessionExchange) -> datetime:
    return exchange.block.moment or clock.now()


def _knew_this_history(memory: Memory, entry: JournalEntry) -> bool:
    return bool(entry.stamp and entry.stamp.commit and git.is_ancestor(memory.workspace.checkout, entry.stamp.commit))


def _commits_after(memory: Memory, entry: JournalEntry | None) -> list[git.Commit]:
    commit = entry.stamp.commit if entry and entry.stamp else None
    if commit and git.is_ancestor(memory.workspace.checkout, commit):
        return work_commits(memory, git.commits(memory.workspace.checkout, after=commit, limit=_COMMITS_READ))
    since = _time_of(memory, entry) if entry else None
    found = git.commits(memory.workspace.checkout, since=since, limit=_COMMITS_READ)
    # A rebase gives old work a new ID and a new time.
    return work_commits(
        memory, [each for each in found if since is None or each.authored >= since.replace(microsecond=0)]
    )


def _of_the_last_sitting(commits: list[git.Commit], exchanges: Sequence[SessionExchange]) -> list[git.Commit]:
    """As with sessions, a first wrap-up does not take a project's whole history for one day's work."""
    if not commits:
        return []
    latest = max([*map(_began, exchanges), *(commit.authored for commit in commits)])
    first = min([latest - _ONE_SITTING, *map(_began, exchanges)])
    return [commit for commit in commits if commit.authored >= first]


def _time_of(memory: Memory, entry: JournalEntry) -> datetime:
    if entry.stamp:
        return entry.stamp.time
    committed = git.last_commit_time(memory.root, entry.document.name)
    if entry.date is None:
        return committed or entry.document.modified
    on_its_day = [
        moment for moment in (committed, entry.written) if moment and moment.astimezone().date() == entry.date
    ]
    return min(on_its_day, default=end_of_day(entry))


def _uncommitted(memory: Memory, since: datetime | None) -> list[str]:
    cutoff = (since or clock.now() - timedelta(days=1)).timestamp()
    applied = (past for past in History(memory.workspace).entries() if past.time.timestamp() >= cutoff)
    # Lamina's own edits are not the user's work.
    written_at = {
        name: past.time.timestamp() for past in sorted(applied, key=lambda past: past.time) for name in past.paths
    }
    edited = []
    for name in git.uncommitted_files(memory.workspace.checkout):
        try:
            after = written_at[name] + _WRITING_SECONDS if name in written_at else cutoff + 1
            if not is_memory(memory, name) and (memory.workspace.checkout / name).lstat().st_mtime >= after:
                edited.append(name)
        except OSError:
            continue  # deleted, so there is no telling when
    return edited
