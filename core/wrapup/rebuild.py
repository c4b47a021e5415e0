"""Recovering the past: missing journal entries from git and sessions, and a status from the journal."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from itertools import islice
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.drafting.compose import SessionExchange, compose_draft
from lamina.core.drafting.exchanges import quotable_exchanges
from lamina.core.errors import UserError
from lamina.core.layers.draft import Draft
from lamina.core.layers.ignored_text import ignore_if_sources_are, warn_if_exposed
from lamina.core.layers.journal.entries import Stamp, entries
from lamina.core.layers.journal.naming import numbers_for
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import SHORT_ID
from lamina.core.layers.status.current import current_status, log_sections
from lamina.core.sessions.library import Library
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import counted
from lamina.core.workspace import git
from lamina.core.workspace.config import StatusMode
from lamina.core.wrapup.journal import entry_as_draft, write_entry
from lamina.core.wrapup.my_commits import commits_not_in_journal, drop_reverted, is_own_commit
from lamina.core.wrapup.prefill import work_commits
from lamina.core.wrapup.status import stage_status, status_update
from lamina.core.wrapup.status_text import fold_into_status, latest_work, new_status

Progress = Callable[[str, int, int], None]
"""Takes what is being done, and how much of how much."""

_CommitsByDay = dict[date, list[git.Commit]]
_COMMITS_READ = 20_000
_ENTRIES_FOR_A_STATUS = 10
_ENTRIES_FOR_OPEN_ITEMS = 3
_RECONSTRUCTED = {
    "en": "> Reconstructed from git history and session transcripts.",
    "es": "> Reconstruido a partir del historial de git y de las sesiones.",
}


class _DraftedDay(NamedTuple):
    draft: Draft
    stamp: Stamp


def plan_rebuild(
    memory: Memory,
    library: Library | None = None,
    progress: Progress | None = None,
    *,
    journal: bool = False,
    status: bool = False,
    since: date | None = None,
) -> ChangeSet:
    """Plan to write the missing journal entries, to rebuild the status from the journal, or both."""
    staging = Staging(memory.workspace)
    days = (
        stage_missing_entries(staging, memory, library or Library(memory.workspace), since, progress) if journal else []
    )
    if status:
        _stage_status_from_journal(staging, memory, days, required=not journal)
    what = [counted(len(days), "journal entry", "journal entries")] if journal and (days or not status) else []
    if status:
        what.append("the status")
    return checked_change_set(staging, memory, f"Rebuild {' and '.join(what)}")


def stage_missing_entries(
    staging: Staging, memory: Memory, library: Library, since: date | None = None, progress: Progress | None = None
) -> list[_DraftedDay]:
    days = list(_missing_days(memory, library, since, progress))
    numbers = numbers_for(memory, [day.stamp.time.date() for day in days])
    for done, (day, number) in enumerate(zip(days, numbers, strict=True), 1):
        write_entry(staging, memory, day.draft, day.stamp, number)
        if progress:
            progress("Writing entries", done, len(days))
    return days


def _missing_days(
    memory: Memory, library: Library, since: date | None, progress: Progress | None
) -> Iterator[_DraftedDay]:
    """Yield a drafted entry for each day that has work and no entry."""
    history = git.commits(memory.workspace.checkout, limit=_COMMITS_READ)
    undated = {entry.document.name for entry in entries(memory) if entry.date is None}
    covered = {entry.date for entry in entries(memory)} | {
        _local_date(each.time) for each in history if undated & set(each.files)
    }
    commits, taken_back = _unjournalled_commits_by_day(memory, history)
    exchanges = _unjournalled_exchanges_by_day(memory, library, progress)
    days = sorted(
        day for day in (commits.keys() | exchanges.keys()) - covered if (since or date.min) <= day <= clock.today()
    )
    for done, day in enumerate(days, 1):
        draft = Draft(other={"": _RECONSTRUCTED.get(memory.language, _RECONSTRUCTED["en"])})
        findings = compose_draft(commits[day], exchanges[day], (), memory.language, taken_back=taken_back[day])
        for finding in findings:
            draft.add(finding.topic, finding.text)
        if findings:
            yield _DraftedDay(draft, _stamp_for_day(day, commits[day], exchanges[day]))
        if progress:
            progress("Drafting days", done, len(days))


def _unjournalled_commits_by_day(memory: Memory, history: list[git.Commit]) -> tuple[_CommitsByDay, _CommitsByDay]:
    """Group the commits that no entry lists by day: those that still stand, and those that were taken back."""
    untold = commits_not_in_journal(memory, work_commits(memory, history))
    kept = set(drop_reverted(untold))
    commits: _CommitsByDay = defaultdict(list)
    taken_back: _CommitsByDay = defaultdict(list)
    for commit in untold:
        credit = "" if is_own_commit(memory, commit) else f" ({commit.author.name})"
        by_day = commits if commit in kept else taken_back
        by_day[_local_date(commit.time)].append(commit._replace(subject=commit.subject + credit))
    return commits, taken_back


def _unjournalled_exchanges_by_day(
    memory: Memory, library: Library, progress: Progress | None
) -> dict[date, list[SessionExchange]]:
    # A wrap-up tells of everything since the one before it, which can be several days.
    told = {name: entry.stamp.time for entry in entries(memory) if entry.stamp for name in entry.stamp.sessions}
    listing = library.listing((lambda done, total: progress("Reading sessions", done, total)) if progress else None)
    exchanges: dict[date, list[SessionExchange]] = defaultdict(list)
    for exchange in quotable_exchanges(memory, map(library.session, reversed(listing))):
        moment, wrapped = exchange.block.moment, told.get(exchange.session[:SHORT_ID])
        if moment and not (wrapped and moment <= wrapped):
            exchanges[_local_date(moment)].append(exchange)
    return exchanges


def _local_date(moment: datetime) -> date:
    return moment.astimezone().date()


def _stamp_for_day(day: date, commits: Sequence[git.Commit], exchanges: Sequence[SessionExchange]) -> Stamp:
    moments = [
        *(commit.time for commit in commits),
        *(m for exchange in exchanges for m in (exchange.block.moment, exchange.block.last_moment) if m),
    ]
    last = max(moment.astimezone() for moment in moments if _local_date(moment) == day)
    sessions = tuple(dict.fromkeys(exchange.session[:SHORT_ID] for exchange in exchanges))
    return Stamp(last, commits[-1].sha if commits else None, sessions)


def _stage_status_from_journal(
    staging: Staging, memory: Memory, new_days: Sequence[_DraftedDay], *, required: bool
) -> None:
    update, document = status_update(memory), current_status(memory)
    known = [
        (entry.date or date.min, entry_as_draft(entry))
        for entry in entries(memory)
        if not entry.document.sensitivity.is_restricted
    ]
    told = sorted([*known, *((day.stamp.time.date(), day.draft) for day in new_days)], key=lambda pair: pair[0])
    name = memory.workspace.name_of(update.path)
    if update.mode is StatusMode.LEAVE or update.is_section or not told:
        why = (
            f"{name} is left alone, so it is not rebuilt. {update.locked_because}"
            if told
            else "The journal has no entry to make a status from."
        )
        if required:
            raise UserError(why.strip(), hint="" if told else "`lamina journal rebuild` writes the missing ones.")
        return
    # The date of a status that says nothing, as `init` leaves it, does not mean that it covers anything.
    has_items = any(item.marker for item in Markdown(update.before).items())
    stated = document.stated_date if document and document.path == update.path and has_items else None
    recent = [
        (day, draft)
        for day, draft in told[-_ENTRIES_FOR_A_STATUS:]
        if stated is None or day > stated or day == told[-1][0]
    ]
    text = update.before if update.before.strip() else new_status(memory.root.name, memory.language, clock.today())
    is_a_log = bool(log_sections(Markdown(text)))
    mode, recent = (StatusMode.ADD, recent[-1:]) if is_a_log else (StatusMode.REWRITE, recent)
    for age, (day, draft) in zip(range(len(recent) - 1, -1, -1), recent, strict=True):
        # Old plans and doubts were mostly resolved without anyone writing that down.
        kept = Draft(draft.shipped, [each for each in draft.decisions if not each.startswith("Plan: ")], draft.learned)
        if age < _ENTRIES_FOR_OPEN_ITEMS:
            kept.decisions, kept.unclear, kept.next = draft.decisions, draft.unclear, draft.next
        if age == 0:
            kept.state = draft.state or _latest_work_as_state(memory, day, draft)
        text = fold_into_status(text, kept, mode, clock.today(), memory.language)
    stage_status(staging, memory, update.with_text(text), Draft())
    sources = [entry.document.path for entry in entries(memory)[-_ENTRIES_FOR_A_STATUS:]]
    (ignore_if_sources_are if update.seen is None else warn_if_exposed)(staging, sources, update.path)


def _latest_work_as_state(memory: Memory, day: date, draft: Draft) -> list[str]:
    readable = (entry for entry in reversed(entries(memory)) if not entry.document.sensitivity.is_restricted)
    done = draft.shipped or [entry.summary for entry in islice(readable, 1)]
    return latest_work(done, day if day > date.min else None, memory.language)
