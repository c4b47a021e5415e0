"""Finishing an exercise, second step: each line of the summary beside what the skill already says."""

from collections.abc import Sequence
from itertools import groupby

from lamina.core.checks.budget import Level, Meter, meter_for
from lamina.core.exercises.api import Finishing, LessonChoice, LessonProposal, proposals_for
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skill_path
from lamina.core.layers.summary import Summary, heading
from lamina.core.messages import current_language, to_translate, tr, tr_count
from lamina.core.text.display import one_line
from lamina.core.workspace.layer import Layer
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.list_screen import ListScreen, text_line
from lamina.tui.exercises.move_on import move_on
from lamina.tui.keys.exercises import LESSONS
from lamina.tui.skills.distil import DistilScreen
from lamina.tui.skills.lesson_lines import lesson_lines
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.inline import inline
from lamina.tui.widgets.rows import Row

_MARKS = {
    LessonChoice.ADD: (to_translate("+ add"), "success"),
    LessonChoice.MERGE: (to_translate("= merge"), "primary"),
    LessonChoice.SUPERSEDE: (to_translate("↻ replace"), "warning"),
    LessonChoice.SKIP: (to_translate("○ skip"), "muted"),
}
_RELATIONS = {
    "duplicate": to_translate("Already said"),
    "similar": to_translate("Similar"),
    "contradiction": to_translate("It contradicts"),
}
_REMARKS = {"contradiction": (to_translate("conflict"), "error"), "similar": (to_translate("similar"), "warning")}
_MARK_WIDTH = 11


class LessonsScreen(ListScreen[LessonProposal]):
    GROUPS = (LESSONS, keys.LEAVING)

    def __init__(self, summary: Summary, decisions: dict[str, str]) -> None:
        """Set up the screen. `decisions` outlives it, so going back to the summary loses none."""
        super().__init__(tr("Finish the exercise"), tr("2 of 2: what the skill gains"))
        self._summary, self._decisions = summary, decisions
        self._proposals: list[LessonProposal] = []
        self._meter: Meter | None = None

    def offers(self, action: str) -> bool:
        proposal = self.rows.value
        if action == "distil":
            return self._meter is not None and self._meter.level >= Level.WARN
        if "merge" in action or "supersede" in action:
            choice = LessonChoice.MERGE if "merge" in action else LessonChoice.SUPERSEDE
            return proposal is not None and proposal.allows(choice)
        return True

    def on_mount(self) -> None:
        services = self.services

        def read_proposals() -> tuple[list[LessonProposal], Meter | None]:
            memory = services.fresh_memory()
            skill = memory.at(path := skill_path(memory))
            meter = meter_for(Layer.SKILL, path, skill.page.text if skill else "", memory.workspace.config.budgets)
            return proposals_for(memory, self._summary), meter

        def show_proposals(found: tuple[list[LessonProposal], Meter | None]) -> None:
            self._proposals, self._meter = found
            self._draw_lessons()

        in_background(self, read_proposals, show_proposals, replacing="proposals")

    def memory_changed(self, memory: Memory) -> None:
        self.on_mount()

    def on_lazy_view_chosen(self) -> None:
        if proposal := self.rows.value:
            self.action_choose(
                LessonChoice.SKIP if self._current_choice(proposal) is LessonChoice.ADD else LessonChoice.ADD
            )

    def describe(self, value: LessonProposal) -> tuple[str, Sequence[DiffLine]]:
        lines = [*lesson_lines(value.text), text_line("")]
        if value.repeats and value.allows(LessonChoice.MERGE):
            times, key = value.repeats.lesson.times + 1, LESSONS.key("choose('merge')")
            if self._current_choice(value) is LessonChoice.MERGE:
                said = tr("It is counted as the mistake below, now seen {times} times.", times=times)
            else:
                said = tr("Is it the same as the first mistake below? {key} counts it.", key=key)
            lines += [text_line(said, "warning"), text_line("")]
        for clash in value.clashes[:4]:
            style = "error" if clash.check == "contradiction" else "subheading"
            label = paint.text(
                (tr(_RELATIONS[clash.check]), style),
                (f"  {clash.stored.document.path.name}:{clash.stored.line}", "muted"),
            )
            lines += [DiffLine(label), *lesson_lines(clash.stored.text)]
        if related := [each.found.lesson for each in value.matches if not each.relation]:
            lines.append(text_line(tr("On this subject, the skill says"), "subheading"))
        lines += [line for each in related for line in lesson_lines(each.text)]
        if not value.clashes and not related:
            lines.append(text_line(tr("The skill says nothing on this yet."), "muted"))
        return tr("For {section}", section=value.section), lines

    def action_choose(self, name: str) -> None:
        """Add, merge, supersede or skip the selected lesson."""
        proposal, choice = self.rows.value, LessonChoice(name)
        if proposal and proposal.allows(choice):
            self._decisions[proposal.text] = choice
            self._draw_lessons()
            self.rows.action_move(1)
        elif proposal:
            self.services.tell(
                tr("Nothing in the skill is close enough to merge it with.")
                if choice is LessonChoice.MERGE
                else tr("Nothing in the skill is close enough to supersede it with.")
            )

    def action_distil(self) -> None:
        self.app.push_screen(DistilScreen(None))

    def action_go_on(self) -> None:
        """Go on to what comes next, with these choices."""
        summary, chosen = self._summary, {each.text: self._current_choice(each) for each in self._proposals}

        def proposals_with_choices(memory: Memory) -> list[tuple[LessonProposal, LessonChoice]]:
            return [(each, chosen.get(each.text, LessonChoice.SKIP)) for each in proposals_for(memory, summary)]

        if chosen:
            move_on(self.services, Finishing(summary, proposals_with_choices), lambda: self.leave(True))

    def _current_choice(self, proposal: LessonProposal) -> LessonChoice:
        choice = LessonChoice(self._decisions.get(proposal.text, proposal.suggested))
        return choice if proposal.allows(choice) else proposal.suggested

    def _mark_for(self, proposal: LessonProposal) -> tuple[str, str]:
        choice = self._current_choice(proposal)
        if choice is LessonChoice.MERGE and proposal.repeats:
            return tr("= seen ×{times}", times=proposal.repeats.lesson.times + 1).ljust(_MARK_WIDTH), "primary"
        mark, style = _MARKS[choice]
        return tr(mark).ljust(_MARK_WIDTH), style

    def _draw_lessons(self) -> None:
        rows: list[Row[LessonProposal]] = []
        for part, members in groupby(self._proposals, lambda each: each.part):
            rows.append(Row(paint.text((heading(part, current_language()), "subheading"))))
            for each in members:
                label = paint.text(self._mark_for(each), " ", inline(one_line(each.text[:300])))
                remark, style = _REMARKS.get(each.check, ("", ""))
                rows.append(Row(label, each, paint.text((tr(remark), style))))
        self.show_rows(rows, tr_count("{count:,} lesson", "{count:,} lessons", len(self._proposals)))
        if self._meter:
            gained = sum(
                each.text.count("\n") + 1 for each in self._proposals if self._current_choice(each) is LessonChoice.ADD
            )
            after = self._meter._replace(used=self._meter.used + gained)
            room = f"  {tr('Its oldest topics will move to references.')}" * (after.level is Level.OVER)
            self.state.show(paint.text((tr("The skill after this: "), "muted"), paint.gauge(after), (room, "muted")))
