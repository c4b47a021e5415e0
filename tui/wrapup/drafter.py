"""Showing what the user's drafter would be sent, and running it if they agree."""

import threading

from textual.app import ComposeResult

from lamina.core.drafting.drafter import drafter_input, run_drafter
from lamina.core.errors import UserError
from lamina.core.layers.draft import Draft
from lamina.core.text.markdown import Markdown
from lamina.core.text.tokens import estimate
from lamina.core.workspace.config import Drafter
from lamina.core.wrapup.api import Prefill
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.keys.wrapup import DRAFTER
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Reading
from lamina.tui.widgets.line import Line


class DrafterScreen(Base[Draft]):
    GROUPS = (DRAFTER,)

    def __init__(self, drafter: Drafter, known: Prefill) -> None:
        super().__init__()
        self._drafter, self._known = drafter, known
        self._message, self._view = Line(), DocumentView(classes="box", has_cursor=False)
        self._view.border_title = paint.title("What will be sent")
        self._view.shows_source = True
        self._is_sent = False
        self._cancelled = threading.Event()

    def compose(self) -> ComposeResult:
        yield from (self.heading("Drafter"), self._message, self._view, self.key_bar)

    def offers(self, action: str) -> bool:
        return action == "back" or not self._is_sent

    def on_mount(self) -> None:
        services, known = self.services, self._known

        def read_text_to_send() -> Reading:
            return Reading(Markdown(drafter_input(known.commits, known.exchanges, services.current_memory().language)))

        def show_text_to_send(reading: Reading) -> None:
            self._view.show(reading)
            size = f"About {estimate(reading.page.text):,} tokens will go to "
            self._message.show(paint.text(size, (" ".join(self._drafter.command), "code")))

        in_background(self, read_text_to_send, show_text_to_send)

    def on_unmount(self) -> None:
        self._cancelled.set()

    def on_lazy_view_chosen(self) -> None:
        self.action_send()

    def action_send(self) -> None:
        if self._is_sent or self._view.reading is None:
            return
        text, self._is_sent = self._view.reading.page.text, True
        waiting = (f"Waiting for up to {self._drafter.seconds} seconds. ", "warning")
        self._message.show(paint.text(waiting, (DRAFTER.key("back"), "key"), " cancels."))
        self.key_bar.refresh()
        in_background(
            self, lambda: run_drafter(self._drafter, text, self._cancelled.is_set), self.leave, self._warn_and_leave
        )

    def action_back(self) -> None:
        self._cancelled.set()
        self.leave()

    def _warn_and_leave(self, error: UserError) -> None:
        if not self._cancelled.is_set():
            self.services.tell(f"{error} The plain draft stays.", "warning")
            self.leave()
