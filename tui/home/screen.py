"""The home screen: four live panes, and the way to everything else."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.timer import Timer
from textual.widget import Widget

from lamina.core.changes.pending import is_pending
from lamina.core.errors import Notice
from lamina.core.layers.memory import Memory
from lamina.core.workspace.workspace import Workspace
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.home.content import Glance, LearningsContent, Overview, first_reading, learnings_content, overview
from lamina.tui.home.header import Figures, HomeHeader, Waiting, count_inbox, header_figures
from lamina.tui.home.panes import DocumentPane, ExercisePane, LearningsPane, Pane
from lamina.tui.services import Services
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Selection
from lamina.tui.widgets.lazy_view import LazyView
from lamina.tui.widgets.line import Line

if TYPE_CHECKING:
    from lamina.core.projects.first_look import FirstLook
    from lamina.core.review.candidates.model import Candidate
    from lamina.tui.home.live_session import Live
    from lamina.tui.home.next_step import NextStep

_WAIT_FOR_FIRST_READING = 0.25
_CLOCK_SECONDS = 30
_LOOK_AGAIN_SECONDS = 3
# A session beside the app adds observations all the time, and instincts do not change that fast.
_INSTINCTS_SECONDS = 3_600


class HomeScreen(Base[None]):
    GROUPS = (keys.HOME, keys.PANES, keys.SELECTION)
    BINDINGS = [("escape", "unzoom")]
    AUTO_FOCUS = "#status DocumentView"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._status, self._exercise = DocumentPane(1, "Status"), ExercisePane(2, "Exercise")
        self._skill, self._learnings = DocumentPane(3, "Skill"), LearningsPane(4, "Learnings")
        self.panes: tuple[Pane, ...] = (self._status, self._exercise, self._skill, self._learnings)
        self.pane: Pane = self._status.add_class("-current", update=False)
        self.shown: Overview | None = None
        self.skill_choice: str | None = None
        self._header, self._next_step = HomeHeader(), Line(id="next-step")
        self._offered: NextStep | None = None
        self._looking_again: Timer | None = None
        self._looked_into: set[tuple[Path, NextStep]] = set()
        self._candidates: list[Candidate] = []
        # Reading starts now, beside Textual's own start-up, so that the first frame is usually a full one.
        pool = ThreadPoolExecutor(1)
        self._first_reading = pool.submit(_recover_and_read, workspace)
        pool.shutdown(wait=False)

    @property
    def selection(self) -> Selection | None:
        return self.pane.selection

    @property
    def viewer(self) -> DocumentView | None:
        return None if self.pane is self._learnings else self.pane.view

    @property
    def notices(self) -> list[Notice]:
        return self._header.figures.notices if self._header.figures else []

    def compose(self) -> ComposeResult:
        yield self._header
        yield Widget(*self.panes, id="panes")
        yield from (self._next_step, self.key_bar)

    async def on_mount(self) -> None:
        """Show the first reading of the memory, or a placeholder if that is slow."""
        self.set_interval(_CLOCK_SECONDS, self._header.refresh)
        self.app.theme_changed_signal.subscribe(self, lambda _: self._draw_titles())
        reading = asyncio.shield(asyncio.wrap_future(self._first_reading))
        try:
            first = await asyncio.wait_for(reading, _WAIT_FOR_FIRST_READING)
        except Exception:  # it is slow, or has failed, which the background work reports
            self._show_glance(Glance(None))
            in_background(self, self._first_reading.result, self._show_first_reading)
        else:
            self._show_first_reading(first)

    def on_screen_resume(self) -> None:
        """Refresh the next step: connect and pack change it without touching a watched file."""
        self._find_next_step()

    def memory_changed(self, memory: Memory) -> None:
        if self.shown is None or self.shown.memory is not memory:
            self.refill()

    def sessions_changed(self) -> None:
        def read_live_session() -> "Live | None":
            from lamina.tui.home.live_session import live_session

            return live_session(self.services.library)

        def show_live_session(live: "Live | None") -> None:
            self._header.live = live
            self._header.refresh()

        in_background(self, read_live_session, show_live_session, replacing="live")

    def refill(self) -> None:
        """Rebuild the four panes' content in the background."""
        services, skill, candidates = self.services, self.skill_choice, self._candidates
        in_background(
            self, lambda: overview(services.current_memory(), skill, candidates), self._fill_panes, replacing="overview"
        )

    def action_open(self, name: str) -> None:
        """Open the screen of this name."""
        self._mark_suggestion_seen(name)
        self.app.push_screen(self.services.screens.named(name))

    def workspace_changed(self) -> None:
        self.skill_choice = self.shown = None

    def action_pane(self, index: int) -> None:
        """Make the pane at this index the current one."""
        if self.panes[index] is not self.pane:
            self.pane.remove_class("-current")
            self.pane = self.panes[index].add_class("-current")
            self._draw_titles()
        self.set_focus(self.pane.target, scroll_visible=False)

    def action_cycle(self, by: int) -> None:
        """Go to the next or previous pane."""
        self.action_pane((self.panes.index(self.pane) + by) % len(self.panes))

    def action_zoom(self) -> None:
        self.query_one("#panes").toggle_class("-zoomed")

    def action_unzoom(self) -> None:
        self.query_one("#panes").remove_class("-zoomed")

    def action_source(self) -> None:
        super().action_source() if self.viewer else self._open_in_reader(self.selection, as_source=True)

    def action_dialog(self, name: str) -> None:
        """Run the command of this name from `DIALOGS`."""
        if self.shown:
            from lamina.tui.home.dialogs import DIALOGS

            self._mark_suggestion_seen(name)
            DIALOGS[name](self, self.shown.memory)

    def action_export_agents(self) -> None:
        from lamina.core.exports.agents_md import plan_export_agents

        self.services.propose(plan_export_agents)

    def on_lazy_view_chosen(self, event: LazyView.Chosen) -> None:
        pointer = self._learnings.rows.value if event.view is self._learnings.rows else None
        if pointer and pointer.candidate:
            from lamina.tui.review.screen import ReviewScreen

            self.app.push_screen(ReviewScreen(pointer.candidate))
        else:
            self._open_in_reader(self.selection)

    def _open_in_reader(self, selection: Selection | None, *, as_source: bool = False) -> None:
        from lamina.tui.reader.screen import ReaderScreen

        if selection and selection.path:
            self.app.push_screen(
                ReaderScreen(self.services.workspace.name_of(selection.path), selection.line, as_source=as_source)
            )

    def _show_first_reading(self, first: tuple[Overview | Glance, str | None]) -> None:
        reading, recovered = first
        if isinstance(reading, Glance):
            self._show_glance(reading)
            services = self.services
            self.call_after_refresh(
                in_background, self, lambda: overview(services.current_memory(), None), self._finish_start_up
            )
        else:
            self._finish_start_up(reading)
        if recovered:
            self.services.tell(recovered, "warning")

    def _show_glance(self, glance: Glance) -> None:
        for pane in self.panes:
            pane.hint.show(paint.muted("Reading the memory…"))
        if glance.status:
            self._status.fill(glance.status)

    def _finish_start_up(self, shown: Overview) -> None:
        """Show the first full reading, start the background work, and ask any set-up question."""
        if shown.memory.root != self.services.workspace.root:  # the user has switched meanwhile
            return
        if self.shown is None:  # otherwise a later reading has overtaken this one
            self._fill_panes(shown)
        self.services.set_memory(shown.memory)
        self.call_after_refresh(self.services.sessions_changed)
        self.call_after_refresh(in_background, self, lambda: _run_queued_hook_work(shown.memory.workspace))
        if shown.memory.workspace.place.needs_a_pick:
            self.call_after_refresh(self.action_dialog, "pick_worktree")
        elif shown.memory.is_empty:
            self.call_after_refresh(self.action_dialog, "set_up")
        else:
            self.call_after_refresh(in_background, self, lambda: _first_look(shown.memory), self._say_what_was_found)

    def _say_what_was_found(self, look: "FirstLook | None") -> None:
        """On a project's first opening, show the screen if the status is in doubt, and otherwise one line."""
        if look and look.is_in_doubt and self.is_current:
            self.action_open("found")
        elif look:
            self.services.toast(f"Found {look.summary}. {keys.HOME.key('found')} shows why.", "information")

    def _fill_panes(self, shown: Overview) -> None:
        before, self.shown = self.shown, shown
        if before and shown.exercise.files and not before.exercise.files:
            self.call_after_refresh(self.action_pane, self.panes.index(self._exercise))
        self._status.fill(shown.status)
        self._exercise.fill(shown.exercise)
        self._skill.fill(shown.skill)
        self._learnings.fill(shown.learnings)
        self.call_after_refresh(self._load_slow_parts, shown.memory)

    def _load_slow_parts(self, memory: Memory) -> None:
        def show_candidates(found: "tuple[list[Candidate], LearningsContent]") -> None:
            self._candidates = found[0]
            self._learnings.fill(found[1])

        def show_inbox_counts(now: Waiting) -> None:
            before, is_news = header.waiting, header.has_counted_the_inbox and self.is_current
            header.has_counted_the_inbox = True
            if is_news and now.proposals > before.proposals:
                self.services.tell(f"A proposal has arrived. {keys.HOME.key('review')} reviews it.")
            if is_news and now.newest_draft > before.newest_draft:
                self.action_open("arrived_draft")
            # A draft that an undo brings back is no news.
            header.waiting = now._replace(newest_draft=max(now.newest_draft, before.newest_draft))
            header.refresh()

        def show_figures(figures: Figures) -> None:
            header.figures = figures
            header.refresh()

        header = self._header
        in_background(self, lambda: count_inbox(memory), show_inbox_counts, replacing="inbox")
        in_background(self, lambda: _candidates_and_learnings(memory), show_candidates, replacing="candidates")
        in_background(self, lambda: header_figures(memory), show_figures, replacing="header")
        self._find_next_step()

    def _find_next_step(self) -> None:
        """Show the most pressing next step that the user has not opened yet."""

        def show_first_unseen_step(steps: "list[NextStep]") -> None:
            self._offered = next((step for step in steps if (memory.root, step) not in self._looked_into), None)
            step = self._offered
            self._next_step.show(
                step and paint.text(("Next: ", "accent"), (keys.HOME.key(step.action), "key"), f" {step.effect}")
            )
            if self._looking_again:
                self._looking_again.stop()
            if step and step.is_taken_outside:
                self._looking_again = self.set_timer(_LOOK_AGAIN_SECONDS, self._find_next_step)

        if self.shown:
            services, memory = self.services, self.shown.memory
            in_background(
                self, lambda: _read_next_steps(services, memory), show_first_unseen_step, replacing="next step"
            )

    def _mark_suggestion_seen(self, action: str) -> None:
        # The first steps of all stay until they are taken.
        if self._offered and self._offered.action == action and action not in ("set_up", "load", "wrap_up"):
            self._looked_into.add((self.services.workspace.root, self._offered))

    def _draw_titles(self) -> None:
        for pane in self.panes:
            pane.draw_title()


def _recover_and_read(workspace: Workspace) -> tuple[Overview | Glance, str | None]:
    """Recover from any interrupted change, then read the memory for the first frame."""
    recovered = None
    if is_pending(workspace):
        from lamina.core.changes.apply import recover

        recovered = recover(workspace)
    return first_reading(workspace), recovered


def _candidates_and_learnings(memory: Memory) -> "tuple[list[Candidate], LearningsContent]":
    from lamina.core.review.find import find_candidates

    candidates = find_candidates(memory, max_age=_INSTINCTS_SECONDS)
    return candidates, learnings_content(memory, candidates)


def _run_queued_hook_work(workspace: Workspace) -> None:
    from lamina.core.connect.queued_work import catch_up

    catch_up(workspace)


def _read_next_steps(services: Services, memory: Memory) -> "list[NextStep]":
    from lamina.tui.home.live_session import live_session
    from lamina.tui.home.next_step import next_steps

    return next_steps(memory, services.library, is_in_session=live_session(services.library) is not None)


def _first_look(memory: Memory) -> "FirstLook | None":
    from lamina.core.projects.first_look import first_look

    return first_look(memory)
