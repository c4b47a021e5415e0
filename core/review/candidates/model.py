"""A candidate for promotion, and its evidence."""

import hashlib
from datetime import date
from typing import Literal, NamedTuple

from lamina.core.layers.inbox import ProposedNote
from lamina.core.messages import tr
from lamina.core.text.editing import bullets
from lamina.core.text.words import counted, fingerprint

Reason = Literal["correction", "journals", "exercise", "recurrence", "model", "drift", "instinct", "proposal", "note"]


class Evidence(NamedTuple):
    """A line of a lesson, journal or session that supports a candidate."""

    path: str
    line: int
    text: str
    day: date | None = None
    session: str = ""
    """Names the journal entry that it is in."""
    corrects: bool = False
    is_written: bool = True
    """Otherwise it is in the draft of a wrap-up, and has no line yet."""

    @property
    def key(self) -> str:
        """A hash of the text."""
        return fingerprint(self.text)

    @property
    def sighting(self) -> str:
        """A hash of the text and its session, since the same words in another session are new evidence."""
        return fingerprint(f"{self.text} {self.session}")


class Candidate(NamedTuple):
    """Text that is ready to become permanent, with its target file and its evidence."""

    id: str
    reason: Reason
    rules: tuple[str, ...]
    target: str
    evidence: tuple[Evidence, ...]
    category: str = ""
    covers: tuple[Evidence, ...] = ()
    """The evidence that a verdict decides. A recurrence also cites rules that were decided before."""
    proposal: str = ""
    """The file in the inbox that it came from, which a verdict removes."""
    note: ProposedNote | None = None
    """Set if it is a note, whose whole text is the one rule."""

    @property
    def text(self) -> str:
        return self.rules[0] if len(self.rules) == 1 else "\n".join(bullets(self.rules))

    @property
    def corrects(self) -> bool:
        """True if any of it is a correction by the user."""
        return any(each.corrects for each in self.covers)

    @property
    def why(self) -> str:
        """A few words on why it is offered, for a list."""
        if self.reason == "journals":
            return counted(len({each.session for each in self.evidence}), "journal")
        if self.note:
            return "changed note" if self.note.name else "new note"
        words = {"recurrence": counted(len(self.evidence), "rule"), "model": "from a model", "drift": "not in rules"}
        words |= {"proposal": "proposed", "instinct": counted(len(self.rules), "instinct")}
        return words.get(self.reason, self.reason)

    @property
    def explanation(self) -> str:
        """A sentence on why it is offered."""
        return {
            "correction": "You corrected this",
            "journals": f"The same lesson in {self.why}",
            "exercise": "Learned during this exercise",
            "recurrence": f"{self.why} on one subject",
            "model": "A model worded this, and its quotations are verified",
            "drift": tr("It may matter in any task, and the rules lack it"),
            "instinct": "Related instincts, each seen again and again"
            if self.rules[1:]
            else "An instinct, seen again and again",
            "proposal": "Claude proposes this",
            "note": f"Claude proposes a {self.why}",
        }[self.reason]


def candidate_id(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:8]
