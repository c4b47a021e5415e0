"""Drafting the wrap-up from what is known of the work since the last one: commits, sessions and Claude's drafts."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from datetime import datetime, timedelta
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.history import Entry as Past
from lamina.core.changes.history import History
from lamina.core.drafting.compose import SessionExchange, compose_draft
from lamina.core.drafting.exchanges import is_memory_path, quotable_exchanges
from lamina.core.drafting.line import DraftLine
from lamina.core.drafting.sentences import as_journal_line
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
from lamina.core.wrapup.my_commits import (
    commits_not_in_journal,
    drop_reverted,
    is_of_another_worktree,
    is_own_commit,
    own_entries,
)
from lamina.core.wrapup.sent_drafts import Sent, sent_drafts, with_sent_drafts

JOURNAL_TAG = "journal"
_COMMITS_READ = 200
_SESSIONS_READ = 30
_WRITING_SECONDS = 10
_ONE_SITTING = timedelta(hours=12)


class Prefill(NamedTuple):
    """The draft that the wrap-up starts from, and the material that it was made of."""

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
        """The line that says how many exchanges were left out as private, or ""."""
        return f"Left out as private: {counted(self.held_back, 'exchange')}." if self.held_back else ""

    @property
    def sessions(self) -> tuple[str, ...]:
        """The IDs of the sessions that the draft covers."""
        return tuple(dict.fromkeys(exchange.session for exchange in self.exchanges))


class _Cutoffs(NamedTuple):
    """Where new work begins, for each source of a draft. None where no entry marks it."""

    commits_after: JournalEntry | None
    edits_after: datetime | None
    exchanges_after: datetime | None


def prefill(memory: Memory, library: Library | None = None, *, adopt: bool = True) -> Prefill:
    """Draft a journal entry from the commits, sessions, edits and Claude's drafts since the last wrap-up."""
    adopted = adoptable_entry(memory) if adopt else None
    journal = [entry for entry in own_entries(memory) if entry is not adopted]
    previous = journal[-1] if journal else None

    cutoffs = _find_cutoffs(memory, journal)
    exchanges, held_back = exchanges_after(memory, library or Library(memory.workspace), cutoffs.exchanges_after)
    commits, reverted = _new_and_reverted_commits(memory, cutoffs.commits_after, exchanges)
    edited = _files_edited_since(memory, cutoffs.edits_after)

    written = _item_texts(previous if previous and _may_overlap(previous, exchanges) else None, adopted)
    # Whoever wrote today's entry has said what was done; a list of files adds nothing to it.
    lines = compose_draft(commits, exchanges, edited, memory.language, written, reverted, with_files=adopted is None)
    lines += _steps_ticked_off(memory, exchanges, [*written, *(line.text for line in lines)])
    sent = sent_drafts(memory, _time_of_last_wrap_up(journal))
    lines = with_sent_drafts(lines, sent, _item_texts(previous, adopted))

    source = _describe_sources(sent, adopted, exchanges, commits, edited)
    return Prefill(_assemble_draft(adopted, sent, lines), adopted, source, lines, commits, exchanges, held_back)


def _find_cutoffs(memory: Memory, journal: list[JournalEntry]) -> _Cutoffs:
    """Work out from the journal which commits, edits and exchanges are new."""
    # Another machine's entry knows nothing of this machine's sessions and edits, nor of commits that it lacked.
    local = last_written_here(memory, journal)
    closing = local
    if local and local.is_aside:
        closing = last_written_here(memory, [entry for entry in journal if not entry.is_aside])
    for_commits = for_edits = local
    if journal and journal[-1] is not local and (not local or _commit_is_in_history(memory, journal[-1])):
        for_commits = journal[-1]
    if for_commits and is_of_another_worktree(memory, for_commits):
        of_this_worktree = (entry for entry in reversed(journal) if not is_of_another_worktree(memory, entry))
        for_commits = for_edits = next(of_this_worktree, None)
    return _Cutoffs(for_commits, *(_time_of(memory, entry) if entry else None for entry in (for_edits, closing)))


def _new_and_reverted_commits(
    memory: Memory, after: JournalEntry | None, exchanges: Sequence[SessionExchange]
) -> tuple[list[git.Commit], list[git.Commit]]:
    """Return the user's commits since this entry that still stand, and the commits that were taken back."""
    history = commits_not_in_journal(memory, _commits_after(memory, after))
    standing = drop_reverted(history)
    own = [commit for commit in standing if is_own_commit(memory, commit)]
    return own if after else _commits_of_last_sitting(own, exchanges), sorted(set(history) - set(standing))


def _may_overlap(entry: JournalEntry, exchanges: Sequence[SessionExchange]) -> bool:
    """True if the entry may already cover an exchange: it has no exact time, or one began before it."""
    return not entry.stamp or any(_start_time(exchange) <= entry.stamp.time for exchange in exchanges)


def _item_texts(*entries: JournalEntry | None) -> list[str]:
    """Return the text of every item in these journal entries."""
    return [item.text for entry in entries if entry for item in entry.document.page.items(entry.start, entry.stop)]


def _time_of_last_wrap_up(journal: list[JournalEntry]) -> datetime | None:
    stamp = next((entry.stamp for entry in reversed(journal) if not entry.is_aside), None)
    return stamp.time if stamp else None


def _assemble_draft(adopted: JournalEntry | None, sent: Sent, lines: Sequence[DraftLine]) -> Draft:
    """Build the draft from today's entry, the titles and extra sections of Claude's drafts, and the drafted lines."""
    draft = entry_as_draft(adopted) if adopted else Draft()
    for _, each in sent:
        draft.title, draft.other = draft.title or each.title, draft.other | each.other
    for line in lines:
        draft.add(line.topic, line.text)
    return draft


def _describe_sources(
    sent: Sent, adopted: JournalEntry | None, exchanges: Sequence[SessionExchange], commits: Sized, edited: Sized
) -> str:
    """Say where the draft came from, such as "2 sessions and 3 commits"."""
    sessions = len({exchange.session for exchange in exchanges})
    sources = [
        ("Claude's draft" if len(sent) == 1 else f"{len(sent)} drafts by Claude") if sent else "",
        f"today's entry in {adopted.document.name}" if adopted else "",
        counted(sessions, "session") if sessions else "",
        counted(len(commits), "commit") if commits else "",
        counted(len(edited), "uncommitted file") if edited and not adopted else "",
    ]
    *first, last = [source for source in sources if source] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def adoptable_entry(memory: Memory) -> JournalEntry | None:
    """Return today's latest entry, if it was written by Claude or by hand and no wrap-up has closed it."""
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
    """Return the string by which the history identifies a journal entry."""
    return f"{entry.document.name}#{entry.title}#{entry.start}"


def stamp_now(memory: Memory, sessions: Sequence[str] = ()) -> Stamp:
    """Return the stamp for an entry written now: the time, the project's HEAD and the sessions."""
    return Stamp(clock.now(), git.head(memory.workspace.checkout), tuple(name[:SHORT_ID] for name in sessions))


def work_commits(memory: Memory, commits: Sequence[git.Commit]) -> list[git.Commit]:
    """Return the commits that touch more than the memory, with credentials masked in their subjects."""
    real = (
        commit
        for commit in commits
        if not commit.files or not all(is_memory_path(memory, name) for name in commit.files)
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

    def is_new(exchange: Exchange) -> bool:
        return since is None or ((end := exchange.last_moment) is not None and end > since)

    sessions = [library.session(listed) for listed in reversed(recent)]
    verdicts = (pair for each in sessions for pair in zip(each.blocks, quotable(memory, each.blocks), strict=True))
    held = sum(is_new(exchange) and not is_quotable for exchange, is_quotable in verdicts)
    return [exchange for exchange in quotable_exchanges(memory, sessions) if is_new(exchange.block)], held


def _steps_ticked_off(memory: Memory, exchanges: Sequence[SessionExchange], said: Sequence[str]) -> list[DraftLine]:
    """Return a Shipped line for each open step of the status that a session ticked off.

    A commit may tell of a step in other words, but only the step's own words take it out of the status.
    """
    status = current_status(memory)
    open_steps = {fingerprint(item.text) for item in status.page.items() if not item.checked} if status else set()
    open_steps -= set(map(fingerprint, said))
    done = {
        fingerprint(line): DraftLine(Topic.SHIPPED, line, exchange.session, exchange.number)
        for exchange in exchanges
        for task in exchange.block.tasks
        if task.done and (line := as_journal_line(task.text))
    }
    return [finding for key, finding in done.items() if key in open_steps]


def _start_time(exchange: SessionExchange) -> datetime:
    return exchange.block.moment or clock.now()


def _commit_is_in_history(memory: Memory, entry: JournalEntry) -> bool:
    """True if the entry was written at a commit that this checkout's history has."""
    return bool(entry.stamp and entry.stamp.commit and git.is_ancestor(memory.workspace.checkout, entry.stamp.commit))


def _commits_after(memory: Memory, entry: JournalEntry | None) -> list[git.Commit]:
    commit = entry.stamp.commit if entry and entry.stamp else None
    if commit and git.is_ancestor(memory.workspace.checkout, commit):
        return work_commits(memory, git.commits(memory.workspace.checkout, after=commit, limit=_COMMITS_READ))
    since = _time_of(memory, entry) if entry else None
    found = git.commits(memory.workspace.checkout, since=since, limit=_COMMITS_READ)
    # A rebase gives old work a new ID and a new time.
    new = [each for each in found if since is None or each.authored >= since.replace(microsecond=0)]
    return work_commits(memory, new)


def _commits_of_last_sitting(commits: list[git.Commit], exchanges: Sequence[SessionExchange]) -> list[git.Commit]:
    """Keep only the last sitting's commits, so that a first wrap-up does not take in the whole history."""
    if not commits:
        return []
    latest = max([*map(_start_time, exchanges), *(commit.authored for commit in commits)])
    first = min([latest - _ONE_SITTING, *map(_start_time, exchanges)])
    return [commit for commit in commits if commit.authored >= first]


def _time_of(memory: Memory, entry: JournalEntry) -> datetime:
    """Return when a journal entry was written: its stamp's time, or else the best guess."""
    if entry.stamp:
        return entry.stamp.time
    committed = git.last_commit_time(memory.root, entry.document.name)
    if entry.date is None:
        return committed or entry.document.modified
    on_its_day = [
        moment for moment in (committed, entry.written) if moment and moment.astimezone().date() == entry.date
    ]
    return min(on_its_day, default=end_of_day(entry))


def _files_edited_since(memory: Memory, since: datetime | None) -> list[str]:
    """Return the uncommitted files, other than memory, that the user edited since then (or in the last day)."""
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
            if not is_memory_path(memory, name) and (memory.workspace.checkout / name).lstat().st_mtime >= after:
                edited.append(name)
        except OSError:
            continue  # deleted, so there is no telling when
    return edited
