"""Reports what is out of date: the status, and a journal that lacks sessions."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import islice

from lamina.core import clock
from lamina.core.changes.history import History
from lamina.core.checks.finding import Finding, FindingPlace, Fix, Severity
from lamina.core.doctor.relied_on import is_relied_on
from lamina.core.layers.document import Document
from lamina.core.layers.draft import Draft
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.journal.naming import place_for
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import has_entry
from lamina.core.layers.status.current import Status, status_in_use
from lamina.core.messages import tr, tr_count
from lamina.core.sessions.library import Library
from lamina.core.text.dates.parse import find_date, parse_moment
from lamina.core.text.heading_hints import Hint, hint_of
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import join_lines
from lamina.core.workspace import git
from lamina.core.workspace.config import StatusMode
from lamina.core.workspace.evidence import latest_stated_day, status_name_weight
from lamina.core.wrapup.prefill import applied_wrap_ups
from lamina.core.wrapup.rebuild import missing_days, stage_entries
from lamina.core.wrapup.status import status_update

# A status is behind after this many days, with this much work in them.
_BEHIND_COMMITS = ((10, 20), (28, 5), (56, 3))
_BEHIND_ENTRIES = ((7, 3), (28, 1))
_STILL_LIVE = timedelta(hours=2)
_RECENT_SESSIONS = 200
_RECENT_CHANGES = 200
_RECENT_COMMITS = 100


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield findings for a status that the work has left behind, and for sessions with no journal entry."""
    yield from _stale_status(memory)
    yield from _sessions_without_entries(memory)


def _stale_status(memory: Memory) -> Iterator[Finding]:
    status = status_in_use(memory)
    if status is None or not is_relied_on(memory, status.document) or not _tells_of_progress(status):
        return
    if (updated := _last_update(memory, status)) is None or not _work_since(memory, updated):
        return
    if work := _work_since(memory, updated := max([updated, *_wrapped_up_on(memory, status.document)])):
        is_left = status_update(memory).mode is StatusMode.LEAVE
        remedy = (
            tr("wrap-ups leave it alone, so update it yourself") if is_left else tr("a wrap-up brings it up to date")
        )
        dates = (
            tr("has a status that dates from {day}", day=updated)
            if status.is_section
            else tr("dates from {day}", day=updated)
        )
        message = tr("{dates}, and {work}; {remedy}", dates=dates, work=work, remedy=remedy)
        yield Finding("stale", Severity.WARNING, status.document.name, status.start + 1, message, str(updated))


def _tells_of_progress(status: Status) -> bool:
    """False for a page that only its name made the status, such as a glossary called CONTEXT.md. It does not age."""
    page = status.document.page
    return (
        status.is_section
        or status_name_weight(status.document.name) >= 2
        or any(map(find_date, page.lines))
        or any(_is_about_progress(each.title) for each in page.sections if each.level > 1)
        or any(item.checked is not None for item in page.items())
    )


def _is_about_progress(title: str) -> bool:
    return topic_of(title) in (Topic.STATE, Topic.NEXT, Topic.SHIPPED) or hint_of(title) in (Hint.STATE, Hint.NEXT)


def _work_since(memory: Memory, day: date) -> str:
    """Say what work has left a status of this day behind, or nothing if none has."""
    written = [each.date for each in entries(memory) if each.date and not each.is_aside]
    if latest := _latest_if_behind(day, [each for each in written if each <= clock.today()], _BEHIND_ENTRIES):
        return tr("there is a journal entry from {latest}", latest=latest)
    recent = git.commits(memory.root, limit=_RECENT_COMMITS)
    committed = [
        commit.authored.date()
        for commit in recent
        if "[bot]" not in commit.author.name
        and any(not memory.has(name) and not name.startswith(".") for name in commit.files)
    ]
    if (latest := _latest_if_behind(day, committed, _BEHIND_COMMITS)) is None:
        return ""
    between = sum(each > day for each in committed) - 1
    if len(recent) == _RECENT_COMMITS and recent[-1].authored.date() > day:
        return tr("there is a commit from {latest}, after at least {number:,} others", latest=latest, number=between)
    return tr("there is a commit from {latest}", latest=latest) + (
        tr_count(", after {count:,} other", ", after {count:,} others", between) if between else ""
    )


def _latest_if_behind(day: date, work: list[date], limits: Sequence[tuple[int, int]]) -> date | None:
    """Return the last day of work, if the time and the work since `day` reach one of the limits."""
    later = [each for each in work if each > day]
    is_behind = any(len(later) >= much and (max(later) - day).days >= days for days, much in limits)
    return max(later) if is_behind else None


def _wrapped_up_on(memory: Memory, status: Document) -> list[date]:
    """Return the days on which a wrap-up changed the status, which its stated date and git may not show."""
    wrap_ups = applied_wrap_ups(islice(History(memory.workspace).entries(), _RECENT_CHANGES))
    return [past.time.astimezone().date() for past in wrap_ups if status.name in past.paths]


def _last_update(memory: Memory, status: Status) -> date | None:
    """Return the day the status was last updated, if git or its text tells. A copy resets a file's own time."""
    name, page = status.document.name, status.document.page
    if status.is_section:
        stated = latest_stated_day(Markdown(join_lines(page.lines[status.start : status.stop])))
        written = git.last_change_to_lines(memory.root, name, status.start, status.stop)
        return max(filter(None, (stated, written)), default=None)
    stated, touches = latest_stated_day(page), git.commits_touching(memory.root, [name], 2).get(name, [])
    if not touches:
        return stated
    if name in git.uncommitted_files(memory.root, [name]):
        return None
    # A file may be older than the commit that brought it in. A day in it after its last commit is only planned.
    return touches[0].day if touches[1:] else min(touches[0].day, stated or date.max)


def _sessions_without_entries(memory: Memory) -> Iterator[Finding]:
    library = Library(memory.workspace)
    missing = [
        listed
        for listed in library.listing(limit=_RECENT_SESSIONS)
        if listed.summary.prompts
        and (ended := parse_moment(listed.summary.ended))
        and clock.now() - ended > _STILL_LIVE
        and not listed.summary.is_scripted
        and not has_entry(memory, listed.summary)
    ]
    if missing:
        newest = missing[0].summary
        related = tuple(
            FindingPlace(each.path, 1, f"{each.summary.ended[:10]} {each.summary.title}") for each in missing[:12]
        )
        fix = Fix(
            tr("Write the missing journal entries"),
            lambda staging: stage_entries(staging, memory, missing_days(memory, library)),
        )
        journal = memory.workspace.name_of(place_for(memory, clock.now(), Draft()).path.parent)
        message = tr_count(
            "has no entry for {count:,} session, the latest on {ended}",
            "has no entry for {count:,} sessions, the latest on {ended}",
            len(missing),
            ended=newest.ended[:10],
        )
        yield Finding("stale", Severity.NOTE, journal, 1, message, newest.id, related, (fix,))
