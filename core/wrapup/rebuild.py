"""Recovering the past: missing journal entries from git and sessions, and a status from the journal."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import groupby, islice
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.drafting.compose import compose_draft
from lamina.core.drafting.exchanges import SessionExchange, quotable_exchanges
from lamina.core.drafting.line import DraftLine
from lamina.core.errors import UserError
from lamina.core.layers.draft import Draft
from lamina.core.layers.ignored_text import ignore_if_sources_are, warn_if_exposed
from lamina.core.layers.journal.entries import RECONSTRUCTED, Stamp, entries, short_id
from lamina.core.layers.journal.naming import numbers_for
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import current_status, log_sections
from lamina.core.messages import tr, tr_count
from lamina.core.sessions.library import Library, Listed
from lamina.core.sessions.model import Session, Summary
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Markdown
from lamina.core.work.ending import Ending, ending_of
from lamina.core.work.my_commits import commits_not_in_journal, drop_reverted, is_own_commit
from lamina.core.work.new_commits import work_commits
from lamina.core.work.waiting import Work
from lamina.core.workspace import git
from lamina.core.workspace.config import StatusMode
from lamina.core.wrapup.dated_facts import is_a_fact, latest_work, stopping_facts
from lamina.core.wrapup.journal import entry_as_draft, write_entry
from lamina.core.wrapup.known import Prefill
from lamina.core.wrapup.status import stage_status, status_update
from lamina.core.wrapup.status_text import fold_into_status, new_status

Progress = Callable[[str, int, int], None]
"""Takes what is being done, and how much of how much."""

_CommitsByDay = dict[date, list[git.Commit]]
_COMMITS_READ = 20_000
_ENTRIES_FOR_A_STATUS = 10
_ENTRIES_FOR_OPEN_ITEMS = 3


class PastDay(NamedTuple):
    """A day that has work and no entry."""

    known: Prefill
    stamp: Stamp

    @property
    def draft(self) -> Draft:
        return self.known.draft


def plan_rebuild(
    memory: Memory,
    library: Library | None = None,
    progress: Progress | None = None,
    *,
    journal: bool = False,
    status: bool = False,
    since: date | None = None,
    days: Sequence[PastDay] | None = None,
) -> ChangeSet:
    """Plan to write the missing journal entries, to rebuild the status from the journal, or both.

    `days` are the `missing_days`, if the caller has them already, as with a model's answers in them.
    """
    staging = Staging(memory.workspace)
    if days is None:
        days = missing_days(memory, library or Library(memory.workspace), since, progress) if journal else []
    stage_entries(staging, memory, days, progress)
    if status:
        _stage_status_from_journal(staging, memory, days, required=not journal)
    what = (
        [tr_count("{count:,} journal entry", "{count:,} journal entries", len(days))]
        if journal and (days or not status)
        else []
    )
    if status:
        what.append(tr("the status"))
    parts = tr("{first} and {last}", first=what[0], last=what[1]) if len(what) > 1 else "".join(what)
    return checked_change_set(staging, memory, tr("Rebuild {parts}", parts=parts))


def stage_entries(staging: Staging, memory: Memory, days: Sequence[PastDay], progress: Progress | None = None) -> None:
    numbers = numbers_for(memory, [day.stamp.time.date() for day in days])
    notice = {"": RECONSTRUCTED.get(memory.language, RECONSTRUCTED["en"])}
    for done, (day, number) in enumerate(zip(days, numbers, strict=True), 1):
        draft = replace(day.draft, other=day.draft.other | notice)
        write_entry(staging, memory, draft, day.stamp, number, with_state=True)
        if progress:
            progress(tr("Writing entries"), done, len(days))


def missing_days(
    memory: Memory, library: Library, since: date | None = None, progress: Progress | None = None
) -> list[PastDay]:
    """Draft an entry from the facts for each day that has work and no entry."""
    history = git.commits(memory.workspace.checkout, limit=_COMMITS_READ)
    undated = {entry.document.name for entry in entries(memory) if entry.date is None}
    covered = {entry.date for entry in entries(memory)} | {
        _local_date(each.time) for each in history if undated & set(each.files)
    }
    commits, taken_back = _unjournalled_commits_by_day(memory, history)
    listing = library.listing((lambda done, total: progress(tr("Reading sessions"), done, total)) if progress else None)
    sessions = {each.summary.id: each.summary for each in listing}
    exchanges = _unjournalled_exchanges_by_day(
        memory, library, [each for each in listing if not each.summary.is_scripted]
    )
    days = sorted(
        day for day in (commits.keys() | exchanges.keys()) - covered if (since or date.min) <= day <= clock.today()
    )
    found = []
    for done, day in enumerate(days, 1):
        work = _work_of(exchanges[day], sessions)
        ending = ending_of(memory, work.sessions[-1]) if work.sessions else Ending()
        facts = stopping_facts(ending, (), day, "", memory.language)
        lines = [
            *(DraftLine(Topic.STATE, text) for text in facts),
            *compose_draft(commits[day], exchanges[day], (), taken_back[day]),
        ]
        if lines:
            known = Prefill(work, "", commits[day], ending, (), lines, ())
            found.append(PastDay(known, _stamp_for_day(day, commits[day], exchanges[day])))
        if progress:
            progress(tr("Drafting days"), done, len(days))
    return found


def _work_of(exchanges: Sequence[SessionExchange], summaries: dict[str, Summary]) -> Work:
    """Return a day's work, with each of its sessions cut down to that day's exchanges."""
    parts = groupby(exchanges, key=lambda each: each.session)
    sessions = (Session(summaries[name], [each.block for each in own]) for name, own in parts)
    return Work("", tuple(sessions), tuple(exchanges))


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
    memory: Memory, library: Library, listing: Sequence[Listed]
) -> dict[date, list[SessionExchange]]:
    # A wrap-up tells of everything since the one before it, which can be several days.
    told = {name: entry.stamp.time for entry in entries(memory) if entry.stamp for name in entry.stamp.sessions}
    exchanges: dict[date, list[SessionExchange]] = defaultdict(list)
    for exchange in quotable_exchanges(memory, map(library.session, reversed(listing))):
        moment, wrapped = exchange.block.moment, told.get(short_id(exchange.session))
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
    sessions = tuple(dict.fromkeys(short_id(exchange.session) for exchange in exchanges))
    return Stamp(last, commits[-1].sha if commits else None, sessions)


def _stage_status_from_journal(
    staging: Staging, memory: Memory, new_days: Sequence[PastDay], *, required: bool
) -> None:
    update, document = status_update(memory), current_status(memory)
    if required and update.journal_instead:  # a status has been asked for
        update = update.choosing(StatusMode.REWRITE)
    known = [
        (entry.date or date.min, entry_as_draft(entry))
        for entry in entries(memory)
        if not entry.document.sensitivity.is_restricted
    ]
    told = sorted([*known, *((day.stamp.time.date(), day.draft) for day in new_days)], key=lambda pair: pair[0])
    name = memory.workspace.name_of(update.path)
    if update.mode is StatusMode.LEAVE or update.is_section or not told:
        why = (
            tr(
                "{name} is left alone, so it is not rebuilt. {locked_because}",
                name=name,
                locked_because=update.locked_because,
            )
            if told
            else tr("The journal has no entry to make a status from.")
        )
        if required:
            raise UserError(why.strip(), hint="" if told else tr("`lamina journal rebuild` writes the missing ones."))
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
            is_only_facts = all(map(is_a_fact, draft.state))
            kept.state = [*(_latest_work_as_state(memory, day, draft) if is_only_facts else ()), *draft.state]
        text = fold_into_status(text, kept, mode, clock.today(), memory.language)
    stage_status(staging, memory, update.with_text(text), Draft())
    sources = [entry.document.path for entry in entries(memory)[-_ENTRIES_FOR_A_STATUS:]]
    (ignore_if_sources_are if update.seen is None else warn_if_exposed)(staging, sources, update.path)


def _latest_work_as_state(memory: Memory, day: date, draft: Draft) -> list[str]:
    readable = (entry for entry in reversed(entries(memory)) if not entry.document.sensitivity.is_restricted)
    done = draft.shipped or [entry.summary for entry in islice(readable, 1)]
    return latest_work(done, day if day > date.min else None, memory.language)
