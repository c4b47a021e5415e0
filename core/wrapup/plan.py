"""The wrap-up: journal, learnings, status, promotions and exercise, as one change set."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.history import History
from lamina.core.changes.staging import Staging
from lamina.core.checks.clashes import find_clashes
from lamina.core.checks.gate import checked_change_set
from lamina.core.drafting.line import DraftLine
from lamina.core.errors import UserError
from lamina.core.exercises.load_clear import stage_clear
from lamina.core.layers.choices import confirm_written_files
from lamina.core.layers.draft import Draft
from lamina.core.layers.journal.entries import JournalEntry
from lamina.core.layers.journal.naming import place_for
from lamina.core.layers.lessons.model import split_tag, without_correction_label
from lamina.core.layers.lessons.writing import add_lesson, known_lesson
from lamina.core.layers.memory import Memory
from lamina.core.review.candidates.find import candidate_named, find_candidates
from lamina.core.review.candidates.from_journals import session_of
from lamina.core.review.candidates.model import Candidate, Evidence
from lamina.core.review.promote import Verdict, stage_verdicts
from lamina.core.text.headings import Topic
from lamina.core.text.words import fingerprint
from lamina.core.workspace.layer import Layer
from lamina.core.wrapup.journal import complete_entry, entry_as_draft, write_entry
from lamina.core.wrapup.prefill import JOURNAL_TAG, adoptable_entry, entry_key, prefill, stamp_now
from lamina.core.wrapup.status import StatusUpdate, stage_status, status_update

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
    findings: Sequence[DraftLine] = ()
    sessions: Sequence[str] = ()
    """The IDs of those that this wrap-up covers."""
    remark: str = ""
    """What the draft leaves out."""


def default_wrap_up(
    memory: Memory, given: Draft | None = None, accept: Sequence[str] = (), clear: bool = False
) -> WrapUp:
    """Return the wrap-up of someone who takes each default. It promotes and clears only what is named."""
    known = prefill(memory)
    draft, adopted = deepcopy(given or known.draft), known.adopted
    if given:
        already_written = entry_as_draft(adopted) if adopted else Draft()
        for topic in Topic:
            draft.add(topic, *already_written[topic])
    findings = () if given else known.findings
    candidates = session_candidates(memory, draft, findings) if accept else []
    verdicts = [
        Verdict(candidate, True) for candidate in dict.fromkeys(candidate_named(candidates, name) for name in accept)
    ]
    return WrapUp(
        draft,
        adopted,
        status=status_update(memory),
        verdicts=verdicts,
        clear=clear,
        findings=findings,
        sessions=known.sessions,
        remark="" if given else known.remark,
    )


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
    if wrap_up.draft.has_entry:
        _stage_journal(staging, memory, wrap_up)
    if wrap_up.status:
        stage_status(staging, memory, wrap_up.status, wrap_up.draft)
    stage_verdicts(staging, memory, wrap_up.verdicts)
    if wrap_up.clear:
        stage_clear(staging, memory)
    if wrap_up.draft.has_entry or wrap_up.draft.state:
        _delete_used_drafts(staging, wrap_up)
    staging.tags[_OFFERED_TAG] = [candidate.id for candidate in wrap_up.offered]
    confirm_written_files(staging, memory)
    return checked_change_set(staging, memory, "Wrap-up")


def plan_journal_entry(memory: Memory, wrap_up: WrapUp) -> ChangeSet:
    """Plan only the wrap-up's first step: the journal entry and its lessons."""
    if not wrap_up.draft.has_entry:
        raise UserError("The journal entry is empty.", hint="Write at least one line.")
    staging = Staging(memory.workspace)
    _stage_journal(staging, memory, wrap_up)
    _delete_used_drafts(staging, wrap_up)
    confirm_written_files(staging, memory)
    return checked_change_set(staging, memory, "Journal entry")


def _delete_used_drafts(staging: Staging, wrap_up: WrapUp) -> None:
    """Delete Claude's drafts that filled the form, and warn of what was left out. A newer draft stays."""
    if wrap_up.remark:
        staging.warn("sensitivity", None, wrap_up.remark)
    for name in sorted({finding.proposal for finding in wrap_up.findings if finding.proposal}):
        staging.delete(staging.workspace.locate(name))


def _stage_journal(staging: Staging, memory: Memory, wrap_up: WrapUp) -> None:
    """Stage the journal entry, and add its new lessons to the learnings."""
    draft, adopted, stamp = wrap_up.draft, wrap_up.adopted, stamp_now(memory, wrap_up.sessions)
    if adopted:
        complete_entry(staging, adopted, draft, stamp)
    else:
        write_entry(staging, memory, draft, stamp)
    staging.tags[JOURNAL_TAG] = [entry_key(adopted)] if adopted else []
    for category, text, corrects in _lessons(draft, wrap_up.findings):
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
