"""Checks a model's answer, whichever way it came, and puts it in the place of the factual draft."""

from collections.abc import Iterator
from datetime import datetime

from lamina.core.drafting.answer import Answer, ItemVerdict, Outcome
from lamina.core.drafting.exchanges import quotable_exchanges
from lamina.core.drafting.line import DraftLine
from lamina.core.drafting.verify import SessionRecord
from lamina.core.layers.draft import Draft
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import quotable
from lamina.core.messages import to_translate, tr
from lamina.core.sessions.tool_output import tool_output
from lamina.core.text.headings import Topic
from lamina.core.text.words import coverage
from lamina.core.work.sent_drafts import SentDraft
from lamina.core.wrapup.known import Prefill
from lamina.core.wrapup.open_items import OpenItem
from lamina.core.wrapup.request import facts_of

_SAME_LINE = 0.6
_PRIVATE = to_translate("Its session has read something private, which it may repeat.")
_OF_THE_MOMENT = (Topic.STATE, Topic.NEXT)


def with_answer(
    memory: Memory,
    known: Prefill,
    answer: Answer,
    author: str,
    *,
    sent: SentDraft | None = None,
    given: bool = False,
) -> Prefill:
    """Return the work with a model's checked lines and verdicts.

    It is a drafter's answer, unless it was `sent` from inside the session or `given` by the user. Those may tell of
    a chat that Lamina has no transcript of, and plain Markdown that is given is not checked at all.
    """
    sent_at, is_a_drafters = sent and sent.proposal.time, not (sent or given)
    record = _record_of(memory, known, with_tools=bool(sent), is_whole=bool(known.work.sessions) or is_a_drafters)
    is_checked = answer.has_evidence or not given
    lines = [record.checked(line, needs_a_quote=answer.has_evidence) if is_checked else line for line in answer.lines]
    if sent and sent.is_private:
        lines = [line._replace(supported=False, doubt=tr(_PRIVATE)) for line in lines]
        answer = answer._replace(draft=Draft())
    standing = [line for line in lines if line.supported is not False]
    # An answer from a chat that Lamina cannot see may never have heard of the commits.
    is_from_elsewhere = not is_checked or not record.has_a_transcript
    kept = [line for line in known.lines if _still_counts(line, known, standing, sent_at, is_from_elsewhere)]
    before, after = ([line for line in kept if line.is_a_models is wanted] for wanted in (True, False))
    verdicts = {each.id: each for each in answer.verdicts}
    items = [_judged(item, verdicts[item.id], record) if item.id in verdicts else item for item in known.items]
    earlier = known.rest or Draft()
    other = {title: text for title, text in (earlier.other | answer.draft.other).items() if title}  # not a greeting
    rest = Draft(title=answer.draft.title or earlier.title, other=other)
    return known._replace(lines=[*before, *lines, *after], items=items, author=author, rest=rest)


def _record_of(memory: Memory, known: Prefill, *, with_tools: bool, is_whole: bool) -> SessionRecord:
    """Gather what the lines may rest on. Nothing private counts, so a line that rests on that starts switched off."""
    sessions = known.work.sessions

    def shown_by_tools() -> Iterator[str]:
        allowed = {each.summary.id for each in sessions if with_tools and all(quotable(memory, each.blocks))}
        return tool_output(memory.workspace, allowed)

    exchanges, background = list(quotable_exchanges(memory, sessions)), "\n".join(each.text for each in known.items)
    # The old State can be carried over into the new one.
    facts = "\n".join([facts_of(known), *(each.text for each in known.items if each.topic is Topic.STATE)])
    return SessionRecord(exchanges, known.commits, facts, background, shown_by_tools, is_whole)


def _still_counts(
    line: DraftLine, known: Prefill, answered: list[DraftLine], sent_at: datetime | None, keeps_commits: bool
) -> bool:
    """True for an earlier line that the answer does not repeat, and cannot have weighed or must not drop."""
    same_topic = [each.text for each in answered if each.topic is line.topic]
    if link := next((each for each in known.ending.links if each in line.text and not line.is_a_models), None):
        return not any(link in each.text for each in answered)
    if any(coverage(line.text.partition("\n")[0], text) >= _SAME_LINE for text in same_topic):
        return False
    if line.is_a_models:
        return line.supported is not False and not (line.topic in _OF_THE_MOMENT and same_topic)
    is_all_that_is_said = not same_topic and line.topic in (Topic.STATE, Topic.SHIPPED)
    is_unseen = bool(line.commit) and keeps_commits
    return line.text.startswith("[LEARN") or is_unseen or is_all_that_is_said or _is_later(line, known, sent_at)


def _is_later(line: DraftLine, known: Prefill, sent_at: datetime | None) -> bool:
    """True if the line tells of a commit or an exchange from after the draft was sent."""
    exchanges = (
        each.block for each in known.work.exchanges if (each.session, each.number) == (line.session, line.block)
    )
    moments = [commit.authored for commit in known.commits if commit.sha == line.commit]
    moments += [each.moment for each in exchanges if each.moment and not each.drafts]
    return any(sent_at and moment > sent_at for moment in moments)


def _judged(item: OpenItem, verdict: ItemVerdict, record: SessionRecord) -> OpenItem:
    """Return an item with a model's verdict. It closes by default only if it has a quotation that is not disproved."""
    if verdict.outcome is Outcome.OPEN:
        return item._replace(verdict=Outcome.OPEN, closes=False, why=tr("The model takes it to be still open."))
    checked = record.checked(DraftLine(item.topic, "", quote=verdict.quote), needs_a_quote=True)
    why = " ".join(filter(None, [f"“{verdict.quote}”" * bool(verdict.quote), checked.doubt])) or tr(
        "The model says so."
    )
    return item._replace(
        verdict=verdict.outcome, closes=bool(verdict.quote) and checked.supported is not False, why=why
    )
