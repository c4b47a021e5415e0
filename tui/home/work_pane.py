"""The Work pane: a row for each branch. All that it reads, and imports, waits until after the first frame."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.message import Message
from textual.timer import Timer
from textual.widget import Widget

from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.privacy.policy import Exit
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.home.content import Caption
from lamina.tui.home.panes import Pane
from lamina.tui.keys.home import WORK
from lamina.tui.services import services_of
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import Selection
from lamina.tui.widgets.lazy_view import LazyView
from lamina.tui.widgets.rows import RowList

if TYPE_CHECKING:
    from lamina.core.work.rows import BranchRow

# A session beside the app writes to its transcript all the time, and each reading runs git in every worktree.
_REST_SECONDS = 3
_ROWS_FOR_THE_ENDING = 12
_SESSIONS_AT_FIRST = 30


class BranchList(RowList["BranchRow"]):
    GROUPS = (WORK,)
    BINDINGS = keys.bindings(WORK)

    def __init__(self, ending: RowList[None]) -> None:
        super().__init__(id="branches")
        self._ending = ending

    def action_ending(self, by: int) -> None:
        self._ending.scroll_rows(by * max(1, self._ending.size.height - 1))


class WorkPane(Pane):
    WEIGHT = 3

    class Filled(Message):
        """Posted when the branches have changed, and with them the room that the pane needs."""

    def __init__(self, number: int, name: str) -> None:
        super().__init__(number, name)
        self.hint.id = "errands"
        self._ending = RowList[None](id="ending", classes="-below-files", focusable=False, has_cursor=False)
        self.rows = BranchList(self._ending)
        self._ending_of: BranchRow | None = None
        self.branches: Sequence[BranchRow] | None = None
        """None until they have been read."""
        self.errands: Text | None = None
        self._read_from: Memory | None = None
        self._resting: Timer | None = None
        self._is_reading = self._is_outdated = False

    @property
    def target(self) -> Widget:
        return self.rows

    @property
    def selection(self) -> Selection | None:
        branch = self.rows.value
        return Selection(None, 1, branch.ending.last_reply) if branch else None

    def compose(self) -> ComposeResult:
        yield from (self.hint, self.rows, self._ending)

    def forget(self) -> None:
        """Drop the branches, and any reading that is under way, as when the project changes."""
        self.workers.cancel_node(self)
        self.branches, self._read_from, self._is_reading = None, None, False
        self.rows.set_items([])

    def read_soon(self) -> None:
        """Read the branches again, but not right after the last reading."""
        self._is_outdated = True
        if not self._is_reading and self._resting is None:
            self.read()

    def read(self) -> None:
        """Read the branches in the background: first their sessions, and then what git says of their worktrees.

        The first time, the latest few sessions are shown before all the others are read.
        """
        services = services_of(self)
        if not self.display or (memory := services.memory) is None:
            return
        library, known = services.library, (memory is self._read_from and self.branches) or ()
        at_most = _SESSIONS_AT_FIRST if self.branches is None else None

        def read_sessions() -> "list[BranchRow]":
            from lamina.core.work.rows import rows_from_sessions

            return rows_from_sessions(memory, library, Exit.SCREEN, known, at_most)

        def show_and_ask_git(found: "list[BranchRow]") -> None:
            from lamina.core.work.rows import with_uncommitted

            before = {each.worktree: each.uncommitted for each in self.branches or ()}
            self._read_from = memory
            self._show_branches([each._replace(uncommitted=before.get(each.worktree, [])) for each in found])
            in_background(self, lambda: with_uncommitted(memory, found), show_and_rest, give_up, replacing="branches")

        def show_and_rest(found: "Sequence[BranchRow]") -> None:
            self._show_branches(found)
            self._is_reading = False
            if at_most:
                self.read()
            elif found:
                self._resting = self._resting or self.set_timer(_REST_SECONDS, self._wake)
            elif self._is_outdated:
                self.read()

        def give_up(error: UserError) -> None:
            self._show_branches(self.branches or ())
            self._is_reading = False
            services.show_error(error)

        self._is_reading, self._is_outdated = True, False
        in_background(self, read_sessions, show_and_ask_git, give_up, replacing="branches")

    def _wake(self) -> None:
        self._resting = None
        if self._is_outdated:
            self.read_soon()

    def _show_branches(self, branches: "Sequence[BranchRow]") -> None:
        if branches != self.branches:
            self.branches = branches
            self.draw()
            self.post_message(self.Filled())

    def draw(self) -> None:
        """Word the title and the rows anew, with their ages as of now."""
        load, branches = keys.HOME.key("load"), self.branches or ()
        self.hint.show(self.errands)
        self.rows_while_closed = len(branches)
        self.height_needed = 2 * len(branches) + _ROWS_FOR_THE_ENDING + 2
        if not branches:
            nothing = tr("Reading…") if self.branches is None else tr("No recent sessions.")
            way_on = paint.filled(tr("{key} loads an exercise."), "muted", key=(load, "key"))
            hint = paint.text(self.errands or paint.muted(nothing), " ", way_on)
            self.rows.set_items([])
            self.show_caption(Caption(when_empty=hint))
            return
        from lamina.tui.home.work_rows import listed, summary

        is_closed = self.screen.has_class("-narrow") and not self.has_class("-open")
        self.rows.update_rows(listed(branches, briefly=is_closed), lambda branch: branch.branch)
        down, up = WORK.key("ending(1)"), WORK.key("ending(-1)")
        footnote = tr("{down} {up} scroll · {load} loads an exercise", down=down, up=up, load=load)
        self.show_caption(Caption(facts=summary(branches), footnote=footnote))
        self._show_ending()

    def reword(self) -> None:
        """Word anew where the selected branch stopped, too, as when the language changes."""
        self._ending_of = None
        if self.branches:
            self.draw()

    def on_resize(self) -> None:
        if self.branches:
            self.draw()

    def on_lazy_view_moved(self) -> None:
        self._show_ending()
        self.screen.query("KeyBar").refresh()

    def on_lazy_view_chosen(self, event: LazyView.Chosen) -> None:
        from lamina.tui.home.work_actions import resume

        event.stop()
        if self.rows.value:
            resume(services_of(self), self.rows.value)

    def _show_ending(self) -> None:
        from lamina.tui.home.work_rows import where_it_stopped

        if (branch := self.rows.value) != self._ending_of:  # otherwise it stays as it was scrolled
            self._ending_of = branch
            self._ending.set_items(where_it_stopped(branch) if branch else [])
