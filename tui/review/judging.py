"""Having a model judge the memory, from the review or the doctor: through the drafter, or the clipboard."""

from textual import events

from lamina.core.drafting.drafter import usual_drafter
from lamina.core.messages import tr
from lamina.core.review.api import (
    Requests,
    ReviewAnswer,
    keep_answers,
    read_review_answer,
    requests_for_the_drafter,
    review_requests,
)
from lamina.core.workspace.config import Drafter
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.drafter import DrafterScreen


class JudgingScreen(Base[None]):
    """A screen that shows a model's verdicts. `memory_changed` is called when new ones have been kept."""

    def action_drafter(self) -> None:
        """Show what the user's drafter or agent would be sent, and send it if they agree."""
        services = self.services

        def write_requests() -> tuple[Drafter, Requests]:
            drafter = usual_drafter(services.workspace)
            with services.progress(tr("Making a shortlist")):
                return drafter, requests_for_the_drafter(services.current_memory())

        def offer_to_send(found: tuple[Drafter, Requests]) -> None:
            drafter, requests = found
            screen = DrafterScreen(drafter, lambda _: requests.texts, read_review_answer)
            services.push_screen(
                screen, lambda answers: self._keep(list(filter(None, answers or ())), requests.what_is_left)
            )

        in_background(self, write_requests, offer_to_send, replacing="requests")

    def action_copy_prompt(self) -> None:
        services = self.services

        def copy(requests: Requests) -> None:
            advice = tr(
                "Paste it into a chat, then paste Claude's answer on this screen. {what_is_left}",
                what_is_left=requests.what_is_left,
            )
            services.copy(requests.texts[0], lambda copied: services.tell(f"{copied.message}\n{advice}".strip()))

        in_background(self, lambda: review_requests(services.current_memory()), copy, replacing="requests")

    def on_paste(self, event: events.Paste) -> None:
        in_background(self, lambda: [read_review_answer(event.text, tr("What you pasted"))], self._keep)

    def _keep(self, answers: list[ReviewAnswer], afterword: str = "") -> None:
        services = self.services

        def tell_and_show(outcome: object) -> None:
            services.tell(f"{outcome} {afterword}".strip())
            services.reload(even_if_unchanged=True)

        if answers:
            in_background(self, lambda: keep_answers(services.fresh_memory(), answers), tell_and_show)
