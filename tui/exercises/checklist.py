"""What the user must do by hand in a claude.ai Project, which Lamina cannot reach."""

from textual.app import ComposeResult
from textual.widget import Widget

from lamina.core.changes.apply import plan_and_apply
from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.outgoing import Flag, waiting_flags
from lamina.core.exercises.api import plan_tick
from lamina.core.layers.exercise import Errand
from lamina.core.text.display import one_line
from lamina.core.text.words import shorten
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Dialog
from lamina.tui.dialogs.tick_list import Ticking
from lamina.tui.keys.exercises import CHECKLIST
from lamina.tui.widgets import paint
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.rows import Row, RowList


class ChecklistScreen(Dialog[None], Ticking[Errand]):
    CSS_PATH = "checklist.tcss"
    GROUPS = (CHECKLIST, keys.LEAVING)

    def __init__(self, errands: list[Errand]) -> None:
        super().__init__()
        self._errands = sorted(errands, key=lambda errand: errand.action)
        self.ticked = set()
        self.rows = RowList[Errand]()
        self._warning = Line(paint.text(""))
        self._warning.display = False

    @property
    def tickable(self) -> list[Errand]:
        return self._errands

    def compose(self) -> ComposeResult:
        with Widget(classes="dialog") as box:
            box.border_title = paint.title("In your claude.ai Project")
            yield Line(
                paint.text("Lamina cannot reach it: do these by hand, and tick them.", (self._upload_hint, "muted"))
            )
            yield self._warning
            yield self.rows
            yield self.key_bar

    @property
    def _upload_hint(self) -> str:
        folder = self.services.memory.discovery.exercise_folder if self.services.memory else None
        return f" Upload from {one_line(str(folder))}" if folder and self.offers("review") else ""

    def on_mount(self) -> None:
        self.draw_rows()

    def on_screen_resume(self) -> None:
        if self.offers("review"):
            in_background(self, lambda: waiting_flags(self.services.fresh_memory()), self._show_privacy_warning)

    def _show_privacy_warning(self, flags: list[Flag]) -> None:
        kinds = ", ".join(dict.fromkeys(flag.kind for flag in flags))
        self._warning.display = bool(flags)
        self._warning.show(paint.text((f"Check Privacy before you upload. Found: {kinds}.", "warning")))

    def offers(self, action: str) -> bool:
        return action != "review" or any(errand.action == "upload" for errand in self._errands)

    def action_review(self) -> None:
        """Open the privacy check of the files to upload."""
        from lamina.tui.skills.outgoing import review_exercise

        if self.offers("review"):
            review_exercise(self.services)

    def action_go_on(self) -> None:
        """Take the ticked items off the checklist, and close. The list is its own preview."""
        services, ticked = self.services, set(self.ticked)

        def report_applied(result: tuple[ChangeSet, str | None]) -> None:
            if result[1]:
                services.applied(*result)

        in_background(
            services.app,
            lambda: plan_and_apply(services.workspace, lambda: plan_tick(services.fresh_memory(), ticked)),
            report_applied,
        )
        self.leave()

    def draw_rows(self) -> None:
        rows = []
        for errand in self._errands:
            action = (f"{one_line(errand.action).capitalize():<7}", "bold")
            label = paint.text(self.tick_mark(errand), action, one_line(errand.file))
            rows.append(Row(label, errand, paint.muted(shorten(one_line(errand.exercise), 18))))
        self.rows.update_rows(rows, lambda errand: errand)
