"""The wrap-up drafts that Claude has sent to the inbox, each with the session that sent it."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from lamina.core import clock
from lamina.core.drafting.answer import Answer, read_answer
from lamina.core.drafting.exchanges import quotable_exchanges
from lamina.core.drafting.line import DraftLine
from lamina.core.drafting.verify import SessionRecord
from lamina.core.errors import UserError
from lamina.core.layers.inbox import Proposal, inbox
from lamina.core.layers.journal.entries import ALONE, entries, scope_of
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import quotable
from lamina.core.messages import in_english
from lamina.core.privacy.credentials import mask
from lamina.core.privacy.policy import Exit
from lamina.core.sessions.library import Library
from lamina.core.sessions.model import Session
from lamina.core.sessions.tool_output import tool_output
from lamina.core.text.dates.parse import elapsed
from lamina.core.text.headings import Topic
from lamina.core.text.words import counted
from lamina.core.work.known_endings import branch_named
from lamina.core.workspace import git

_MOST_NEEDED = (Topic.NEXT, Topic.UNCLEAR, Topic.STATE, Topic.DECISIONS, Topic.LEARNED, Topic.SHIPPED)
_CLOCK_SLACK_SECONDS = 3_600
_COMMITS_READ, _QUICK = 60, 2_000_000


class SentDraft(NamedTuple):
    proposal: Proposal
    answer: Answer
    session: Session | None
    """None if no transcript has the call, as with Claude Desktop."""
    is_private: bool = False
    """Its session has read something restricted, which it may repeat in any words."""


def sent_drafts(memory: Memory, library: Library, way: Exit = Exit.CLAUDE) -> list[SentDraft]:
    """Return the drafts that wait for approval and may go out this way, oldest first."""
    drafts, senders = inbox(memory).drafts, dict[str, Session]()
    if wanted := {each.call for each in drafts if each.call}:
        since = int((drafts[0].time.timestamp() - _CLOCK_SLACK_SECONDS) * 1e9)
        for session in map(library.session, library.listing(since_ns=since)):
            senders = {key: session for each in session.blocks for key in each.drafts if key in wanted} | senders
            if len(senders) == len(wanted):
                break
    found = []
    for proposal in drafts:
        with suppress(UserError):  # which the doctor reports
            answer = read_answer(mask(proposal.text, memory.harmless), proposal.name)
            exchanges = sender.blocks if (sender := senders.get(proposal.call)) else []
            if all(quotable(memory, exchanges, way)):
                found.append(SentDraft(proposal, answer, sender, not all(quotable(memory, exchanges))))
    return found


def unreviewed_drafts(memory: Memory, recent: Memory, branch: str, room: int) -> str:
    """Return a section with this branch's latest waiting draft, unless a later wrap-up has passed it over."""
    own = [
        each
        for each in sent_drafts(memory, Library(memory.workspace))
        if each.session is None or branch_named(each.session.summary.branch, branch) == branch
    ]
    if not own or is_passed_over(recent, own[-1], branch):
        return ""
    supported = sorted(_supported_lines(memory, own[-1]), key=lambda line: _MOST_NEEDED.index(line.topic))
    lines = [f"- {line.topic.capitalize()}: {' '.join(line.text.split())}" for line in supported]
    kept = [line for at, line in enumerate(lines, 1) if sum(len(each) + 1 for each in lines[:at]) < room]
    age = in_english(elapsed, own[-1].proposal.time, clock.now())
    more = f" {counted(len(lines) - len(kept), 'more line')} did not fit." * (len(kept) < len(lines))
    about = f"Claude sent it {age} ago. It is unreviewed, and may be wrong.{more}"
    return f"## A wrap-up draft that waits for approval\n\n{about}\n\n" + "\n".join(kept) + "\n\n" if kept else ""


def is_passed_over(memory: Memory, sent: SentDraft, branch: str) -> bool:
    """True if any work on the branch has been wrapped up since the draft was sent, which outdates its steps."""
    stamps = (entry.stamp for entry in entries(memory) if entry.stamp and not entry.is_aside)
    return any(each.time > sent.proposal.time and each.scope in ("", ALONE, scope_of(branch)) for each in stamps)


def _supported_lines(memory: Memory, sent: SentDraft) -> list[DraftLine]:
    """Return the lines that pass a quick check, which reads only the last of what the tools showed."""
    if (session := sent.session) is None:
        return sent.answer.lines
    commits = git.commits(memory.workspace.checkout, limit=_COMMITS_READ)
    shown = partial(tool_output, memory.workspace, {session.summary.id}, _QUICK)
    record = SessionRecord(list(quotable_exchanges(memory, [session])), commits, "", "", shown)
    checked = (record.checked(line, needs_a_quote=sent.answer.has_evidence) for line in sent.answer.lines)
    return [line for line in checked if line.supported is not False]
