"""Distilling a skill, one step at a time."""

from collections.abc import Sequence

from lamina.core.checks.budget import meter_for
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill, overflow_path, skill_named
from lamina.core.skills.api import DistilStep, distil_steps_for, plan_distil, suggested_distil_steps
from lamina.core.text.display import one_line
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import counted, plain
from lamina.core.workspace.layer import Layer
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.list_screen import ListScreen, text_line
from lamina.tui.dialogs.tick_list import Ticking
from lamina.tui.keys.skills import DISTIL
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, hunk_lines
from lamina.tui.widgets.rows import Row


class DistilScreen(ListScreen[DistilStep], Ticking[DistilStep]):
    GROUPS = (DISTIL, keys.LEAVING)

    def __init__(self, name: str | None) -> None:
        super().__init__("Shorten the skill", "text is moved, never dropped")
        self._skill_name = name
        self._skill: Skill | None = None
        self._page = Markdown("")
        self._steps: list[DistilStep] = []
        self.ticked = set()

    @property
    def tickable(self) -> list[DistilStep]:
        return self._steps

    def offers(self, action: str) -> bool:
        return bool(self._steps) or action == "back"

    def on_mount(self) -> None:
        services = self.services

        def read_skill_and_steps() -> tuple[Skill, Markdown, list[DistilStep]]:
            memory = services.fresh_memory()
            skill = skill_named(memory, self._skill_name)
            return skill, (page := memory.read(skill.file).page), distil_steps_for(page)

        in_background(self, read_skill_and_steps, lambda found: self._show_steps(*found), replacing="steps")

    def memory_changed(self, memory: Memory) -> None:
        self.on_mount()

    def describe(self, value: DistilStep) -> tuple[str, Sequence[DiffLine]]:
        leaving = hunk_lines(f"-{line}" for span in value.spans for line in self._page.lines[slice(*span)])
        if value.kept:
            staying = [text_line("This stays", "subheading"), text_line(plain(value.kept), bullet=True)]
            return "A repeat", [*leaving, text_line(""), *staying]
        assert self._skill
        return f"To {overflow_path(self._skill.folder, value.section).relative_to(self._skill.folder)}", leaving

    def action_go_on(self) -> None:
        """Preview the ticked steps as one change."""
        skill, page, steps = self._skill, self._page, [step for step in self._steps if step in self.ticked]
        if skill and steps:
            self.services.propose(lambda memory: plan_distil(memory, skill, page, steps), lambda: self.leave(True))
        elif skill:
            self.services.tell("Nothing is ticked.")

    def _show_steps(self, skill: Skill, page: Markdown, steps: list[DistilStep]) -> None:
        if self._skill is None or page.text != self._page.text:
            self._skill, self._page, self._steps = skill, page, steps
            self.ticked = set(suggested_distil_steps(page, steps, self.services.workspace.config.budgets.skill_lines))
            self.draw_rows()

    def draw_rows(self) -> None:
        assert self._skill
        rows: list[Row[DistilStep]] = [
            Row(paint.text(self.tick_mark(step), one_line(step.title)), step, paint.muted(f"−{step.lines}"))
            for step in self._steps
        ]
        nothing = Row[DistilStep](paint.muted("There is nothing to shorten: no repeats, long lists or long passages."))
        self.show_rows(rows or [nothing], f"{len(self.ticked)} of {counted(len(rows), 'step')}" if rows else "")
        budgets = self.services.workspace.config.budgets
        if meter := meter_for(Layer.SKILL, self._skill.file.path, self._page.text, budgets):
            after = meter._replace(used=meter.used - sum(step.lines for step in self.ticked))
            before = f"Now {meter.used:,} lines. After this, about " if self.ticked else ""
            self.state.show(paint.text((before, "muted"), paint.gauge(after)))
