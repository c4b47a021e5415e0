"""The doctor: what Claude pays at every start, and each finding with its evidence and its fix."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult

from lamina.core.checks.finding import Finding, FindingPlace, Fix, count_by_severity
from lamina.core.doctor.api import (
    ORPHAN,
    RULES_AT_START,
    Charge,
    Sample,
    automatic_fixes,
    charges_at_start,
    dismissed,
    examine,
    memory_cost_trend,
    plan_dismissal,
    plan_fixes,
)
from lamina.core.exports.api import plan_export_agents
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.text.display import one_line
from lamina.core.workspace.layer import Layer
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.dialogs.trim import TrimScreen
from lamina.tui.doctor.costs import ChartLine, cost_lines, what_claude_pays
from lamina.tui.keys.doctor import DOCTOR
from lamina.tui.keys.review import JUDGING
from lamina.tui.projects.switcher import offer_to_attach
from lamina.tui.reader.screen import ReaderScreen
from lamina.tui.review.judging import JudgingScreen
from lamina.tui.settings.preferences import with_settings_notices
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffView
from lamina.tui.widgets.document_view import Selection
from lamina.tui.widgets.finding_details import SEVERITY_MARKS, finding_details
from lamina.tui.widgets.lazy_view import LazyView
from lamina.tui.widgets.line import Line, Tabs
from lamina.tui.widgets.rows import Row, RowList
from lamina.tui.widgets.split import Split

_FINDINGS, _OVERVIEW, _DISMISSED = range(3)


class _Report(NamedTuple):
    open: list[Finding]
    dismissed: list[Finding]
    samples: list[Sample]
    charges: list[Charge]


class DoctorScreen(JudgingScreen):
    GROUPS = (DOCTOR, JUDGING, keys.LEAVING)
    AUTO_FOCUS = "RowList"

    def __init__(self) -> None:
        super().__init__()
        self._report: _Report | None = None
        self._paid = Line(Text(" "))
        self._tabs = Tabs([tr("Findings"), tr("Overview")])
        self._list = RowList[Finding](classes="box minor")
        self._detail = DiffView(classes="box major", focusable=False)
        self._split = Split(self._list, self._detail)
        self._costs = LazyView[ChartLine](classes="box", has_cursor=False)
        self._costs.display = False

    @property
    def finding(self) -> Finding | None:
        """Return the selected finding, if any."""
        return None if self._tabs.current == _OVERVIEW else self._list.value

    @property
    def selection(self) -> Selection | None:
        if (finding := self.finding) is None:
            return None
        path = self.services.workspace.locate(finding.path)
        return Selection(
            None if path.is_dir() else path, finding.line, f"{finding.path}:{finding.line}: {finding.message}"
        )

    def compose(self) -> ComposeResult:
        yield from (
            self.heading(
                tr("Doctor"), tr("{key} has Claude look for conflicts and repeats", key=JUDGING.key("drafter"))
            ),
            self._paid,
            self._tabs,
            self._split,
            self._costs,
            self.key_bar,
        )

    def offers(self, action: str) -> bool:
        finding, is_open = self.finding, self._tabs.current == _FINDINGS
        if action == "fix_all":
            return is_open and self._report is not None and bool(automatic_fixes(self._report.open))
        if action == "trim":
            return self._report is not None and any(each.name for each in self._report.charges)
        if action == "fix":
            return finding is not None and _has_a_fix(finding)
        if action in ("silence", "bring_back"):
            return finding is not None and is_open == (action == "silence")
        return finding is not None or action not in ("open", "edit")

    def on_mount(self) -> None:
        self._list.show_waiting(tr("Examining the memory…"))
        self._run_checks()

    def memory_changed(self, memory: Memory) -> None:
        self._run_checks()

    def on_tabs_picked(self) -> None:
        self._draw_current_tab()

    def on_lazy_view_chosen(self) -> None:
        self.action_open()

    def on_lazy_view_moved(self) -> None:
        services, finding = self.services, self._list.value
        self.key_bar.refresh()
        self._detail.border_title = paint.title(
            f"{finding.severity.label.capitalize()}: {tr(finding.check)}" if finding else ""
        )
        in_background(
            self,
            lambda: finding_details(services.current_memory(), finding) if finding else [],
            self._detail.set_items,
            replacing="detail",
        )

    def action_tab(self, by: int) -> None:
        self._tabs.step(by)

    def action_detail(self, by: int) -> None:
        (self._costs if self._tabs.current == _OVERVIEW else self._detail).action_page(by)

    def action_find(self) -> None:
        if self.finding:
            super().action_find()

    def action_open(self) -> None:
        """Open the file at the selected finding, asking which place if it has several."""
        if (finding := self.finding) is None:
            return
        places = [each for each in finding.related if self._is_memory_file(each.path)]
        places = places or [FindingPlace(finding.path, finding.line)]
        if len(places) == 1:
            self._open_place(places[0])
        else:
            options = [Option(f"{each.path}:{each.line}", each, below=each.text) for each in places]
            self.app.push_screen(Picker(tr("Open"), options, filters=False), self._open_place)

    def action_fix(self) -> None:
        fixes = self.finding.fixes if self.finding else ()
        if self.finding and self.finding.check == "conflict" and len(fixes) > 1:
            from lamina.tui.dialogs.merge import open_merge

            open_merge(self.services, self.finding.path)
        elif self.finding and self.finding.subject == RULES_AT_START:
            self.action_trim()
        elif self.finding and self.finding.check == "budget" and fixes and self._is_rules_file(self.finding.path):
            self.app.push_screen(TrimScreen(self.finding.path))
        elif self.finding and self.finding.subject.startswith(ORPHAN):
            offer_to_attach(self.services, self.finding.subject.removeprefix(ORPHAN))
        elif len(fixes) > 1:
            self.app.push_screen(
                Picker(tr("How to fix it"), [Option(fix.title, [fix]) for fix in fixes]), self._propose_fixes
            )
        elif fixes:
            self._propose_fixes(fixes)
        elif self.finding:
            edit, silence = DOCTOR.key("edit"), DOCTOR.key("silence")
            self.services.tell(
                tr(
                    "No fix is safe here. {edit} opens the line in your editor, and {silence} dismisses it.",
                    edit=edit,
                    silence=silence,
                )
            )

    def action_trim(self) -> None:
        self.app.push_screen(TrimScreen())

    def action_fix_all(self) -> None:
        if fixes := automatic_fixes(self._report.open if self._report else []):
            self._propose_fixes(fixes)
        else:
            self.services.tell(
                tr(
                    "Nothing here can be fixed without your judgement. {key} fixes the selected finding.",
                    key=DOCTOR.key("fix"),
                )
            )

    def action_silence(self) -> None:
        """Offer to dismiss the selected finding."""
        self._propose_dismissal(bring_back=False)

    def action_bring_back(self) -> None:
        """Offer to report the selected dismissed finding again."""
        self._propose_dismissal(bring_back=True)

    def action_export(self) -> None:
        """Preview writing AGENTS.md."""
        self.services.propose(plan_export_agents)

    def _propose_dismissal(self, *, bring_back: bool) -> None:
        if (finding := self.finding) and bring_back == (self._tabs.current == _DISMISSED):
            self.services.propose(lambda memory: plan_dismissal(memory, [finding], bring_back=bring_back))

    def _propose_fixes(self, fixes: Sequence[Fix] | None) -> None:
        if fixes:
            self.services.propose(lambda memory: plan_fixes(memory, fixes))

    def _is_memory_file(self, name: str) -> bool:
        return self.services.memory is not None and self.services.memory.has(name)

    def _is_rules_file(self, name: str) -> bool:
        return (
            any(file.name == name for file in self.services.memory.files(Layer.RULES))
            if self.services.memory
            else False
        )

    def _open_place(self, place: FindingPlace | None) -> None:
        if place and self._is_memory_file(place.path):
            self.app.push_screen(ReaderScreen(place.path, place.line, as_source=True))
        elif place and self.finding and self.finding.check == "stale":
            from lamina.tui.sessions.screen import SessionsScreen

            self.app.push_screen(SessionsScreen())
        elif place:
            self.action_edit()

    def _run_checks(self) -> None:
        services = self.services

        def build_report() -> _Report:
            memory = Memory(with_settings_notices(services.workspace), services.memory)
            with services.progress(tr("Examining")) as progress:
                found, silenced = examine(memory, progress, with_settings_notices), dismissed(memory)
            return _Report(
                [f for f in found if f.id not in silenced],
                [f for f in found if f.id in silenced],
                memory_cost_trend(memory),
                charges_at_start(memory),
            )

        def show_report(report: _Report) -> None:
            self._report = report
            window = services.workspace.config.budgets.window_tokens
            self._paid.show(partial(what_claude_pays, report.charges))
            self._costs.set_items(cost_lines(report.charges, report.samples, window), None)
            labels = [tr("Findings {number}", number=len(report.open)), tr("Overview")]
            labels += [tr("Dismissed {number}", number=len(report.dismissed))] if report.dismissed else []
            self._tabs.set(labels, self._tabs.current % len(labels))
            self._draw_current_tab()

        in_background(self, build_report, show_report, replacing="examine")

    def _draw_current_tab(self) -> None:
        shows_costs = self._tabs.current == _OVERVIEW
        self._split.display, self._costs.display = not shows_costs, shows_costs
        self.set_focus(self._costs if shows_costs else self._list)
        if self._report:
            findings = self._report.dismissed if self._tabs.current == _DISMISSED else self._report.open
            self._list.border_title = paint.title(count_by_severity(findings))
            advice = paint.filled(tr("{key} shows what the memory costs."), key=(DOCTOR.key("tab(1)"), "key"))
            healthy = Row[Finding](paint.text((tr("✓ Nothing found. "), "success"), advice))
            self._list.update_rows([*map(_finding_row, findings)] or [healthy], lambda finding: finding.id)
        self.on_lazy_view_moved()


def _has_a_fix(finding: Finding) -> bool:
    return bool(finding.fixes) or finding.subject.startswith(ORPHAN) or finding.subject == RULES_AT_START


def _finding_row(finding: Finding) -> Row[Finding]:
    mark, style = SEVERITY_MARKS[finding.severity]
    name = one_line(finding.path.removeprefix(".claude/").rpartition("/projects/")[2])
    label = paint.text((f"{mark} {tr(finding.check):<14}", style), name)
    below = paint.muted(f"  {one_line(finding.message)}")
    return Row(label, finding, paint.text((tr("fix") if _has_a_fix(finding) else "", "success")), below)
