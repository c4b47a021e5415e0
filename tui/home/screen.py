"""The home screen: four live panes, and the way to everything else."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from lamina.core.errors import Notice
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import status_in_use
from lamina.core.messages import current_language, to_translate, tr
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
    overview,
    status_content,
)
from lamina.tui.home.panes import DocumentPane, ExercisePane, LearningsPane, Pane
from lamina.tui.home.slow_parts import SlowParts
from lamina.tui.home.start_up import StartUp
from lamina.tui.home.status_pane import StatusPane
from lamina.tui.home.status_reading import StatusReading
from lamina.tui.home.work_pane import WorkPane
from lamina.tui.keys import Command, Group
from lamina.tui.keys.home import STEPS
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Selection
from lamina.tui.widgets.lazy_view import LazyView

if TYPE_CHECKING:
    from lamina.core.work.rows import BranchRow

_CLOCK_SECONDS = 30
_BRANCH_IN_THE_BAR = 24


class HomeScreen(Base[None]):
    GROUPS = (keys.HOME, keys.PANES, keys.SELECTION)
    BINDINGS = [("escape", "unzoom")]
    AUTO_FOCUS = "#status DocumentView"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._status, self._exercise = StatusPane(1, to_translate("Status")), ExercisePane(2, to_translate("Exercise"))
        self._work = WorkPane(2, to_translate("Work"))
        # The other one is mounted when it is first needed, which spares the first frame.
        second = self._exercise if workspace.config.preset == "tutor" else self._work
        self._skill, self._learnings = (
            DocumentPane(3, to_translate("Skill")),
            LearningsPane(4, to_translate("Learnings")),
        )
        self.panes: tuple[Pane, ...] = (self._status, second, self._skill, self._learnings)
        self.pane: Pane = self._status.add_class("-current", "-open", update=False)
        self._box = Panes(*self.panes, id="panes")
        self.shown: Overview | None = None
        self._language = current_language()
        self.skill_choice: str | None = None
        self._slow = SlowParts(self, self._show_learnings)
        self._start_up = StartUp(self, workspace, self._show_first)

    @property
    def selection(self) -> Selection | None:
        return self.pane.selection

    @property
    def viewer(self) -> DocumentView | None:
        return None if self.pane in (self._learnings, self._work) else self.pane.view

    @property
    def notices(self) -> list[Notice]:
        figures = self._slow.header.figures
        return figures.notices if figures else []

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
            titles = {wrap_up.action: f"{tr(wrap_up.title)} {name}".strip()}
            return [keys.on_enter("Resume"), *keys.retitled(commands, titles)]
        if self._work.branches and self.pane is not self._work:
            commands.insert(1, keys.PANES.command("pane(1)")._replace(title=to_translate("Work")))
        return commands

    def is_in_use(self, command: keys.Command) -> bool:
        unused = self._slow.unused if self.notices else {*self._slow.unused, "warnings"}
        needs_no_telling = command.action.startswith(("pane(", "cycle(-"))  # each pane shows its number
        named = (action for action in unused if action in command.action)  # looking each one up is slow
        return not needs_no_telling and all(command is not keys.HOME.command(action) for action in named)

    def compose(self) -> ComposeResult:
        yield from (self._slow.header, self._box, self._slow.next_step, self.key_bar)

    async def on_mount(self) -> None:
        self.set_interval(_CLOCK_SECONDS, self._keep_time)
        self.app.theme_changed_signal.subscribe(self, lambda _: self._draw_titles())
        await self._start_up.show_first_frame()

    def on_screen_resume(self) -> None:
        """Refresh the next step: connect and pack change it without touching a watched file."""
        if self.shown:
            self._slow.load_suggestions(self.shown.memory)
        self._read_branches_soon()

    def on_work_pane_filled(self) -> None:
        self._arrange_panes()
        if self.shown:
            self._slow.branches_are_shown()

    def _read_branches_soon(self) -> None:
        if self.is_current and self._work.branches is not None:
            self._work.read_soon()

    def _keep_time(self) -> None:
        """Keep the ages true, and notice when a session has fallen silent."""
        self._slow.header.refresh()
        if branches := self._work.branches:
            self._work.draw()
            if any(each.may_be_running for each in branches):
                self._read_branches_soon()

    def memory_changed(self, memory: Memory) -> None:
        if self._language != current_language():
            self._language = current_language()
            self._draw_titles()
            self._slow.header.refresh()
            self._work.reword()
        if self.shown is None or self.shown.memory is not memory:
            self.refill()

    def sessions_changed(self) -> None:
        self._slow.load_live_session()
        self._read_branches_soon()

    def refill(self) -> None:
        """Rebuild the four panes' content in the background."""
        services, skill, candidates = self.services, self.skill_choice, self._slow.candidates
        in_background(
            self, lambda: overview(services.current_memory(), skill, candidates), self._fill_panes, replacing="overview"
        )

    def action_open(self, name: str) -> None:
        """Open the screen of this name. In the Work pane, a wrap-up or a context is that of the selected branch."""
        self._slow.next_step.mark_seen(name)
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

            self._slow.next_step.mark_seen(name)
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

    def _show_first(self, reading: Overview | Glance) -> None:
        if isinstance(reading, Glance):
            for pane in self.panes:
                pane.hint.show(paint.muted(tr("Reading the memory…")))
            if reading.status:
                self._status.fill(reading.status)
        elif self.shown is None:  # otherwise a later reading has overtaken this one
            self._fill_panes(reading)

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

        if status_in_use(memory) and not isinstance(self._status.view.reading, StatusReading):
            in_background(self, lambda: status_content(memory), show_steps, replacing="steps")
        if shows_work := self._work in self.panes:
            self._work.read()
        self._slow.load(memory, after_the_branches=shows_work and self._work.branches is None)

    def _show_learnings(self, content: LearningsContent) -> None:
        self._learnings.fill(content)
        self._arrange_panes()

    def _draw_titles(self) -> None:
        for pane in self.panes:
            pane.draw_title()


def _has_an_exercise(shown: Overview) -> bool:
    return bool(shown.exercise and shown.exercise.files)
