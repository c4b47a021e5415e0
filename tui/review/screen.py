"""The whole backlog of candidates."""

from textual.app import ComposeResult

from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr
from lamina.core.review.api import Candidate, find_candidates, plan_review
from lamina.core.workspace.storage import Record
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.keys.review import CANDIDATES, JUDGING, REVIEW
from lamina.tui.review.candidate_list import CandidateList
from lamina.tui.review.judging import JudgingScreen
from lamina.tui.widgets.rows import invitation

_NOTHING = to_translate(
    "Nothing is waiting. {} stores a lesson. It comes up here once you correct it, its subject "
    "recurs, or three journal entries repeat it. So do Claude's proposals."
)


class ReviewScreen(JudgingScreen):
    GROUPS = (REVIEW, JUDGING, keys.LEAVING)

    def __init__(self, start_at: str | None = None, *, only: Candidate | None = None) -> None:
        """Set up the review of every candidate, or of `only` one that the user has just put together."""
        super().__init__()
        self._only = only
        self._list, self._start_at = CandidateList(), start_at
        self._autosave = self.services.autosave("evolve" if only else "review")

    def compose(self) -> ComposeResult:
        about = tr("{key} has Claude find more worth keeping", key=JUDGING.key("drafter"))
        yield from (self.heading(tr("Review"), about), self._list, self.key_bar)

    def offers(self, action: str) -> bool:
        return bool(self._list.candidates) or action in ("back", "drafter", "copy_prompt")

    def on_mount(self) -> None:
        def restore_decisions(saved: Record | None) -> None:
            self._list.restore((saved or {}).get("decisions", {}))
            self._load_candidates()

        self._list.rows.show_waiting(tr("Looking through the lessons…"))
        in_background(self, self._autosave.read, restore_decisions)

    def memory_changed(self, memory: Memory) -> None:
        self._load_candidates()

    def on_candidate_list_changed(self) -> None:
        self._autosave.keep({"decisions": self._list.saved})

    def action_go_on(self) -> None:
        """Preview the change that the decisions make."""
        if verdicts := self._list.verdicts:
            self.services.propose(lambda memory: plan_review(memory, verdicts), self._discard_draft_and_leave)
        else:
            accept, reject = CANDIDATES.key("accept"), CANDIDATES.key("reject")
            self.services.tell(
                tr(
                    "Nothing is decided yet. {accept} accepts the selected one, and {reject} rejects it.",
                    accept=accept,
                    reject=reject,
                )
            )

    def _discard_draft_and_leave(self) -> None:
        self._autosave.keep(None)
        self.leave()

    def _load_candidates(self) -> None:
        def show_candidates(candidates: list[Candidate]) -> None:
            self._list.show(candidates, None if candidates else invitation(tr(_NOTHING), "remember"), self._start_at)
            self._start_at = None
            self.key_bar.refresh()

        services, only = self.services, self._only
        in_background(
            self,
            lambda: [only] if only else find_candidates(services.current_memory()),
            show_candidates,
            replacing="candidates",
        )
