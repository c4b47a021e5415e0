"""One skill: its three copies, all that an upload would object to, and the keys that act on it."""

from pathlib import Path
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult

from lamina.core.checks.budget import meter_for
from lamina.core.checks.finding import Finding, Severity
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skill_name, skill_named, skills
from lamina.core.messages import tr, tr_count
from lamina.core.skills.api import (
    MOST_FILES,
    UNSAFE_NAME,
    Copies,
    Copy,
    CopyEdits,
    Package,
    contents_of,
    copies_of,
    plan_add_references,
    plan_new_skill,
    plan_safe_names,
    plan_sync,
)
from lamina.core.text.display import one_line
from lamina.core.workspace.layer import Layer
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.convert_files import WANTED, MaterialScreen
from lamina.tui.dialogs.file_picker import FilePicker
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.dialogs.prompt import Prompt
from lamina.tui.keys.skills import SKILL
from lamina.tui.reader.screen import ReaderScreen
from lamina.tui.skills.copies import state_of
from lamina.tui.skills.distil import DistilScreen
from lamina.tui.skills.outgoing import review_package
from lamina.tui.skills.revise import copy_revision
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import Selection
from lamina.tui.widgets.finding_details import SEVERITY_MARKS
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.paths import fit_path
from lamina.tui.widgets.rows import Row, RowList, hint

_WIDEST_PLACE = 40  # what the smallest screen has room for


class _SkillReport(NamedTuple):
    package: Package
    copies: Copies
    findings: list[Finding]


class SkillScreen(Base[None]):
    CSS_PATH = "screen.tcss"
    GROUPS = (SKILL, keys.LEAVING)
    AUTO_FOCUS = "#check"

    def __init__(self, name: str | None = None) -> None:
        super().__init__()
        self._skill_name, self._typed = name, ""
        self._report: _SkillReport | None = None
        self._title, self._message = Line(), Line()
        self._copies = RowList[str](id="copies", classes="box", focusable=False)
        self._copies.border_title = paint.title(tr("Copies"))
        self._check = RowList[Finding](id="check", classes="box")

    @property
    def selection(self) -> Selection | None:
        if finding := self._check.value:
            return Selection(self.services.workspace.locate(finding.path), finding.line, finding.message)
        return Selection(self._report.package.skill.file.path, 1, "") if self._report else None

    def compose(self) -> ComposeResult:
        yield from (self.heading(tr("Skill")), self._title, self._copies, self._check, self._message, self.key_bar)

    def offers(self, action: str) -> bool:
        if self._report is None:
            return action in ("new", "back")
        if action == "fix_names":
            return any(each.subject == UNSAFE_NAME for each in self._report.findings)
        return action != "switch" or len(skills(self._report.package.memory)) > 1

    def on_mount(self) -> None:
        services = self.services

        def build_report() -> _SkillReport | None:
            memory = services.fresh_memory()
            if not skills(memory):
                return None
            package = Package(
                memory, skill_named(memory, self._skill_name if memory.has(self._skill_name or "") else None)
            )
            return _SkillReport(package, copies_of(package), package.findings)

        in_background(self, build_report, self._show_report, replacing="report")

    def memory_changed(self, memory: Memory) -> None:
        self.on_mount()

    def on_lazy_view_moved(self) -> None:
        finding = self._check.value
        self._message.show(
            paint.text((f"{finding.path}:{finding.line} ", "muted"), finding.message) if finding else None
        )

    def on_lazy_view_chosen(self) -> None:
        if (finding := self._check.value) and self._report and self._report.package.memory.has(finding.path):
            self.app.push_screen(ReaderScreen(finding.path, finding.line, as_source=True))

    def action_sync(self) -> None:
        """Preview copying the skill to Claude Code, asking first about any edits there."""
        if (report := self._report) is None:
            return
        name, theirs = report.package.skill.file.name, report.copies.claude_code

        def propose_sync(edits: CopyEdits | None) -> None:
            self.services.propose(lambda m: plan_sync(m, (skill := skill_named(m, name)), contents_of(m, skill), edits))

        if theirs.state == "edited":
            options = [
                Option(tr("Bring them back"), CopyEdits.BRING_BACK, tr("merge them into the workspace's skill")),
                Option(tr("Overwrite them"), CopyEdits.OVERWRITE, tr("undo can still restore them")),
            ]
            picker = Picker(
                tr("Claude Code's copy has edits"),
                options,
                intro=tr("What differs there: {detail}.", detail=theirs.detail),
            )
            self.app.push_screen(picker, lambda edits: propose_sync(edits) if edits else None)
        elif theirs.state == "current":
            self.services.tell(tr("Claude Code's copy is current."))
        else:
            propose_sync(None)

    def action_pack(self) -> None:
        """Start packing the skill as a ZIP, unless it has errors."""
        if (report := self._report) is None:
            return
        package = report.package

        def review_if_wanted(is_wanted: bool | None) -> None:
            if is_wanted:
                review_package(self.services, package.skill.file.name, package.name)

        if package.errors:
            self.services.tell(
                tr_count(
                    "An upload would fail. Fix the {count:,} error first.",
                    "An upload would fail. Fix the {count:,} errors first.",
                    len(package.errors),
                ),
                "error",
            )
        elif package.needs_bundling:
            intro = tr(
                "An upload takes {most_files} files, and this has {number:,}.",
                most_files=MOST_FILES,
                number=len(package.contents.files),
            )
            options = [Option(tr("Bundle the references by folder"), True, tr("in the ZIP only"))]
            self.app.push_screen(Picker(tr("Too many files"), options, intro=intro), review_if_wanted)
        else:
            review_if_wanted(True)

    def action_fix_names(self) -> None:
        if self._report and self.offers("fix_names"):
            name = self._report.package.skill.file.name
            self.services.propose(lambda memory: plan_safe_names(memory, skill_named(memory, name)))
        elif self._report:
            self.services.tell(tr("Every name is safe for upload."))

    def action_add(self) -> None:
        """Ask for files to convert into the skill's references."""
        if self._report:
            self.app.push_screen(ReferencesScreen(self._report.package.skill.file.name, self._report.package.name))

    def action_distil(self) -> None:
        if self._report:
            self.app.push_screen(DistilScreen(self._report.package.skill.file.name))

    def action_revise(self) -> None:
        if self._report:
            copy_revision(self.services, self._report.package.skill.file.name)

    def action_new(self) -> None:
        def keep_typed_name(text: str) -> None:
            self._typed = text

        def show_new_skill() -> None:
            self._skill_name, self._typed = f".claude/skills/{self._typed.strip()}/SKILL.md", ""
            self.on_mount()

        def propose_new_skill(confirmed: bool | None) -> None:
            if confirmed and (name := self._typed.strip()):
                self.services.propose(lambda memory: plan_new_skill(memory, name), show_new_skill)

        prompt = Prompt(tr("The new skill's name, such as glaze-tutor"), self._typed, keep_typed_name, one_line=True)
        self.app.push_screen(prompt, propose_new_skill)

    def action_switch(self) -> None:
        def switch_to_skill(name: str | None) -> None:
            self._skill_name = name or self._skill_name
            self.on_mount()

        if self._report:
            memory = self._report.package.memory
            options = [
                Option(skill_name(memory.read(s.file)), s.file.name, tr("your own") if s.file.outside else "")
                for s in skills(memory)
            ]
            self.app.push_screen(Picker(tr("Show a skill"), options), switch_to_skill)

    def _show_report(self, report: _SkillReport | None) -> None:
        self._report, self._copies.display = report, report is not None
        if report is None:
            self._title.show(None)
            self._check.set_items([hint(tr("No skill yet. {} starts one."), SKILL.key("new"))])
        else:
            self._title.show(_name_and_gauge(report.package))
            width = max(10, *(len(state_of(copy)[0]) for copy in report.copies))
            self._copies.set_items([row for copy in report.copies for row in _rows_for_copy(copy, width)])
            errors = sum(each.severity is Severity.ERROR for each in report.findings)
            self._check.border_title = paint.title(
                tr_count("Check: {count:,} error", "Check: {count:,} errors", errors)
                if errors
                else tr("Check: ready to upload")
            )
            fine = Row[Finding](paint.text((tr("✓ Nothing stands in the way of an upload."), "success")))
            self._check.set_items([*map(_finding_row, report.findings)] or [fine], None)
        self.on_lazy_view_moved()
        self.key_bar.refresh()


def _name_and_gauge(package: Package) -> Text:
    file, budgets = package.skill.file, package.memory.workspace.config.budgets
    meter = meter_for(Layer.SKILL, file.path, package.memory.read(file).page.text, budgets)
    return paint.text((one_line(package.name), "bold"), "  ", paint.gauge(meter) if meter else "")


def _rows_for_copy(copy: Copy, width: int) -> list[Row[str]]:
    state, style = state_of(copy)
    label = paint.text((f"{copy.name:<12} ", "bold"), (f"{state:<{width}} ", style), one_line(copy.detail))
    return [
        Row(label, right=paint.muted(" ")),
        Row(paint.muted(f"{'':<13}{fit_path(copy.place, _WIDEST_PLACE)}"), right=paint.text(" ")),
    ]


def _finding_row(finding: Finding) -> Row[Finding]:
    name = one_line(finding.path.rpartition("/")[2])
    return Row(paint.text(SEVERITY_MARKS[finding.severity], (f" {name} ", "muted"), one_line(finding.message)), finding)


class ReferencesScreen(FilePicker):
    def __init__(self, name: str, title: str) -> None:
        super().__init__(tr("Add to {title}", title=title), tr("the originals are never changed"), WANTED)
        self._skill, self._skill_title = name, title

    def chosen(self, sources: list[Path]) -> None:
        """Convert the picked files, to add them to the skill's references."""
        screen = MaterialScreen(
            tr("Add to {skill_title}", skill_title=self._skill_title),
            sources,
            lambda memory, material: plan_add_references(memory, skill_named(memory, self._skill), material),
        )
        self.app.push_screen(screen, lambda applied: self.leave() if applied else None)
