"""Sync: what arrives and what is sent, as one preview."""

from dataclasses import replace

from rich.text import Text
from textual.worker import get_current_worker

from lamina.core import clock
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.sync.api import (
    Decisions,
    Fetched,
    SyncOutcome,
    SyncPlan,
    Unreachable,
    apply_sync,
    checked_address,
    fetch,
    load_state,
    plan_sync,
    redact_url,
    set_remote,
    sync_summary,
)
from lamina.core.text.dates.parse import elapsed, parse_moment
from lamina.tui import keys
from lamina.tui.background import Abandoned, in_background
from lamina.tui.dialogs.change_summary import summary_of, without_bookkeeping
from lamina.tui.dialogs.merge import Answers, BareQuestions, MergeScreen
from lamina.tui.keys import Command
from lamina.tui.keys.sync import SYNC
from lamina.tui.sync.base import OutboundScreen
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, diff_lines


class SyncScreen(OutboundScreen):
    GROUPS = (SYNC, keys.LEAVING)
    TITLE = to_translate("Sync")
    ASKS = to_translate("URL or path of a private git repository")
    ABOUT = to_translate(
        "Sync keeps this project's memory the same on all your machines, through a private git "
        "repository. An empty one is best.\n\nIt carries only memory, git-ignored files too, and leaves "
        "the project's own git alone. SECRET files stay here, and so do personal ones unless you choose"
        " otherwise."
    )

    def __init__(self) -> None:
        super().__init__()
        self._plan: SyncPlan | None = None
        self._decisions, self._has_asked = Decisions(), False

    def offers(self, action: str) -> bool:
        plan = self._plan
        if action == "merge":
            return plan is not None and bool(plan.conflicts)
        if action == "delete_missing":
            return plan is not None and (plan.missing > 0 or self._decisions.delete_missing)
        if action == "bring_back":
            return plan is not None and (plan.behind > 0 or self._decisions.bring_back)
        if action == "personal":
            return plan is not None and not plan.fetched.is_the_projects
        return bool(self.place) if action == "look" else super().offers(action)

    def bar_commands(self) -> list[Command]:
        titles = {
            "delete_missing": tr("Bring them back") if self._decisions.delete_missing else "",
            "bring_back": tr("Leave them") if self._decisions.bring_back else "",
            "personal": tr("Project only") if self._plan and self._plan.personal else "",
        }
        return keys.retitled(super().bar_commands(), titles)

    def on_mount(self) -> None:
        workspace = self.services.workspace
        in_background(self, lambda: load_state(workspace).remote, self.begin_at, self.fail)

    def memory_changed(self, memory: Memory) -> None:
        self.replan()

    def look(self) -> None:
        """Fetch from the remote and plan the sync in the background, then show it."""
        workspace, place = self.services.workspace, self.place

        def fetch_and_plan() -> tuple[SyncPlan, list[DiffLine]]:
            address = checked_address(place, workspace.root)
            try:
                return self._plan_with_diff(fetch(workspace, address, waiting=_stop_if_abandoned))
            except Unreachable:
                set_remote(workspace, address)
                raise

        self._plan, self._decisions = None, replace(self._decisions, personal=None)
        self.show(paint.muted(tr("Asking the remote…")), redact_url(place), [])
        in_background(self, fetch_and_plan, self._show_plan, self.fail, replacing="plan")

    def replan(self) -> None:
        if (plan := self._plan) and not self.is_writing:
            self.can_apply = False
            in_background(
                self, lambda: self._plan_with_diff(plan.fetched), self._show_plan, self.fail, replacing="plan"
            )

    def approved(self) -> None:
        """Carry out the previewed sync."""
        services, plan = self.services, self._plan
        if plan is None:
            return

        def report_outcome(outcome: SyncOutcome) -> None:
            self.is_writing, self._plan = False, None
            if outcome.change_id:
                services.just_applied = outcome.change_id
                services.reload(even_if_unchanged=True)
            if outcome.overtaken:
                services.tell(tr("{problem} This is what is left to do.", problem=outcome.problem), "warning")
                self.look()
            elif outcome.problem:
                self.fail(outcome.problem)
            else:
                held = len({*plan.waiting, *(name for name, _ in plan.credentials)})
                told = sync_summary(len(plan.incoming.diffs), len(plan.outgoing.diffs))
                if held:
                    told += tr_count(" {count:,} file held back.", " {count:,} files held back.", held)
                if outcome.change_id:
                    told += tr(" {key} undoes it here.", key=SYNC.key("undo"))
                services.tell(told, "warning" if held else "information")
                self.leave()

        self.say(paint.muted(tr("Syncing…")))
        in_background(self, lambda: apply_sync(services.workspace, plan), report_outcome, self.fail)

    def action_look(self) -> None:
        """Fetch from the remote again."""
        if self.place and not self.is_writing:
            self.look()

    def action_merge(self) -> None:
        if (plan := self._plan) is None or not plan.conflicts or self.is_writing:
            return

        def replan_with_answers(answers: Answers | None) -> None:
            if answers is not None:
                given = {each.name: (each, answers[each.name]) for each in plan.conflicts}
                self._decisions = replace(self._decisions, answers=given)
                self.replan()

        known = self._decisions.answers
        earlier = {each.name: known[each.name][1] for each in plan.conflicts if each.name not in plan.waiting}
        self._has_asked = True
        self.app.push_screen(MergeScreen(BareQuestions(plan.conflicts), earlier), replan_with_answers)

    def action_delete_missing(self) -> None:
        if self.offers("delete_missing"):
            self._decisions = replace(self._decisions, delete_missing=not self._decisions.delete_missing)
            self.replan()

    def action_bring_back(self) -> None:
        """Switch whether the files that git has changed get their shared versions back."""
        if self.offers("bring_back"):
            self._decisions = replace(self._decisions, bring_back=not self._decisions.bring_back)
            self.replan()

    def action_personal(self) -> None:
        """Switch whether the user's own memory travels too."""
        if self._plan and self.offers("personal"):
            self._decisions = replace(self._decisions, personal=not self._plan.personal)
            self.replan()

    def _plan_with_diff(self, fetched: Fetched) -> tuple[SyncPlan, list[DiffLine]]:
        plan = plan_sync(self.services.fresh_memory(), fetched, self._decisions)
        if not plan.has_effect:  # this only notes the remote, and that both sides agree
            if apply_sync(self.services.workspace, plan).overtaken:
                return plan, _sync_diff_lines(plan)
            stored = load_state(self.services.workspace)
            plan = replace(plan, fetched=replace(fetched, stored=stored, ledger=plan.after_incoming))
        return plan, _sync_diff_lines(plan)

    def _show_plan(self, found: tuple[SyncPlan, list[DiffLine]]) -> None:
        plan, lines = found
        self._plan, self.credentials = plan, plan.credentials
        self.show(_summary(plan), redact_url(plan.fetched.mirror.address), lines, can_apply=plan.has_effect)
        if plan.waiting and not self._has_asked and self.app.screen is self:
            self.action_merge()


def _stop_if_abandoned() -> None:
    if get_current_worker().is_cancelled:
        raise Abandoned


def _summary(plan: SyncPlan) -> Text:
    """Return the counts, and below them what happens on each side in words."""
    sides = ((tr("Here, this"), plan.incoming.diffs), (tr("On the remote, this"), plan.outgoing.diffs))
    sentences = [summary_of(without_bookkeeping(diffs)[0], subject) for subject, diffs in sides if diffs]
    return Text("\n").join([_counts_line(plan), *sentences])


def _counts_line(plan: SyncPlan) -> Text:
    parts = []
    if incoming := len(plan.incoming.diffs):
        parts.append(
            paint.text(
                ("↓ ", "primary"), tr_count("{count:,} file to change here", "{count:,} files to change here", incoming)
            )
        )
    if outgoing := len(plan.outgoing.diffs):
        parts.append(
            paint.text(("↑ ", "primary"), tr_count("{count:,} file to send", "{count:,} files to send", outgoing))
        )
    if plan.waiting:
        conflicts = tr_count("{count:,} conflict", "{count:,} conflicts", len(plan.waiting))
        parts.append(paint.text((f"{conflicts}: ", "warning"), (SYNC.key("merge"), "key"), tr(" merges")))
    if plan.credentials:
        parts.append(
            paint.text(
                (
                    tr_count("{count:,} credential refused", "{count:,} credentials refused", len(plan.credentials)),
                    "error",
                )
            )
        )
    if parts and (last := parse_moment(plan.fetched.stored.synced)) and plan.has_effect:
        parts.append(paint.muted(tr("{time} since the last sync", time=elapsed(last, clock.now()))))
    return Text("   ").join(parts) if parts else paint.text((tr("✓ In sync."), "success"))


def _sync_diff_lines(plan: SyncPlan) -> list[DiffLine]:
    """Return the preview: the warnings, both lists of files, then both sets of diffs."""
    lists, diffs = diff_lines((), plan.incoming.warnings), []
    for title, change_set in ((tr("↓ To change here"), plan.incoming), (tr("↑ To send"), plan.outgoing)):
        if count := len(change_set.diffs):
            lines = diff_lines(change_set.diffs, summary=True)
            lists += [DiffLine(Text())] if lists else []
            lists += [DiffLine(paint.text((title, "subheading"))), *lines[:count]]
            diffs += [
                replace(line, lead=paint.text((title[:2], "primary"))) if line.opens_a_file else line
                for line in lines[count:]
            ]
    if not plan.has_effect:
        shared = tr_count(
            "This machine and the remote share {count:,} file.",
            "This machine and the remote share {count:,} files.",
            len(plan.after_push.base),
        )
        lists += [*([DiffLine(Text())] if lists else []), DiffLine(paint.muted(shared))]
    return lists + diffs
