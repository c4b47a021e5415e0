"""What a wrap-up starts from, and what its steps come to. All of it reads the disk, in background work."""

from collections.abc import Sequence
from typing import NamedTuple

from lamina.core.connect.api import connection
from lamina.core.layers.draft import Draft
from lamina.core.layers.exercise import Exercise, active_exercise, exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.review.api import Candidate, Verdict
from lamina.core.sessions.library import Library
from lamina.core.workspace.storage import Record
from lamina.core.wrapup.api import Prefill, WrapUp, adoptable_entry, prefill, session_candidates
from lamina.tui.wrapup.status_step import StatusState


class Opening(NamedTuple):
    """What a wrap-up starts from: the session's draft, the status, the exercise and any saved typing."""

    session: Prefill
    can_adopt: bool
    status: StatusState
    exercise: Exercise | None
    saved: Record
    is_documented: bool
    is_connected: bool

    @classmethod
    def read(cls, memory: Memory, library: Library, saved: Record) -> "Opening":
        """Read the session, the status and the exercise, given the saved draft."""
        return cls(
            prefill(memory, library, adopt=saved.get("adopt", True)),
            adoptable_entry(memory) is not None,
            StatusState.start(memory, saved.get("status")),
            active_exercise(memory),
            saved,
            is_documented=bool(exercise_record(memory).summary),
            is_connected=connection(memory.workspace) is not None,
        )


class Answers(NamedTuple):
    """What the user decided in each step. A step that was skipped has an empty answer."""

    session: Prefill
    draft: Draft
    status: StatusState | None
    verdicts: Sequence[Verdict]
    offered: Sequence[Candidate]
    clears: bool

    def wrap_up(self, memory: Memory) -> WrapUp:
        """Turn the answers into the `WrapUp` to plan."""
        session, draft = self.session, self.draft
        # A lesson that was taken out of the journal after it was accepted is no longer a candidate.
        current = {each.id for each in session_candidates(memory, draft, session.findings)} if self.verdicts else set()
        return WrapUp(
            draft,
            adoptable_entry(memory) if session.adopted else None,
            self.status.folded(memory, draft).update if self.status else None,
            [verdict for verdict in self.verdicts if verdict.candidate.id in current],
            self.offered,
            self.clears,
            session.findings,
            session.sessions,
        )
