"""A candidate for promotion, and its evidence."""

import hashlib
from datetime import date
from typing import Literal, NamedTuple

from lamina.core.layers.inbox import ProposedNote
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.text.editing import bullets
from lamina.core.text.words import fingerprint

Reason = Literal["correction", "journals", "exercise", "recurrence", "model", "drift", "instinct", "proposal", "note"]
# A reason is shown through `tr`.
_REASONS = (
    to_translate("journals"), to_translate("recurrence"), to_translate("model"), to_translate("proposal"),
)  # fmt: skip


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
            return tr_count("{count:,} journal", "{count:,} journals", len({each.session for each in self.evidence}))
        if self.note:
            return tr("changed note") if self.note.name else tr("new note")
        words = {
            "recurrence": tr_count("{count:,} rule", "{count:,} rules", len(self.evidence)),
            "model": tr("from a model"),
            "drift": tr("not in rules"),
        }
        words |= {
            "correction": tr("correction"),
            "exercise": tr("exercise"),
            "proposal": tr("proposed"),
            "instinct": tr_count("{count:,} instinct", "{count:,} instincts", len(self.rules)),
        }
        return words.get(self.reason, self.reason)

    @property
    def explanation(self) -> str:
        """A sentence on why it is offered."""
        return {
            "correction": tr("You corrected this"),
            "journals": tr("The same lesson in {why}", why=self.why),
            "exercise": tr("Learned during this exercise"),
            "recurrence": tr("{why} on one subject", why=self.why),
            "model": tr("A model worded this, and its quotations are verified"),
            "drift": tr("It may matter in any task, and the rules lack it"),
            "instinct": tr("Related instincts, each seen again and again")
            if self.rules[1:]
            else tr("An instinct, seen again and again"),
            "proposal": tr("Claude proposes this"),
            "note": tr("Claude proposes a changed note")
            if self.note and self.note.name
            else tr("Claude proposes a new note"),
        }[self.reason]


def candidate_id(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:8]
