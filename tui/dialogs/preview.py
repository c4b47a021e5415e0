"""A change set's diff with the key that applies it: the one way that the app writes to the user's files."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.message import Message
from textual.widget import Widget

from lamina.core.changes.apply import apply
from lamina.core.changes.changeset import ChangeSet, FileDiff
from lamina.core.changes.conflict import Conflict, stale_changes
from lamina.core.checks.gate import CredentialRefused, OverBudget
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.workspace.allowed_secrets import mark_harmless
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.change_summary import MOST_NAMED, names_of, summary_of, without_bookkeeping
from lamina.tui.dialogs.make_room import offer_room
from lamina.tui.dialogs.merge import MergeScreen
from lamina.tui.keys.dialogs import CONFIRM
from lamina.tui.services import services_of
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, DiffView, diff_lines
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.paths import fit_path

Plan = Callable[[Memory], ChangeSet]
_LONGEST_PLACE = 70


class _Layout(NamedTuple):
    """A change as it is shown: the summary, the diff, and the diff of the bookkeeping that is folded away."""

    summary: Text
    lines: list[DiffLine]
    folded_names: str
    folded_lines: list[DiffLine]


class Preview(Widget):
    GROUPS = (CONFIRM,)
    BINDINGS = keys.bindings(*GROUPS)
    DEFAULT_CSS = "Preview { height: 1fr; }"

    class Updated(Message):
        """Posted when the previewed change, or the problem with it, is different."""

    class Applied(Message):
        """Posted once the change has been written."""

    def __init__(self) -> None:
        super().__init__()
        self.diff = DiffView(classes="box")
        self.is_writing = False
        self._message = Line()
        self._plan: Plan | None = None
        self._shown: ChangeSet | None = None
        self._problem: UserError | None = None
        self._laid_out = _Layout(Text(), [], "", [])
        self._is_unfolded = False

    def compose(self) -> ComposeResult:
        yield from (self._message, self.diff)

    def offers(self, action: str) -> bool:
        """True if the key bar should show this action now."""
        if action == "merge" or action == "harmless":
            return isinstance(self._problem, Conflict if action == "merge" else CredentialRefused)
        if action == "make_room":
            return bool(self._file_over_budget)
        if action == "apply":
            return self._can_apply
        if action == "unfold":
            return self._shown is not None and bool(self._laid_out.folded_names)
        return not action.startswith("file") or sum(line.opens_a_file for line in self.diff.items) > 1

    @property
    def needless(self) -> str:
        """Return the change's title if it has nothing to write and no warning, or else ""."""
        shown = self._shown
        return shown.title if shown and not (shown.changes or shown.reverses or shown.warnings or self._problem) else ""

    @property
    def _can_apply(self) -> bool:
        has_effect = self._shown is not None and bool(self._shown.changes or self._shown.reverses)
        return has_effect and not isinstance(self._problem, Conflict) and not self.is_writing

    @property
    def _file_over_budget(self) -> str:
        if isinstance(self._problem, OverBudget):
            return self._problem.name
        return next((each.path for each in self._shown.warnings if each.check == "budget"), "") if self._shown else ""

    @property
    def _summary(self) -> Text:
        layout = self._laid_out
        if not layout.folded_names:
            return layout.summary
        if self._is_unfolded:
            said = tr("Lamina also updates {names}. Press {key} to hide that.")
        else:
            said = tr("Lamina also updates {names}. Press {key} to see that.")
        folded = paint.filled(said, "muted", names=(layout.folded_names, "muted"), key=(CONFIRM.key("unfold"), "key"))
        return paint.text(layout.summary, "\n", folded)

    def plan(self, plan: Plan) -> None:
        """Work out a change in the background, and show its diff."""
        services = services_of(self)

        def compute_diff() -> tuple[ChangeSet, _Layout, Conflict | None]:
            change_set = plan(services.fresh_memory())
            stale = stale_changes(services.workspace, change_set)
            layout = _lay_out(change_set, services.workspace.checkout)
            return change_set, layout, Conflict(change_set, stale) if stale else None

        self._plan = plan
        self._set_state_and_message(None, None, paint.muted(tr("Working out the change…")))
        self.diff.set_items([])
        in_background(
            self, compute_diff, lambda result: self._show_change_set(*result), self._show_error, replacing="plan"
        )

    def action_apply(self) -> None:
        """Write the change, but only once its diff is on screen: a key typed ahead approves nothing."""
        services, change_set = services_of(self), self._shown
        if change_set is None or not self._can_apply:
            return

        def report_applied(change_id: str | None) -> None:
            self.is_writing, self._shown = False, None
            services.applied(change_set, change_id)
            self.post_message(self.Applied())

        self.is_writing = True
        self._message.show(paint.muted(tr("Writing…")))
        in_background(self, lambda: apply(services.workspace, change_set), report_applied, self._show_error)

    def action_merge(self) -> None:
        def preview_merged(change_set: ChangeSet | None) -> None:
            if change_set:
                self.plan(lambda _: change_set)

        if isinstance(conflict := self._problem, Conflict):
            if any(clash.disputes for clash in conflict.clashes):
                self.app.push_screen(MergeScreen(conflict), preview_merged)
            else:
                self.plan(lambda _: conflict.merged())

    def action_harmless(self) -> None:
        """Mark the refused match as not a credential, and plan again."""
        workspace, refusal, plan = services_of(self).workspace, self._problem, self._plan
        if isinstance(refusal, CredentialRefused) and plan:
            in_background(self, lambda: mark_harmless(workspace, refusal.fingerprints[:1]), lambda _: self.plan(plan))

    def action_make_room(self) -> None:
        if self._file_over_budget and (plan := self._plan):
            offer_room(self, self._file_over_budget, lambda: self.plan(plan))

    def action_unfold(self) -> None:
        """Show the bookkeeping files below the others, or fold them away again."""
        layout = self._laid_out
        if self._shown and layout.folded_names and not self.is_writing:
            self._is_unfolded = not self._is_unfolded
            self.diff.set_items([*layout.lines, *layout.folded_lines] if self._is_unfolded else layout.lines)
            if self._is_unfolded:
                self.diff.jump_to(len(layout.lines))
            if not self._problem:
                self._set_state_and_message(self._shown, None, self._summary)

    def action_file(self, by: int) -> None:
        """Scroll to the next or previous file's diff."""
        self.diff.step_file(by)

    def on_lazy_view_chosen(self, event: DiffView.Chosen) -> None:
        event.stop()
        self.action_apply()

    def _show_change_set(self, change_set: ChangeSet, layout: _Layout, conflict: Conflict | None) -> None:
        self.diff.border_title = paint.title(change_set.title)
        self._laid_out, self._is_unfolded = layout, False
        self.diff.set_items(layout.lines)
        if conflict:
            self._shown = change_set
            self._show_error(conflict)
        elif change_set.changes or change_set.reverses:
            self._set_state_and_message(change_set, None, self._summary)
        else:
            self._set_state_and_message(change_set, None, paint.text(tr("There is nothing to change.")))

    def _show_error(self, error: UserError) -> None:
        self.is_writing = False
        message = paint.text((str(error), "error"))
        if isinstance(error, Conflict):
            advice = paint.filled(
                tr("Press {key} to merge both versions."), "warning", key=(CONFIRM.key("merge"), "key")
            )
            message = paint.text((f"{error} ", "warning"), advice)
        elif isinstance(error, CredentialRefused):
            said = tr("If it is harmless, {key} marks it as not a credential.")
            message = paint.text(message, " ", paint.filled(said, key=(CONFIRM.key("harmless"), "key")))
        elif isinstance(error, OverBudget):
            advice = paint.filled(tr("{key} makes room in it."), key=(CONFIRM.key("make_room"), "key"))
            message = paint.text((error.message, "error"), " ", advice)
        self._set_state_and_message(self._shown, error, message)

    def _set_state_and_message(self, shown: ChangeSet | None, problem: UserError | None, message: Text) -> None:
        self._shown, self._problem = shown, problem
        self._message.show(message)
        self.post_message(self.Updated())


def _lay_out(change_set: ChangeSet, here: Path) -> _Layout:
    """Word a change's summary and its diff. The summary names the folder, unless that is where the user is."""
    shown, folded = without_bookkeeping(_diffs_with_short_paths(change_set))
    elsewhere = paint.filled(tr("In {place}, this"), place=(fit_path(str(change_set.place), _LONGEST_PLACE), "bold"))
    summary = summary_of(shown, tr("This") if change_set.place == here else elsewhere)
    lines = diff_lines(shown, change_set.warnings, summary=len(shown) > MOST_NAMED)
    return _Layout(summary, lines, names_of(folded), [DiffLine(Text()), *diff_lines(folded)])


def _diffs_with_short_paths(change_set: ChangeSet) -> list[FileDiff]:
    """Return the diffs with paths relative to the folder that the line above them names."""
    place = f"{change_set.place.as_posix()}/"
    return [replace(diff, path=diff.path.removeprefix(place)) for diff in change_set.diffs]
