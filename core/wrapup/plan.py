"""The wrap-up: journal, learnings, status, promotions and exercise, as one change set."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import count

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.history import History
from lamina.core.changes.staging import Staging
from lamina.core.checks.clashes import find_clashes
from lamina.core.checks.gate import checked_change_set
from lamina.core.drafting.answer import Answer
from lamina.core.drafting.line import DraftLine
from lamina.core.errors import UserError, by_id
from lamina.core.exercises.load_clear import stage_clear
from lamina.core.layers.choices import confirm_written_files
from lamina.core.layers.draft import Draft
from lamina.core.layers.inbox import inbox
from lamina.core.layers.journal.entries import JournalEntry
from lamina.core.layers.journal.naming import next_number, place_for
from lamina.core.layers.lessons.model import split_tag, without_correction_label
from lamina.core.layers.lessons.writing import add_lesson, known_lesson
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr
from lamina.core.review.candidates.from_journals import session_of
from lamina.core.review.candidates.model import Candidate, Evidence
from lamina.core.review.find import candidate_named, find_candidates
from lamina.core.review.promote import Verdict, stage_verdicts
from lamina.core.text.headings import Topic
from lamina.core.text.words import fingerprint
from lamina.core.workspace.layer import Layer
from lamina.core.wrapup.dated_facts import with_state_labelled
from lamina.core.wrapup.journal import complete_entry, entry_as_draft, write_entry
from lamina.core.wrapup.known import Prefill
from lamina.core.wrapup.model_answer import with_answer
from lamina.core.wrapup.open_items import open_items
from lamina.core.wrapup.prefill import JOURNAL_TAG, adoptable_entry, entry_key, likeliest, prefills, stamp_now
from lamina.core.wrapup.status import StatusUpdate, stage_status, status_update, takes_the_state

NEW_AT_ONCE = 3
_OFFERED_TAG = "offered"


@dataclass(frozen=True)
class WrapUp:
    """Everything that the user has chosen in a wrap-up. A step that was skipped is None, empty or False."""

    draft: Draft
    adopted: JournalEntry | None = None
    status: StatusUpdate | None = None
    verdicts: Sequence[Verdict] = ()
    offered: Sequence[Candidate] = ()
    clear: bool = False
    known: Prefill | None = None
    """The work that it closes. With none, it closes all that came before."""
    beside: Sequence["WrapUp"] = ()
    """Other work that gets an entry of its own in the same change."""

    @property
    def findings(self) -> Sequence[DraftLine]:
        """The lines that Lamina or a model drafted, for all the work."""
        return [line for each in (self, *self.beside) if each.known for line in each.known.lines]

    @property
    def whole_draft(self) -> Draft:
        """The drafts of all the work as one, which is what the status takes in."""
        whole = deepcopy(with_state_labelled(self.draft))
        for other in (with_state_labelled(each.draft) for each in self.beside):
            for topic in Topic:
                whole.add(topic, *other[topic])
            whole.closed, whole.branches = (
                [*(whole.closed or ()), *(other.closed or ())],
                whole.branches + other.branches,
            )
        return whole


def default_wrap_up(
    memory: Memory,
    given: Draft | Answer | None = None,
    accept: Sequence[str] = (),
    clear: bool = False,
    *,
    work: Sequence[Prefill] = (),
    done: Sequence[str] = (),
) -> WrapUp:
    """Return the wrap-up of someone who takes each default. It promotes and clears only what is named.

    What is `given` is kept whole, and stands for one piece of work. Without it, each gets its own entry.
    """
    work = work or prefills(memory)
    first, *others = [_with_given(memory, likeliest(memory, work), given)] if given else map(_as_drafted, work)
    named = [
        by_id(name, ((each.id, each) for each in open_items(memory)), tr("open item"), "wrap --json") for name in done
    ]
    first.draft.closed = [*(first.draft.closed or ()), *(each.id for each in named)]
    for each in (first, *others) if others else ():
        each.draft.title = each.draft.title or (each.known.work.branch if each.known else "")
    wrap_up = replace(first, status=status_update(memory), clear=clear, beside=others)
    candidates = session_candidates(memory, wrap_up.whole_draft, wrap_up.findings) if accept else []
    accepted = dict.fromkeys(candidate_named(candidates, name) for name in accept)
    return replace(wrap_up, verdicts=[Verdict(candidate, True) for candidate in accepted])


def _as_drafted(known: Prefill, draft: Draft | None = None) -> WrapUp:
    draft = draft or known.draft
    draft.branches, draft.state_label = [known.work.branch], known.state_label
    draft.closed = [each.id for each in known.items_after(draft) if each.closes]
    return WrapUp(draft, known.adopted, known=known)


def _with_given(memory: Memory, known: Prefill, given: Draft | Answer) -> WrapUp:
    """Return a wrap-up with the user's own text. Any evidence in it is checked, but no line is left out."""
    draft = deepcopy(given.draft if isinstance(given, Answer) else given)
    already_written = entry_as_draft(known.adopted) if known.adopted else Draft()
    for topic in Topic:
        draft.add(topic, *already_written[topic])
    # Claude's own draft is not used, so it stays in the inbox.
    known = known._replace(lines=(), items=open_items(memory), work=known.work._replace(drafts=(), held_back=0))
    if isinstance(given, Answer) and (given.has_evidence or given.verdicts):
        known = with_answer(memory, known, given, to_translate("the given answer"), given=True)
    return _as_drafted(known, draft)


def session_candidates(memory: Memory, draft: Draft, findings: Sequence[DraftLine] = ()) -> list[Candidate]:
    """Return the candidates for review, counting the lessons in this draft as if they were written."""
    adopted, place = adoptable_entry(memory), place_for(memory, clock.now(), draft)
    name = adopted.document.name if adopted else memory.workspace.name_of(place.path)
    session = session_of(adopted) if adopted else f"{name} {place.heading if place.shared else ''}".strip()
    unwritten = [
        Evidence(name, 1, text, clock.today(), session, corrects, is_written=False)
        for _, text, corrects in _lessons(draft, findings)
    ]
    return find_candidates(memory, unwritten)


def not_yet_offered(memory: Memory, candidates: list[Candidate]) -> list[Candidate]:
    """Return the first few candidates that no wrap-up has offered yet, today's first."""
    past = History(memory.workspace).tagged(_OFFERED_TAG)
    offered = {name for entry in past if not entry.undone for name in entry.tags[_OFFERED_TAG]}
    fresh = [candidate for candidate in candidates if candidate.id not in offered]
    # What this session taught is still in mind, so it goes before the backlog.
    fresh.sort(key=lambda candidate: all(each.day != clock.today() for each in candidate.covers))
    return fresh[:NEW_AT_ONCE]


def plan_wrap_up(memory: Memory, wrap_up: WrapUp) -> ChangeSet:
    staging = Staging(memory.workspace)
    goes_to_the_status = bool(wrap_up.status and takes_the_state(memory, wrap_up.status, wrap_up.whole_draft))
    _stage_entries(staging, memory, wrap_up, with_state=not goes_to_the_status)
    if wrap_up.status:
        stage_status(staging, memory, wrap_up.status, wrap_up.whole_draft)
    stage_verdicts(staging, memory, wrap_up.verdicts)
    if wrap_up.clear:
        stage_clear(staging, memory)
    staging.tags[_OFFERED_TAG] = [candidate.id for candidate in wrap_up.offered]
    confirm_written_files(staging, memory)
    return checked_change_set(staging, memory, tr("Wrap-up"))


def plan_journal_entry(memory: Memory, wrap_up: WrapUp) -> ChangeSet:
    """Plan only the wrap-up's first step: the journal entry and its lessons."""
    if not wrap_up.draft.has_entry and not wrap_up.draft.state:
        raise UserError(tr("The journal entry is empty."), hint=tr("Write at least one line."))
    staging = Staging(memory.workspace)
    _stage_entries(staging, memory, wrap_up, with_state=True)
    confirm_written_files(staging, memory)
    return checked_change_set(staging, memory, tr("Journal entry"))


def plan_lessons(memory: Memory, texts: Sequence[str]) -> ChangeSet:
    """Plan only to add lessons to the learnings. Those that are there already are left out."""
    staging = Staging(memory.workspace)
    _stage_lessons(staging, memory, WrapUp(Draft(learned=list(texts))))
    confirm_written_files(staging, memory)
    return checked_change_set(staging, memory, tr("Add lessons"))


def plan_discard_drafts(memory: Memory) -> ChangeSet:
    staging = Staging(memory.workspace)
    for draft in inbox(memory).drafts:
        staging.delete(draft.path)
    return staging.change_set(tr("Discard Claude's wrap-up draft"))


def _stage_entries(staging: Staging, memory: Memory, wrap_up: WrapUp, *, with_state: bool) -> None:
    """Stage an entry for each piece of work, the oldest first, and the new lessons of all."""
    numbers = count(next_number(memory, clock.today()))
    for each in reversed([each for each in (wrap_up, *wrap_up.beside) if _needs_an_entry(each)]):
        draft, known = _with_something_to_say(memory, each), each.known
        stamp = stamp_now(memory, known.work, known.scope) if known else stamp_now(memory)
        if each.adopted:
            complete_entry(staging, each.adopted, draft, stamp, with_state=with_state)
        else:
            write_entry(staging, memory, draft, stamp, next(numbers), with_state=with_state)
        staging.tags[JOURNAL_TAG] = [*staging.tags.get(JOURNAL_TAG, ()), *map(entry_key, filter(None, [each.adopted]))]
    for each in (wrap_up, *wrap_up.beside):
        # A draft is used up if its work gets an entry, or if it had nothing left to say.
        is_used = each.known and (_needs_an_entry(each) or not each.known.lines)
        for sent in each.known.work.drafts if each.known and is_used else ():
            staging.delete(sent.proposal.path)
        if each.known and each.known.remark:
            staging.warn("sensitivity", None, each.known.remark)
    _stage_lessons(staging, memory, wrap_up)


def _needs_an_entry(wrap_up: WrapUp) -> bool:
    """True if there is something to write, or the work is private and only an entry can close it."""
    was_skipped = not wrap_up.draft.branches
    return not wrap_up.draft.is_empty or bool(wrap_up.known and wrap_up.known.remark and not was_skipped)


def _with_something_to_say(memory: Memory, wrap_up: WrapUp) -> Draft:
    """Return the draft or, if it has no text, one that lists the items that it closes or says that it is private."""
    if (draft := wrap_up.draft).has_entry or draft.state:
        return draft
    closed = [each.text for each in open_items(memory) if each.id in (draft.closed or ())]
    return replace(draft, shipped=closed, other={} if closed or not wrap_up.known else {"": wrap_up.known.remark})


def _stage_lessons(staging: Staging, memory: Memory, wrap_up: WrapUp) -> None:
    for category, text, corrects in _lessons(wrap_up.whole_draft, wrap_up.findings):
        if known_lesson(memory, text):
            continue
        add_lesson(staging, memory, text, category, clock.today(), corrects=corrects)
        # A raw lesson is never refused. The doctor resolves it later, or its promotion does.
        for clash in find_clashes(memory, text, Layer.LEARNINGS)[:1]:
            if clash.check == "contradiction":
                staging.warn("contradiction", clash.stored.document.path, clash.notice.message, clash.stored.line)


def _lessons(draft: Draft, findings: Sequence[DraftLine]) -> list[tuple[str | None, str, bool]]:
    """Return (category, text, whether it is a correction by the user) for each distinct lesson in the draft."""
    corrected = {fingerprint(finding.text) for finding in findings if finding.corrects}
    distinct = {}
    for category, labelled in map(split_tag, draft.learned):
        if (text := without_correction_label(labelled)).strip():
            distinct[fingerprint(text)] = category, text, text != labelled or fingerprint(text) in corrected
    return list(distinct.values())
