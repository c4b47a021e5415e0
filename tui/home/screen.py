"""The home screen: four live panes, and the way to everything else."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.timer import Timer

from lamina.core.changes.pending import is_pending
from lamina.core.errors import Notice
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import status_in_use
from lamina.core.text.display import one_line
from lamina.core.text.words import shorten
from lamina.core.workspace.workspace import Workspace
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.home.arranging import Panes
from lamina.tui.home.content import (
    DocumentPaneContent,
    Glance,
    LearningsContent,
    Overview,
    first_reading,
    learnings_content,
    overview,
    status_content,
)
from lamina.tui.home.header import Figures, HomeHeader, Waiting, count_inbox, header_figures
from lamina.tui.home.panes import DocumentPane, ExercisePane, LearningsPane, Pane
from lamina.tui.home.status_pane import StatusPane
from lamina.tui.home.status_reading import StatusReading
from lamina.tui.home.work_pane import WorkPane
from lamina.tui.keys import Command, Group
from lamina.tui.keys.home import STEPS
from lamina.tui.services import Services
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Selection
from lamina.tui.widgets.lazy_view import LazyView
from lamina.tui.widgets.line import Line

if TYPE_CHECKING:
    from lamina.core.projects.first_look import FirstLook
    from lamina.core.review.candidates.model import Candidate
    from lamina.core.work.rows import BranchRow
    from lamina.tui.home.live_session import Live
    from lamina.tui.home.next_step import NextStep

_WAIT_FOR_FIRST_READING = 0.25
_CLOCK_SECONDS = 30
_LOOK_AGAIN_SECONDS = 3
_BRANCH_IN_THE_BAR = 24
# A session beside the app adds observations all the time, and instincts do not change that fast.
_INSTINCTS_SECONDS = 3_600


class HomeScreen(Base[None]):
    GROUPS = (keys.HOME, keys.PANES, keys.SELECTION)
    BINDINGS = [("escape", "unzoom")]
    AUTO_FOCUS = "#status DocumentView"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._status, self._exercise = StatusPane(1, "Status"), ExercisePane(2, "Exercise")
        self._work = WorkPane(2, "Work")
        # The other one is mounted when it is first needed, which spares the first frame.
        second = self._exercise if workspace.config.preset == "tutor" else self._work
        self._skill, self._learnings = DocumentPane(3, "Skill"), LearningsPane(4, "Learnings")
        self.panes: tuple[Pane, ...] = (self._status, second, self._skill, self._learnings)
        self.pane: Pane = self._status.add_class("-current", "-open", update=False)
        self._box = Panes(*self.panes, id="panes")
        self.shown: Overview | None = None
        self.skill_choice: str | None = None
        self._header, self._next_step = HomeHeader(), Line(id="next-step")
        self._offered: NextStep | None = None
        self._looking_again: Timer | None = None
        self._looked_into: set[tuple[Path, NextStep]] = set()
        self._candidates: list[Candidate] = []
        self._figures_wait = False
        self._unused = keys.ONLY_WHERE_USED
        # Reading starts now, beside Textual's own start-up, so that the first frame is usually a full one.
        pool = ThreadPoolExecutor(1)
        self._first_reading = pool.submit(_recover_and_read, workspace)
        pool.shutdown(wait=False)

    @property
    def selection(self) -> Selection | None:
        return self.pane.selection

    @property
    def viewer(self) -> DocumentView | None:
        return None if self.pane in (self._learnings, self._work) else self.pane.view

    @property
    def notices(self) -> list[Notice]:
        return self._header.figures.notices if self._header.figures else []

    @property
    def _branch(self) -> "BranchRow | None":
        """Return the row of the Work pane that the keys act on."""
        return self._work.rows.value if self.pane is self._work and self.is_active else None

    def groups(self) -> Iterator[Group]:
        """Yield the Status pane's keys last: its border names them, and it has the focus at every start."""
        yield from sorted(super().groups(), key=lambda group: group is STEPS)

    def bar_commands(self) -> list[Command]:
        """Name the branch that a wrap-up would be of, or else the way to the branches."""
        commands, wrap_up = super().bar_commands(), keys.HOME.command("wrap_up")
        if branch := self._branch:
            name = shorten(one_line(branch.branch), _BRANCH_IN_THE_BAR) if branch.state != "wrapped" else ""
            titles = {wrap_up.action: f"{wrap_up.title} {name}".strip()}
            return [keys.on_enter("Resume"), *keys.retitled(commands, titles)]
        if self._work.branches and self.pane is not self._work:
            commands.insert(1, keys.PANES.command("pane(1)")._replace(title="Work"))
        return commands

    def is_in_use(self, command: keys.Command) -> bool:
        unused = self._unused if self.notices else {*self._unused, "warnings"}
        needs_no_telling = command.action.startswith(("pane(", "cycle(-"))  # each pane shows its number
        return not needs_no_telling and all(command is not keys.HOME.command(action) for action in unused)

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._box
        yield from (self._next_step, self.key_bar)

    async def on_mount(self) -> None:
        """Show the first reading of the memory, or a placeholder if that is slow."""
        self.set_interval(_CLOCK_SECONDS, self._keep_time)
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
        self._find_unused_commands()
        self._read_branches_soon()

    def on_work_pane_filled(self) -> None:
        self._arrange_panes()
        if self._figures_wait and self.shown:
            self._figures_wait = False
            self._load_figures(self.shown.memory)

    def _read_branches_soon(self) -> None:
        if self.is_current and self._work.branches is not None:
            self._work.read_soon()

    def _keep_time(self) -> None:
        """Keep the ages true, and notice when a session has fallen silent."""
        self._header.refresh()
        if branches := self._work.branches:
            self._work.draw()
            if any(each.may_be_running for each in branches):
                self._read_branches_soon()

    def memory_changed(self, memory: Memory) -> None:
        if self.shown is None or self.shown.memory is not memory:
            self.refill()

    def sessions_changed(self) -> None:
        def read_live_session() -> "Live | None":
            from lamina.tui.home.live_session import live_session

            return live_session(self.services.library)

        def show_live_session(live: "Live | None") -> None:
            if live and "sessions" in self._unused:
                self._find_unused_commands()
            self._header.live = live
            self._header.refresh()

        in_background(self, read_live_session, show_live_session, replacing="live")
        self._read_branches_soon()

    def refill(self) -> None:
        """Rebuild the four panes' content in the background."""
        services, skill, candidates = self.services, self.skill_choice, self._candidates
        in_background(
            self, lambda: overview(services.current_memory(), skill, candidates), self._fill_panes, replacing="overview"
        )

    def action_open(self, name: str) -> None:
        """Open the screen of this name. In the Work pane, a wrap-up or a context is that of the selected branch."""
        self._mark_suggestion_seen(name)
        branch = self._branch
        if branch and name == "wrap_up":
            from lamina.tui.wrapup.screen import WrapUpScreen

            self.app.push_screen(WrapUpScreen(branch.branch))
        elif branch and name == "context" and branch.worktree != self.services.workspace.checkout:
            from lamina.tui.home.work_actions import copy_context

            copy_context(self.services, branch)
        else:
            self.app.push_screen(self.services.screens.named(name))

    def workspace_changed(self) -> None:
        self.skill_choice = self.shown = None
        self._work.forget()

    def action_pane(self, index: int) -> None:
        """Make the pane at this index the current one."""
        if self.panes[index] is not self.pane:
            self.pane.remove_class("-current")
            self.pane = self.panes[index].add_class("-current")
            self._draw_titles()
        self._arrange_panes()

    def _arrange_panes(self) -> None:
        """Open the current pane, or another if that one is empty, and give each its room and the focus its place."""
        filled = (each for each in (self.pane, *self.panes) if not each.is_empty)
        opened = next(filled, None)
        for pane in self.panes:
            if pane.has_class("-open") != (pane is opened):
                pane.set_class(pane is opened, "-open")
                pane.draw_title()
        self._status.refresh(layout=True)  # Textual keeps a box's arrangement until one of its children asks
        if (target := self.pane if self.pane.is_empty else self.pane.target).is_attached:
            self.set_focus(target, scroll_visible=False)
        self.key_bar.refresh()

    def action_cycle(self, by: int) -> None:
        """Go to the next or previous pane."""
        self.action_pane((self.panes.index(self.pane) + by) % len(self.panes))

    def action_zoom(self) -> None:
        self._box.set_class(not self._box.has_class("-zoomed") and not self.pane.is_empty, "-zoomed")

    def action_unzoom(self) -> None:
        self._box.remove_class("-zoomed")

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
        second = self._exercise if shown.exercise else self._work
        if second is not self.panes[1]:
            self._swap_second_pane(second)
        self._status.fill(shown.status)
        self._skill.fill(shown.skill)
        self._learnings.fill(shown.learnings)
        if shown.exercise:
            self._exercise.fill(shown.exercise)
        else:
            self._work.errands = shown.errands
            self._work.draw()
        if before and _has_an_exercise(shown) and not _has_an_exercise(before):
            self.action_pane(1)
        elif before is None and self.pane.is_empty:
            self.action_pane(next((at for at, pane in enumerate(self.panes) if not pane.is_empty), 0))
        else:
            self._arrange_panes()
        self.call_after_refresh(self._load_slow_parts, shown.memory)

    def _swap_second_pane(self, second: Pane) -> None:
        gone = self.panes[1]
        if not second.is_attached:
            self._box.mount(second, after=self._status)
            self.call_after_refresh(self._arrange_panes)
        gone.display, second.display = False, True
        self.panes = (self._status, second, self._skill, self._learnings)
        self._work.forget()
        if self.pane is gone:
            gone.remove_class("-current")
            self.pane = second.add_class("-current")

    def _load_slow_parts(self, memory: Memory) -> None:
        def show_steps(status: DocumentPaneContent) -> None:
            if self.shown and self.shown.memory is memory:
                self._status.fill(status)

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

        header = self._header
        if status_in_use(memory) and not isinstance(self._status.view.reading, StatusReading):
            in_background(self, lambda: status_content(memory), show_steps, replacing="steps")
        in_background(self, lambda: count_inbox(memory), show_inbox_counts, replacing="inbox")
        shows_work = self._work in self.panes
        if shows_work:
            self._work.read()
        # Threads share one core, and the branches are wanted first.
        self._figures_wait = shows_work and self._work.branches is None
        if not self._figures_wait:
            self._load_figures(memory)

    def _load_figures(self, memory: Memory) -> None:
        def show_candidates(found: "tuple[list[Candidate], LearningsContent]") -> None:
            self._candidates = found[0]
            self._learnings.fill(found[1])
            self._arrange_panes()

        def show_figures(figures: Figures) -> None:
            self._header.figures = figures
            self._header.refresh()

        in_background(self, lambda: _candidates_and_learnings(memory), show_candidates, replacing="candidates")
        in_background(self, lambda: header_figures(memory), show_figures, replacing="header")
        self._find_next_step()
        self._find_unused_commands()

    def _find_unused_commands(self) -> None:
        def read_unused(memory: Memory) -> frozenset[str]:
            from lamina.tui.home.in_use import unused_commands

            return unused_commands(memory)

        def leave_out(unused: frozenset[str]) -> None:
            self._unused = unused
            for screen in self.app.screen_stack:
                if isinstance(screen, Base):
                    screen.commands_changed()

        if shown := self.shown:
            self.call_after_refresh(in_background, self, lambda: read_unused(shown.memory), leave_out, replacing="use")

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


def _has_an_exercise(shown: Overview) -> bool:
    return bool(shown.exercise and shown.exercise.files)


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
