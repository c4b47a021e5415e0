"""The draft that a wrap-up starts from, for one branch or session: Claude's if it sent one, or else the facts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import chain
from pathlib import PureWindowsPath

from lamina.core import clock
from lamina.core.changes.history import Entry as Past
from lamina.core.changes.history import History
from lamina.core.drafting.answer import Answer
from lamina.core.drafting.compose import compose_draft
from lamina.core.drafting.line import DraftLine
from lamina.core.layers.journal.entries import ALONE, JournalEntry, Stamp, scope_of, short_id
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import ships_with_a_skill
from lamina.core.messages import to_translate
from lamina.core.privacy.policy import Exit
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sessions.library import Library
from lamina.core.text.headings import Topic
from lamina.core.text.words import fingerprint
from lamina.core.work.closing import Closings
from lamina.core.work.ending import Ending, ending_of
from lamina.core.work.my_commits import own_entries
from lamina.core.work.new_commits import new_commits
from lamina.core.work.sent_drafts import is_passed_over
from lamina.core.work.uncommitted import checkout_of, uncommitted_work
from lamina.core.work.waiting import Work, waiting_work, work_on
from lamina.core.workspace import git
from lamina.core.wrapup.dated_facts import state_label, stopping_facts
from lamina.core.wrapup.known import Prefill
from lamina.core.wrapup.model_answer import with_answer
from lamina.core.wrapup.open_items import open_items

JOURNAL_TAG = "journal"
_WRITING_SECONDS = 10


def prefills(
    memory: Memory,
    library: Library | None = None,
    *,
    branch: str = "",
    session: str = "",
    adopt: bool = True,
    way: Exit = Exit.CLAUDE,
) -> list[Prefill]:
    """Draft each piece of work that waits, the latest first, or only that of one branch or session. Never none.

    A draft from a session that read something private is used only if the `way` out is a person's screen.
    """
    library = library or Library(memory.workspace)
    adopted = adoptable_entry(memory) if adopt else None
    waiting = waiting_work(memory, library, adopted, session=session, way=way)
    here = Work(git.current_branch(memory.workspace.checkout))
    # The checked-out branch may have commits and no session.
    every = waiting if any(work.branch == here.branch for work in waiting) else [*waiting, here]
    closings, found = Closings(memory, adopted), list[Prefill]()
    for work in waiting[:1] if session else work_on(memory, every, branch) if branch else every:
        others = [each for each in every if each is not work]
        known = _prefill(memory, library, closings, work, others, None if found else adopted)
        found += [known] if work is not here or known.lines or not found else []
    return found


def likeliest(memory: Memory, found: Sequence[Prefill]) -> Prefill:
    """Return the checked-out branch's latest session or its commits, or else the latest work of all."""
    here = [each for each in found if each.work.branch == git.current_branch(memory.workspace.checkout)]
    return next(chain((each for each in here if each.work.sessions), (each for each in here if each.commits), found))


def _prefill(
    memory: Memory,
    library: Library,
    closings: Closings,
    work: Work,
    others: Sequence[Work],
    adopted: JournalEntry | None,
) -> Prefill:
    commits, reverted = new_commits(memory, library, closings, work, others)
    previous = next((entry for entry in reversed(closings.journal) if entry.closes(work.branch)), None)
    may_overlap = previous and (
        not previous.stamp or any((each.block.moment or clock.now()) <= previous.stamp.time for each in work.exchanges)
    )
    lines = compose_draft(commits, work.exchanges, _item_texts(previous if may_overlap else None, adopted), reverted)
    # A session in which Claude never answered says nothing of where the work stands.
    answered = [each for each in work.exchanges if each.block.replies] or work.exchanges
    last = answered[-1] if answered else None
    ending = ending_of(memory, work.sessions[work.ids.index(last.session)]) if last else Ending()
    files = _edited_files(memory, work, closings.time_for(work.branch))
    # Words from before a private exchange are not where the session stopped.
    facts = stopping_facts(
        Ending() if ending.held_back else ending, files, work.updated.astimezone().date(), work.branch, memory.language
    )
    lines = [*(DraftLine(Topic.STATE, text, last and last.session, last and last.number) for text in facts), *lines]
    is_all_there_is = not others and work.branch == git.current_branch(memory.workspace.checkout)
    scope = ALONE if work.is_alone else "" if is_all_there_is else scope_of(work.branch)
    known = Prefill(work, scope, commits, ending, files, lines, open_items(memory), adopted)
    if scope and work.branch:
        known = known._replace(state_label=state_label(clock.today(), work.branch, memory.language))
    for sent in work.drafts:
        is_old = is_passed_over(memory, sent, work.branch)
        answer = _still_news(sent.answer, _item_texts(previous)) if is_old else sent.answer
        known = with_answer(memory, known, answer, to_translate("Claude's draft"), sent=sent)
    return known


def _still_news(answer: Answer, told: Sequence[str]) -> Answer:
    """Return a draft that a later wrap-up passed over, without its old state and steps, or what that one says."""
    said = set(map(fingerprint, told))
    lines = [each for each in answer.lines if each.topic not in (Topic.STATE, Topic.NEXT)]
    return answer._replace(lines=[each for each in lines if fingerprint(each.text) not in said])


def _item_texts(*entries: JournalEntry | None) -> list[str]:
    """Return the text of every item in these journal entries."""
    return [item.text for entry in entries if entry for item in entry.document.page.items(entry.start, entry.stop)]


def _edited_files(memory: Memory, work: Work, since: datetime | None) -> list[str]:
    """Return the files that this work has left uncommitted. Outside git, those that Claude edited."""
    by_claude = list(dict.fromkeys(name for each in reversed(work.exchanges) for name in each.block.files))
    if not work.branch:
        return [name for name in by_claude if not PureWindowsPath(name).anchor and not name.startswith("~")]
    if (checkout := checkout_of(memory, work.branch)) is None:
        return []
    cutoff = (since or clock.now() - timedelta(days=1)).timestamp()
    applied = (past for past in History(memory.workspace).entries() if past.time.timestamp() >= cutoff)
    # Lamina's own edits are not the user's work.
    written_at = {
        name: past.time.timestamp() for past in sorted(applied, key=lambda past: past.time) for name in past.paths
    }

    def is_of_this_work(name: str) -> bool:
        if any(f"/{name}".endswith(f"/{other}") for other in by_claude):
            return True
        with suppress(OSError):  # it was deleted, so there is no telling when
            after = written_at[name] + _WRITING_SECONDS if name in written_at else cutoff + 1
            return not work.is_alone and (checkout / name).lstat().st_mtime >= after
        return False

    return list(filter(is_of_this_work, uncommitted_work(memory, checkout, by_claude)))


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


def stamp_now(memory: Memory, work: Work | None = None, scope: str = "") -> Stamp:
    """Return the stamp for an entry written now: the time, the branch's last commit, and what the entry closes."""
    checkout = memory.workspace.checkout
    is_elsewhere = work and work.branch != git.current_branch(checkout)
    commit = git.head(checkout, work.branch if work and is_elsewhere else "")
    return Stamp(clock.now(), commit, tuple(short_id(name) for name in work.ids) if work else (), scope)
