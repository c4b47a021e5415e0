"""What Claude wants remembered. It goes to the inbox, and nowhere else until the user accepts it."""

from datetime import timedelta
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.apply import apply, finish_interrupted_write
from lamina.core.changes.history import UNASKED_TAG
from lamina.core.changes.lock import locked
from lamina.core.changes.staging import Staging
from lamina.core.checks.clashes import Clash, find_clashes
from lamina.core.checks.gate import OverBudget, checked_change_set
from lamina.core.checks.resolve import Resolution
from lamina.core.connect.state import is_connected_at_all
from lamina.core.drafting.answer import read_answer
from lamina.core.errors import Notice, UserError
from lamina.core.layers.inbox import (
    MEMORY,
    NOTE,
    WRAP_UP,
    Proposal,
    ProposedNote,
    add_proposal,
    inbox,
    note_open_to_proposals,
    version_of,
)
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import body_of
from lamina.core.layers.sessions import levels_of
from lamina.core.privacy.credentials import mask
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of, tags_in
from lamina.core.review.candidates.from_inbox import candidate_from_proposal
from lamina.core.review.candidates.verdicts import reviewed
from lamina.core.review.judging.answer import keep_answers, read_review_answer
from lamina.core.review.promote import Verdict, plan_review
from lamina.core.review.proposed_notes import clashes_of_note
from lamina.core.sessions.draft_key import draft_key
from lamina.core.sessions.library import Library
from lamina.core.text.dates.relative import absolute_dates
from lamina.core.text.display import one_line, printable
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import fingerprint, plain, shorten, slug
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.records import INBOX
from lamina.core.workspace.workspace import Workspace

LONGEST_PROPOSAL, LONGEST_DRAFT = 8_000, 40_000
MOST_WAITING = 500
_LOCK_SECONDS = 20
_JUST_NOW = timedelta(minutes=10)
_CONFLICTS_TOLD = 5


class Receipt(NamedTuple):
    """What happened to a proposal: where it was saved, and what it conflicts with."""

    path: str
    is_new: bool
    conflicts: list[Notice]
    """What the gate would say if the user accepted it now."""
    masked: bool
    redated: str = ""
    """The text as it was stored, if relative dates in it were rewritten."""


def propose(workspace: Workspace, text: str, to: str = "", category: str = "", why: str = "") -> Receipt:
    """Save text from Claude to the inbox, with credentials masked, and report its conflicts with the memory."""
    given = _validated_text(text, LONGEST_PROPOSAL)
    cleaned = absolute_dates(given, clock.today())
    _refuse_if_rejected(Memory(workspace), cleaned)
    header = {"to": to, "category": printable(mask(category))[:100], "why": printable(mask(why))[:500]}
    title = f"Proposal “{shorten(plain(cleaned), 50)}”"
    name, is_new = _save_to_inbox(workspace, MEMORY, cleaned, slug(cleaned, 40) or MEMORY, title, header)
    conflicts = _conflicts(Memory(workspace), name, cleaned)
    return Receipt(name, is_new, conflicts, mask(text) != text, cleaned if cleaned != given else "")


def propose_note(
    workspace: Workspace, text: str, path: str = "", title: str = "", kind: str = "", why: str = ""
) -> Receipt:
    """Save a new note to the inbox, or with `path` new text for a note that Claude may read. It cannot set a tag."""
    memory, page = Memory(workspace), Markdown(_validated_text(text, LONGEST_DRAFT))
    old = note_open_to_proposals(memory, path.strip()) if path.strip() else None
    title = one_line(printable(mask(title)))[:120]
    if old and title not in ("", old.title):
        raise UserError("Only the user can rename a note, so nothing was saved.", hint="Leave the title out.")
    if any(tag.level < (old.sensitivity if old else Sensitivity.INTERNAL) for tag in tags_in(page)):
        raise UserError("Only the user can change a tag, so nothing was saved.", hint="Leave the tag out.")
    given = _validated_text(body_of(page), LONGEST_DRAFT)  # `read` shows the header, so it may come back
    kept = set(old.page.lines if old else ())
    cleaned = "\n".join(line if line in kept else absolute_dates(line, clock.today()) for line in given.split("\n"))
    _refuse_if_rejected(memory, cleaned)
    note = ProposedNote("", kind, old.name, version_of(old.page)) if old else ProposedNote(title, kind)
    header = note.header | {"why": printable(mask(why))[:500]}
    # Neither the file's name nor the history's title quotes the note, which may be restricted later.
    name, is_new = _save_to_inbox(
        workspace, NOTE, cleaned, f"{NOTE}-{fingerprint(cleaned)[:8]}", "Proposal of a note", header, note
    )
    conflicts = _told_to_claude(memory, clashes_of_note(memory, note, cleaned))
    return Receipt(name, is_new, conflicts, mask(text) != text, cleaned if cleaned != given else "")


def propose_wrap_up(workspace: Workspace, text: str) -> Receipt:
    """Save Claude's draft of the journal entry and status to the inbox."""
    cleaned = _validated_text(text, LONGEST_DRAFT)
    if read_answer(cleaned, "The draft").is_empty:
        raise UserError("The draft has headings, and nothing under them.")
    header = {"call": draft_key(text)}
    _refuse_if_its_session_is_private(workspace, header["call"])
    name, is_new = _save_to_inbox(workspace, WRAP_UP, cleaned, WRAP_UP, "Claude's wrap-up draft", header)
    return Receipt(name, is_new, [], mask(text) != text)


def propose_review(workspace: Workspace, text: str) -> str:
    """Check and keep Claude's answer to the review request, and say what became of it."""
    answer = read_review_answer(_validated_text(text, LONGEST_DRAFT), "The text")
    _refuse_if_not_connected(workspace)
    return f"{keep_answers(Memory(workspace), [answer])} The user sees them with r and d in Lamina."


def _refuse_if_not_connected(workspace: Workspace) -> None:
    if not is_connected_at_all(workspace):
        raise UserError(
            f"{workspace.root.name} is not connected, so nothing was saved.",
            hint="The user allows proposals by running `lamina connect` there.",
        )


def _refuse_if_its_session_is_private(workspace: Workspace, call: str) -> None:
    """Refuse a draft that may repeat restricted text. If no transcript has the call yet, it is the latest one's."""
    library, since = Library(workspace), clock.now() - _JUST_NOW
    active = [library.session(each) for each in library.listing(since_ns=int(since.timestamp() * 1e9))]
    senders = [session for session in active if any(call in each.drafts for each in session.blocks)]
    if any(
        level.is_restricted for each in senders or active[:1] for level in levels_of(Memory(workspace), each.blocks)
    ):
        raise UserError(
            "This session has read a restricted file, and the inbox is inside the project, so nothing was saved.",
            hint="The user can wrap up with `w` in Lamina, which leaves out what is private.",
        )


def _refuse_if_rejected(memory: Memory, text: str) -> None:
    if fingerprint(text) in reviewed(memory).rejected:
        raise UserError("The user has already rejected this text, so it was not saved.")


def _validated_text(text: str, longest: int) -> str:
    """Return the text masked and printable. Raises UserError if it is empty, too long or tagged as restricted."""
    if not text.strip():
        raise UserError("The text is empty, so nothing was saved.")
    if len(text) > longest:
        raise UserError(f"The text is over {longest:,} characters, so it was not saved.", hint="Send less at a time.")
    if (tag := sensitivity_of(Markdown(text.strip()))).is_restricted:
        raise UserError(
            f"The text is tagged {tag.name}, and the inbox is inside the project, so it was not saved.",
            hint="The user can store it with `lamina remember --sensitivity`.",
        )
    return printable(mask(text)).strip()


def _save_to_inbox(
    workspace: Workspace,
    kind: str,
    text: str,
    stem: str,
    title: str,
    header: dict[str, str],
    note: ProposedNote | None = None,
) -> tuple[str, bool]:
    """Write a proposal unless the same text is waiting. Returns its file's name, and whether it is new."""

    def is_the_same(other: Proposal) -> bool:
        return other.note == note and (other.text == text if note else fingerprint(other.text) == fingerprint(text))

    _refuse_if_not_connected(workspace)
    if (folder := workspace.root / INBOX).resolve() != folder:
        raise UserError(f"{INBOX} is behind a link, so nothing was saved.")
    with locked(workspace, _LOCK_SECONDS):
        finish_interrupted_write(workspace)
        memory = Memory(workspace)
        waiting = inbox(memory).drafts if kind == WRAP_UP else inbox(memory).proposals
        if same := next(filter(is_the_same, waiting), None):
            return same.name, False
        if len(waiting) >= MOST_WAITING:
            raise UserError(f"{MOST_WAITING} proposals are waiting for the user, so this one was not saved.")
        staging, now = Staging(workspace), clock.now()
        header = {"kind": kind, "created": now.isoformat()} | header
        path = add_proposal(staging, f"{now:%Y-%m-%d}-{stem}", text, header)
        staging.tags[UNASKED_TAG] = [kind]
        apply(workspace, checked_change_set(staging, memory, title))
        return workspace.name_of(path), True


def _told_to_claude(memory: Memory, clashes: list[Clash]) -> list[Notice]:
    return [
        each.notice for each in clashes[:_CONFLICTS_TOLD] if memory.for_claude(each.stored.document, "") is not None
    ]


def _conflicts(memory: Memory, name: str, text: str) -> list[Notice]:
    """Return what accepting a proposal would clash with, never quoting the personal layer to Claude."""
    found = _told_to_claude(memory, find_clashes(memory, text, Layer.LEARNINGS))
    for proposal in (each for each in inbox(memory).proposals if each.name == name):
        try:
            plan_review(
                memory, [Verdict(candidate_from_proposal(memory, proposal), True, resolution=Resolution.KEEP_BOTH)]
            )
        except OverBudget as full:
            found.append(Notice("budget", full.name, 1, "is full, so the user must make room or choose another file"))
        except UserError:
            continue  # the review shows it to the user
    return found
