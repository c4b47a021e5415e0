"""Loading what the home screen shows after its first frame, in the order in which it is wanted."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.home.content import LearningsContent, learnings_content
from lamina.tui.home.header import HomeHeader, Waiting, count_inbox, header_figures
from lamina.tui.home.next_step_line import NextStepLine
from lamina.tui.keys import HOME, ONLY_WHERE_USED

if TYPE_CHECKING:
    from lamina.core.review.candidates.model import Candidate
    from lamina.tui.home.live_session import Live

# A session beside the app adds observations all the time, and instincts do not change that fast.


class SlowParts:
    """Fills the header and the next step, and finds the review's candidates and the commands that go unused."""

    def __init__(self, home: Base[None], show_learnings: Callable[[LearningsContent], None]) -> None:
        self._home, self._show_learnings = home, show_learnings
        self.header, self.next_step = HomeHeader(), NextStepLine()
        self.candidates: list[Candidate] = []
        self.unused = ONLY_WHERE_USED
        """The actions to leave out of the key bar and help."""
        self._has_counted_the_inbox = False
        self._held_back: Memory | None = None

    def load(self, memory: Memory, *, after_the_branches: bool) -> None:
        """Count the inbox, and load the rest now or at `branches_are_shown`: threads share one core."""
        in_background(self._home, lambda: count_inbox(memory), self._show_inbox, replacing="inbox")
        self._held_back = memory if after_the_branches else None
        if not after_the_branches:
            self._load_figures(memory)

    def branches_are_shown(self) -> None:
        memory, self._held_back = self._held_back, None
        if memory:
            self._load_figures(memory)

    def load_suggestions(self, memory: Memory) -> None:
        """Find the next step, and the commands that this project has a use for."""
        self.next_step.load(memory)
        self._find_unused(memory)

    def load_live_session(self) -> None:
        services = self._home.services

        def read() -> "Live | None":
            from lamina.tui.home.live_session import live_session

            return live_session(services.library)

        def show(live: "Live | None") -> None:
            if live and "sessions" in self.unused and services.memory:
                self._find_unused(services.memory)
            self.header.show_live(live)

        in_background(self._home, read, show, replacing="live")

    def _load_figures(self, memory: Memory) -> None:
        def read_candidates() -> "tuple[list[Candidate], LearningsContent]":
            from lamina.core.review.find import INSTINCTS_SECONDS, find_candidates

            candidates = find_candidates(memory, max_age=INSTINCTS_SECONDS)
            return candidates, learnings_content(memory, candidates)

        def show_candidates(found: "tuple[list[Candidate], LearningsContent]") -> None:
            self.candidates, learnings = found
            self._show_learnings(learnings)

        in_background(self._home, read_candidates, show_candidates, replacing="candidates")
        in_background(self._home, lambda: header_figures(memory), self.header.show_figures, replacing="header")
        self.load_suggestions(memory)

    def _show_inbox(self, now: Waiting) -> None:
        """Show what waits, and announce what has arrived since the last count."""
        before, services = self.header.waiting, self._home.services
        is_news, self._has_counted_the_inbox = self._has_counted_the_inbox and self._home.is_current, True
        if is_news and now.proposals > before.proposals:
            services.tell(tr("A proposal has arrived. {key} reviews it.", key=HOME.key("review")))
        if is_news and now.newest_draft > before.newest_draft:
            services.push_screen(services.screens.named("arrived_draft"))
        # A draft that an undo brings back is no news.
        self.header.show_waiting(now._replace(newest_draft=max(now.newest_draft, before.newest_draft)))

    def _find_unused(self, memory: Memory) -> None:
        def read() -> frozenset[str]:
            from lamina.tui.home.in_use import unused_commands

            return unused_commands(memory)

        def leave_out(unused: frozenset[str]) -> None:
            self.unused = unused
            for screen in self._home.app.screen_stack:
                if isinstance(screen, Base):
                    screen.commands_changed()

        self._home.call_after_refresh(in_background, self._home, read, leave_out, replacing="use")
