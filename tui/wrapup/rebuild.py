"""Rebuilding the journal with a model writing each day that has a session."""

from lamina.core.changes.changeset import ChangeSet
from lamina.core.drafting.answer import Answer
from lamina.core.drafting.drafter import DRAFTED, drafter_for, read_draft_answer
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.workspace.config import Drafter
from lamina.core.wrapup.api import PastDay, missing_days, plan_rebuild, request_for, with_answer
from lamina.tui.background import in_background
from lamina.tui.dialogs.drafter import DrafterScreen
from lamina.tui.services import Services


def rebuild_with_a_model(services: Services) -> None:
    """Show how many requests there are, send them if the user agrees, and preview the entries."""

    def read_the_past() -> tuple[list[PastDay], Drafter]:
        with services.progress(tr("Reading the past")):
            days = missing_days(services.fresh_memory(), services.library)
        return days, drafter_for(services.workspace, (each.summary for day in days for each in day.known.work.sessions))

    def offer_to_send(found: tuple[list[PastDay], Drafter]) -> None:
        days, drafter = found
        asked = [at for at, day in enumerate(days) if day.known.work.exchanges]

        def preview(answers: list[Answer | None] | None) -> None:
            if answers:
                services.propose(lambda memory: _plan(memory, days, dict(zip(asked, answers, strict=True))))

        def write_requests(memory: Memory) -> list[str]:
            return [request_for(memory, days[at].known) for at in asked]

        if asked:
            services.push_screen(DrafterScreen(drafter, write_requests, read_draft_answer), preview)
        else:
            services.tell(tr("Every day that has a session has its entry, so there is nothing to send."))

    in_background(services.screen, read_the_past, offer_to_send)


def _plan(memory: Memory, days: list[PastDay], answers: dict[int, Answer | None]) -> ChangeSet:
    answered = [
        day._replace(known=with_answer(memory, day.known, answer, DRAFTED)) if (answer := answers.get(at)) else day
        for at, day in enumerate(days)
    ]
    return plan_rebuild(memory, journal=True, days=answered)
