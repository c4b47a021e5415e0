"""What a wrap-up starts from, and what its steps come to. All of it reads the disk, in background work."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lamina.core.connect.api import connection
from lamina.core.drafting.answer import read_answer
from lamina.core.drafting.drafter import drafter_for
from lamina.core.errors import UserError
from lamina.core.layers.draft import Draft
from lamina.core.layers.exercise import Exercise, active_exercise, exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.review.api import Candidate, Verdict
from lamina.core.workspace.config import Drafter
from lamina.core.workspace.storage import Record
from lamina.core.wrapup.api import Prefill, WrapUp, adoptable_entry, session_candidates, with_answer
from lamina.tui.wrapup.journal_step import PASTED
from lamina.tui.wrapup.status_step import StatusState


class Opening(NamedTuple):
    """What a wrap-up starts from: the work's draft, the status, the exercise and any saved typing."""

    known: Prefill
    can_adopt: bool
    status: StatusState
    exercise: Exercise | None
    saved: Record
    drafter: Drafter | UserError
    """Or why there is none."""
    is_documented: bool
    is_connected: bool

    @classmethod
    def read(cls, memory: Memory, known: Prefill, saved: Record) -> "Opening":
        """Check the saved answers of models, and read the status and the exercise."""
        for text, author in saved.get("answers", []):
            with suppress(UserError):
                known = with_answer(memory, known, read_answer(text, author), author, given=author == PASTED)
        drafter: Drafter | UserError
        try:
            drafter = drafter_for(memory.workspace, (each.summary for each in known.work.sessions))
        except UserError as error:
            drafter = error
        if not known.work.exchanges and not known.commits:
            drafter = UserError(tr("There is no session or commit to send to a drafter."))
        return cls(
            known,
            adoptable_entry(memory) is not None,
            StatusState.start(memory, saved.get("status")),
            active_exercise(memory),
            saved,
            drafter,
            is_documented=bool(exercise_record(memory).summary),
            is_connected=connection(memory.workspace) is not None,
        )


class Answers(NamedTuple):
    """What the user decided in each step. A step that was skipped has an empty answer."""

    known: Prefill
    draft: Draft
    status: StatusState | None
    verdicts: Sequence[Verdict]
    offered: Sequence[Candidate]
    clears: bool

    def wrap_up(self, memory: Memory) -> WrapUp:
        """Turn the answers into the `WrapUp` to plan."""
        known, draft = self.known, self.draft
        # A lesson that was taken out of the journal after it was accepted is no longer a candidate.
        current = {each.id for each in session_candidates(memory, draft, known.lines)} if self.verdicts else set()
        return WrapUp(
            draft,
            adoptable_entry(memory) if known.adopted else None,
            self.status.folded(memory, draft).update if self.status else None,
            [verdict for verdict in self.verdicts if verdict.candidate.id in current],
            self.offered,
            self.clears,
            known,
        )
