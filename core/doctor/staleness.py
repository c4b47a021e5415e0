"""Reports what is out of date: the status, unjournalled sessions, idle lessons, and entries rewritten later."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import islice

from lamina.core import clock
from lamina.core.changes.history import History
from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Finding, FindingPlace, Fix, Severity, quote_unless_restricted
from lamina.core.checks.related_lessons import lesson_relations
from lamina.core.layers.document import Document
from lamina.core.layers.draft import Draft
from lamina.core.layers.journal.entries import JournalEntry, entries
from lamina.core.layers.journal.naming import place_for
from lamina.core.layers.lessons.model import Lesson
from lamina.core.layers.lessons.reading import raw_lessons
from lamina.core.layers.memory import Memory
from lamina.core.layers.retiring import retire_lesson
from lamina.core.layers.sessions import has_entry
from lamina.core.layers.status.current import current_status
from lamina.core.privacy.credentials import mask
from lamina.core.review.candidates.verdicts import reviewed
from lamina.core.sessions.library import Library
from lamina.core.text.dates.parse import days_ago, find_date, parse_moment
from lamina.core.text.words import counted
from lamina.core.workspace import git
from lamina.core.workspace.config import StatusMode
from lamina.core.wrapup.prefill import applied_wrap_ups
from lamina.core.wrapup.rebuild import missing_days, stage_entries
from lamina.core.wrapup.status import status_update

_IDLE = timedelta(days=243)
_LONG_BEHIND = timedelta(days=7)
_STILL_LIVE = timedelta(hours=2)
# An entry that was finished after midnight, or committed over breakfast, was not edited later.
_GRACE = timedelta(hours=36)
_RECENT_SESSIONS = 200
_RECENT_CHANGES = 200
_COMMITS = 2_000


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield findings for a stale status, unjournalled sessions, idle lessons, and entries rewritten later."""
    yield from _stale_status(memory)
    yield from _sessions_without_entries(memory)
    yield from _idle_lessons(memory)
    yield from _edited_entries(memory)


def _stale_status(memory: Memory) -> Iterator[Finding]:
    if (status := current_status(memory)) is None:
        return
    work = [
        (entry.date, "a journal entry")
        for entry in entries(memory)
        if entry.date and entry.date <= clock.today() and not entry.is_aside
    ]
    for commit in git.commits(memory.root, limit=20):
        if any(not memory.has(name) and not name.startswith(".lamina/") for name in commit.files):
            work.append((commit.time.date(), "a commit"))
    latest, what = max(work, default=(date.min, ""))
    if latest <= (updated := _last_update(memory, status)):
        return
    if latest > (updated := max([updated, *_wrapped_up_on(memory, status)])):
        severity = Severity.WARNING if latest - updated >= _LONG_BEHIND else Severity.NOTE
        is_left = status_update(memory).mode is StatusMode.LEAVE
        remedy = "wrap-ups leave it alone, so update it yourself" if is_left else "a wrap-up brings it up to date"
        message = f"dates from {updated}, and there is {what} from {latest}; {remedy}"
        yield Finding("stale", severity, status.name, 1, message, str(updated))


def _wrapped_up_on(memory: Memory, status: Document) -> list[date]:
    """Return the days on which a wrap-up changed the status, which its stated date and git may not show."""
    wrap_ups = applied_wrap_ups(islice(History(memory.workspace).entries(), _RECENT_CHANGES))
    return [past.time.astimezone().date() for past in wrap_ups if status.name in past.paths]


def _last_update(memory: Memory, status: Document) -> date:
    """Return the day the status was last updated, from its stated dates, git, or else the file's time."""
    page = status.page
    labelled = [
        line for line in page.lines if len(line) < 200 and (line[:1] in "#[" or "pdated" in line or "ctualiza" in line)
    ]
    logged = [line[:40] for line in page.lines if line[:2] in ("- ", "* ") and line.lstrip("-* [")[:2] == "20"]
    stated = [
        day for day in (status.stated_date, *map(find_date, (*labelled, *logged))) if day and day <= clock.today()
    ]
    committed = git.last_commit_time(memory.root, status.name)
    is_edited = committed is not None and status.name in git.uncommitted_files(memory.root)
    if is_edited or not (stated or committed):
        return status.modified.date()
    modified = [each.time.date() for each in git.modifications(memory.root, [status.name], 1)]
    return max([*stated, *modified]) if stated or not committed else committed.date()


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
            "Write the missing journal entries",
            lambda staging: stage_entries(staging, memory, missing_days(memory, library)),
        )
        journal = memory.workspace.name_of(place_for(memory, clock.now(), Draft()).path.parent)
        message = f"has no entry for {counted(len(missing), 'session')}, the latest on {newest.ended[:10]}"
        yield Finding("stale", Severity.NOTE, journal, 1, message, newest.id, related, (fix,))


def _idle_lessons(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each file with old lessons that were captured once and never promoted."""
    if not any(_is_old_lesson(lesson) for lesson in raw_lessons(memory)):
        return  # which spares comparing them all
    kin, captures = lesson_relations(memory), Counter(lesson.key for lesson in raw_lessons(memory))
    idle: dict[Document, list[Lesson]] = defaultdict(list)
    for lesson in kin.lessons:
        is_alone = (
            captures[lesson.key] == 1 and not kin.twins[lesson.key] and lesson.key not in reviewed(memory).accepted
        )
        if is_alone and _is_old_lesson(lesson) and not (lesson.document.file.outside or lesson.is_closed):
            idle[lesson.document].append(lesson)
    for document, found in idle.items():
        what = quote_unless_restricted(document, found[0].rule) if len(found) == 1 else counted(len(found), "lesson")
        message = f"has {what}, captured once {days_ago(found[-1].date or date.min, clock.today())} and never since"
        related = tuple(FindingPlace(document.name, lesson.line, mask(lesson.rule)) for lesson in found[:12])
        fix = Fix(f"Retire {counted(len(found), 'idle lesson')} to the archive", partial(_retire_lessons, found))
        yield Finding("stale", Severity.NOTE, document.name, found[0].line, message, found[-1].key, related, (fix,))


def _is_old_lesson(lesson: Lesson) -> bool:
    return lesson.date is not None and clock.today() - lesson.date >= _IDLE


def _retire_lessons(found: list[Lesson], staging: Staging) -> None:
    for lesson in sorted(found, key=lambda lesson: -lesson.line):
        retire_lesson(staging, lesson)


def _edited_entries(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each one-day journal file that was edited well after its day."""
    by_file: dict[Document, list[JournalEntry]] = defaultdict(list)
    for entry in entries(memory):
        by_file[entry.document].append(entry)
    days = {
        document: found[0].date
        for document, found in by_file.items()
        if found[0].date and len({entry.date for entry in found}) == 1 and not document.file.outside
        if find_date(document.name) or found[0].heading is None
    }
    deadlines = {document: datetime.combine(day, time.min).astimezone() + _GRACE for document, day in days.items()}
    edits = _edits_in_git(memory, list(days)) if days and git.head(memory.root) else _edits_by_file_time(deadlines)
    for document, day in days.items():
        if (edited := edits.get(document.name)) and edited > deadlines[document]:
            message = f"is the entry of {day}, but was edited on {edited.date()}; a journal is only added to"
            yield Finding("stale", Severity.NOTE, document.name, 1, message, str(edited.date()))


def _edits_in_git(memory: Memory, documents: list[Document]) -> dict[str, datetime]:
    """Return when each of these files was last edited, according to git."""
    folders = sorted({document.name.partition("/")[0] for document in documents})
    edits = {each.name: each.time for each in reversed(git.modifications(memory.root, folders, _COMMITS))}
    changed = set(git.uncommitted_files(memory.root)) & set(git.tracked_files(memory.root))
    return edits | {document.name: document.modified for document in documents if document.name in changed}


def _edits_by_file_time(deadlines: dict[Document, datetime]) -> dict[str, datetime]:
    """Return the late edits that file times show, ignoring files that share one time, as copied ones do."""
    minutes = Counter(document.file.modified_ns // 60_000_000_000 for document in deadlines)
    late = [document for document, deadline in deadlines.items() if document.modified > deadline]
    lone = [
        doc
        for doc in late
        if minutes[doc.file.modified_ns // 60_000_000_000] == 1 and "> Reconstru" not in doc.page.text
    ]
    return {document.name: document.modified for document in lone} if len(late) * 2 <= len(deadlines) else {}
