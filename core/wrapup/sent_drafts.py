"""The wrap-up drafts that Claude has sent to the inbox, which go before Lamina's own guesses."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.drafting.line import DraftLine
from lamina.core.errors import UserError
from lamina.core.layers.draft import Draft, read_draft
from lamina.core.layers.inbox import inbox
from lamina.core.layers.memory import Memory
from lamina.core.privacy.credentials import mask
from lamina.core.text.headings import Topic
from lamina.core.text.words import coverage, fingerprint

Sent = list[tuple[str, Draft]]
_OF_THE_MOMENT = (Topic.STATE, Topic.NEXT)
_SAME_LINE = 0.7


def sent_drafts(memory: Memory, last_entry: datetime | None) -> Sent:
    """Return Claude's drafts, oldest first, without the state and next steps that something later has overtaken."""
    found: Sent = []
    for proposal in inbox(memory).drafts:
        with suppress(UserError):  # which the doctor reports
            draft = read_draft(mask(proposal.text, memory.harmless), proposal.name)
            draft.other.pop("", None)  # a greeting
            for topic in _OF_THE_MOMENT:
                for _, earlier in found if draft[topic] else ():
                    earlier[topic].clear()
                if last_entry and proposal.time < last_entry:
                    draft[topic].clear()
            found.append((proposal.name, draft))
    return found


def with_sent_drafts(guesses: Sequence[DraftLine], sent: Sent, told: Iterable[str]) -> list[DraftLine]:
    """Merge Claude's drafts with Lamina's guesses. Commits, `[LEARN]` lines and corrections stay unless repeated."""
    known = set(map(fingerprint, told))
    lines: list[DraftLine] = []
    for name, draft in sent:
        own = [DraftLine(topic, text, proposal=name) for topic in Topic for text in draft[topic]]
        # A line that is left out stays as an empty one, so that its draft is still used up.
        lines = [each._replace(text="") if _repeats_any_line(each, own) else each for each in lines]
        lines += [each._replace(text="") if fingerprint(each.text) in known else each for each in own]
        if not own:
            lines.append(DraftLine(Topic.STATE, "", proposal=name))
    covered = {each.topic for each in lines if each.text}
    firm = (
        each
        for each in guesses
        if each.commit or each.corrects or each.text.startswith("[LEARN") or each.topic not in covered
    )
    return [*lines, *(each for each in firm if not _repeats_any_line(each, lines))]


def plan_discard_drafts(memory: Memory) -> ChangeSet:
    staging = Staging(memory.workspace)
    for draft in inbox(memory).drafts:
        staging.delete(draft.path)
    return staging.change_set("Discard Claude's wrap-up draft")


def _repeats_any_line(finding: DraftLine, others: Sequence[DraftLine]) -> bool:
    return any(each.topic is finding.topic and coverage(finding.text, each.text) >= _SAME_LINE for each in others)
