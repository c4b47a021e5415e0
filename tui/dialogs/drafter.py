"""Showing what the user's drafter would be sent, and running it if they agree."""

import shlex
import threading
from collections.abc import Callable
from typing import TypeVar

from textual.app import ComposeResult

from lamina.core.drafting.drafter import FAILURES_IN_A_ROW, run_drafter, who_pays
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.text.markdown import Markdown
from lamina.core.text.tokens import estimate
from lamina.core.workspace.config import Drafter
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.keys.wrapup import DRAFTER
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Reading
from lamina.tui.widgets.line import Line

T = TypeVar("T")


class DrafterScreen(Base[list[T | None]]):
    """Ends with an answer for each request, or None where the drafter gave none."""

    GROUPS = (DRAFTER,)

    def __init__(self, drafter: Drafter, write: Callable[[Memory], list[str]], read: Callable[[str, str], T]) -> None:
        """Set up the screen, which has `write` make the requests and `read` parse each answer."""
        super().__init__()
        self._drafter, self._write, self._read = drafter, write, read
        self._message, self._view = Line(), DocumentView(classes="box", has_cursor=False)
        self._view.border_title = paint.title(tr("What will be sent"))
        self._view.shows_source = True
        self._requests: list[str] = []
        self._answers: list[T | None] = []
        self._is_sent = False
        self._cancelled = threading.Event()

    def compose(self) -> ComposeResult:
        yield from (self.heading(tr("Drafter")), self._message, self._view, self.key_bar)

    def offers(self, action: str) -> bool:
        return action == "back" or not self._is_sent

    def on_mount(self) -> None:
        services = self.services

        def write_requests() -> tuple[list[str], Reading, int]:
            requests = self._write(services.current_memory())
            return requests, Reading(Markdown("\n".join(requests))), sum(map(estimate, requests))

        def show_requests(written: tuple[list[str], Reading, int]) -> None:
            self._requests, reading, tokens = written
            self._view.show(reading)
            count = len(self._requests)
            size = tr_count(
                "{count:,} request of about {tokens:,} tokens will go to {command}.",
                "{count:,} requests of about {tokens:,} tokens in all will go to {command}.",
                count,
                tokens=tokens,
                command="{command}",
            )
            sent = paint.filled(size, command=(shlex.join(self._drafter.command), "code"))
            self._message.show(paint.text(sent, f" {who_pays(self._drafter)}"))

        in_background(self, write_requests, show_requests)

    def on_unmount(self) -> None:
        self._cancelled.set()

    def on_lazy_view_chosen(self) -> None:
        self.action_send()

    def action_send(self) -> None:
        if self._requests and not self._is_sent:
            self._is_sent = True
            self.key_bar.refresh()
            self._send_the_next()

    def action_back(self) -> None:
        self._cancelled.set()
        self._finish()

    def _send_the_next(self) -> None:
        done, total = len(self._answers), len(self._requests)
        if done == total or self._answers[-FAILURES_IN_A_ROW:] == [None] * FAILURES_IN_A_ROW:
            self._finish()
            return
        which = tr("Request {done} of {total}. ", done=done + 1, total=total) * (total > 1)
        waiting = (
            tr("{which}Waiting for up to {seconds} seconds. ", which=which, seconds=self._drafter.seconds),
            "warning",
        )
        self._message.show(paint.text(waiting, paint.filled(tr("{key} cancels."), key=(DRAFTER.key("back"), "key"))))
        request = self._requests[done]
        in_background(
            self,
            lambda: run_drafter(self._drafter, request, self._read, self._cancelled.is_set),
            self._take,
            self._take,
        )

    def _take(self, outcome: T | UserError) -> None:
        if self._cancelled.is_set():
            return
        if isinstance(outcome, UserError):
            self.services.tell(tr("{outcome} Nothing has changed.", outcome=outcome), "warning")
        self._answers.append(None if isinstance(outcome, UserError) else outcome)
        self._send_the_next()

    def _finish(self) -> None:
        """Leave with the answers so far, since those have been paid for."""
        self.leave([*self._answers, *[None] * (len(self._requests) - len(self._answers))] if self._answers else None)
