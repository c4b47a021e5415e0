"""The wrap-up: journal, learnings, status, promotions and exercise, as one change set."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.history import History
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked
from lamina.core.drafting.finding import Finding
from lamina.core.errors import UserError
from lamina.core.flows.candidates import Candidate, candidate_named, find_candidates
from lamina.core.flows.consolidate import Verdict, stage_verdicts
from lamina.core.flows.prefill import JOURNAL_TAG, adoptable_entry, entry_key, prefill, stamp_now
from lamina.core.flows.rotate import stage_clear
from lamina.core.flows.status_update import StatusUpdate, stage_status, status_update
from lamina.core.layers.draft import Draft
from lamina.core.layers.journal import Entry
from lamina.core.layers.journal_place import place_for
from lamina.core.layers.journal_writing import complete_entry, entry_as_draft, write_entry
from lamina.core.layers.learnings import split_tag
from lamina.core.layers.learnings_writing import add_lesson, known_lesson
from lamina.core.layers.memory import Memory
from lamina.core.text.headings import Topic
from lamina.core.text.words import fingerprint

NEW_AT_ONCE = 3
_OFFERED_TAG = "offered"


@dataclass(frozen=True)
class WrapUp:
    """Everything that the user has settled. A step that was skipped is None, empty or False."""

    draft: Draft
    adopted: Entry | None = None
    status: StatusUpdate | None = None
    verdicts: Sequence[Verdict] = ()
    offered: Sequence[Candidate] = ()
    clear: bool = False
    findings: Sequence[Finding] = ()
    sessions: Sequence[str] = ()
    """The IDs of those that this wrap-up covers."""


def default_wrap_up(
    memory: Memory, given: Draft | None = None, accept: Sequence[str] = (), clear: bool = False
) -> WrapUp:
    """The wrap-up of someone who takes each default. It promotes and clears only what is named."""
    known = prefill(memory)
    draft, adopted = deepcopy(given or known.draft), known.adopted
    if given:
        already_written = entry_as_draft(adopted) if adopted else Draft()
        for topic in Topic:
            draft.add(topic, *already_written[topic])
    candidates = session_candidates(memory, draft) if accept else []
    verdicts = [
        Verdict(candidate, True) for candidate in dict.fromkeys(candidate_named(candidates, name) for name in accept)
    ]
    return WrapUp(
        draft,
        adopted,
        status=status_update(memory),
        verdicts=verdicts,
        clear=clear,
        findings=() if given else known.findings,
        sessions=known.sessions,
    )


def session_candidates(memory: Memory, draft: Draft) -> list[Candidate]:
    adopted = adoptable_entry(memory)
    journal = adopted.document.path if adopted else place_for(memory, clock.now(), draft).path
    return find_candidates(memory, draft.learned, journal)


def not_yet_offered(memory: Memory, candidates: list[Candidate]) -> list[Candidate]:
    past = (entry for entry in History(memory.workspace).entries() if not entry.undone)
    offered = {name for entry in past for name in entry.tags.get(_OFFERED_TAG, [])}
    return [candidate for candidate in candidates if candidate.id not in offered][:NEW_AT_ONCE]


def plan_wrap_up(memory: Memory, wrap_up: WrapUp) -> ChangeSet:
    staging = Staging(memory.workspace)
    if wrap_up.draft.has_entry:
        _stage_journal(staging, memory, wrap_up.draft, wrap_up.adopted, wrap_up.sessions)
    if wrap_up.status:
        stage_status(staging, memory, wrap_up.status, wrap_up.draft)
    stage_verdicts(staging, memory, wrap_up.verdicts)
    if wrap_up.clear:
        stage_clear(staging, memory)
    staging.tags[_OFFERED_TAG] = [candidate.id for candidate in wrap_up.offered]
    return checked(staging, memory, "Wrap-up")


def plan_journal_entry(
    memory: Memory, draft: Draft, adopted: Entry | None = None, sessions: Sequence[str] = ()
) -> ChangeSet:
    if not draft.has_entry:
        raise UserError("The journal entry is empty.", hint="Write at least one line.")
    staging = Staging(memory.workspace)
    _stage_journal(staging, memory, draft, adopted, sessions)
    return checked(staging, memory, "Journal entry")


def _stage_journal(
    staging: Staging, memory: Memory, draft: Draft, adopted: Entry | None, sessions: Sequence[str]
) -> None:
    stamp = stamp_now(memory, sessions)
    if adopted:
        complete_entry(staging, adopted, draft, stamp)
    else:
        write_entry(staging, memory, draft, stamp)
    staging.tags[JOURNAL_TAG] = [entry_key(adopted)] if adopted else []
    distinct = {fingerprint(text): (category, text) for category, text in map(split_tag, draft.learned) if text.strip()}
    for category, text in distinct.values():
        if not known_lesson(memory, text):
            add_lesson(staging, memory, text, category, clock.today())
