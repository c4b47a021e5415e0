"""The wrap-up's optional last step. It shows only in a project whose git tracks the memory."""

from textual.message import Message

from lamina.core.changes.changeset import ChangeSet
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.sync.api import (
    MemoryCommit,
    commit_memory,
    commits_after_wrap_up,
    commits_its_memory,
    plan_commit,
    set_commits_after_wrap_up,
)
from lamina.core.text.display import one_line
from lamina.tui.background import in_background
from lamina.tui.services import services_of
from lamina.tui.widgets import paint
from lamina.tui.widgets.line import Line

_NAMED = 6


def commit_to_offer(memory: Memory, change_set: ChangeSet) -> tuple[MemoryCommit | None, bool]:
    """Return the commit to offer, and whether committing is switched on. It runs git: call it in the background."""
    planned = plan_commit(memory, change_set) if commits_its_memory(memory) else None
    return planned, commits_after_wrap_up(memory.workspace)


class CommitStep(Line):
    class Shown(Message):
        """Posted when the step has been redrawn or hidden."""

    def __init__(self) -> None:
        super().__init__()
        self._planned: MemoryCommit | None = None
        self._is_on = self.display = False

    def offer(self, planned: MemoryCommit | None, is_on: bool) -> None:
        """Show a planned commit, switched on or off. None hides the step."""
        self._planned, self._is_on = planned, is_on
        self._draw_commit_line()

    def toggle(self) -> None:
        workspace, self._is_on = services_of(self).workspace, not self._is_on
        in_background(self, lambda: set_commits_after_wrap_up(workspace, self._is_on))
        self._draw_commit_line()

    def on_click(self) -> None:
        self.toggle()

    def carry_out(self) -> None:
        """Make the commit that was on the screen, if committing is switched on."""
        services, planned = services_of(self), self._planned
        if planned and planned.names and self._is_on:
            in_background(
                services.app,
                lambda: commit_memory(services.workspace, planned),
                lambda made: services.tell(
                    tr("Committed {planned}.", planned=planned) if made else tr("There was nothing to commit.")
                ),
            )

    def _draw_commit_line(self) -> None:
        planned = self._planned
        self.display = planned is not None and any((planned.names, planned.left_out, planned.obstacle))
        self.post_message(self.Shown())
        if planned is None:
            return
        box = paint.text(("[x] ", "success") if self._is_on else ("[ ] ", "muted"))
        if planned.obstacle:
            self.show(
                paint.text(
                    box,
                    tr("Then commit the memory. "),
                    (tr("Not now: {obstacle}", obstacle=planned.obstacle), "warning" if self._is_on else ""),
                )
            )
            return
        more = tr(" and {number} more", number=len(planned.names) - _NAMED) if len(planned.names) > _NAMED else ""
        listed = f": {one_line(', '.join(planned.names[:_NAMED]))}{more}" if self._is_on else ""
        left_out = [(f"\n⚠ {one_line(str(each))}", "warning") for each in planned.left_out[:3] if self._is_on]
        self.show(
            paint.text(box, tr("Then commit {files}", files=one_line(str(planned))), (listed, "muted"), *left_out)
        )
