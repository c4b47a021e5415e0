"""Shortening a skill: choosing the topics that move to its references, or asking Claude to distil it."""

from collections.abc import Sequence

from textual import events

from lamina.core.checks.budget import meter_for
from lamina.core.drafting.drafter import drafter_for
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill, skill_named
from lamina.core.messages import tr
from lamina.core.privacy.credentials import mask
from lamina.core.skills.api import (
    DistilAnswer,
    Movable,
    distil_request,
    movable_parts,
    plan_moves,
    read_distilled,
    suggested_moves,
)
from lamina.core.text.display import one_line
from lamina.core.text.markdown import Markdown
from lamina.core.workspace.config import Drafter
from lamina.core.workspace.layer import Layer
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.drafter import DrafterScreen
from lamina.tui.dialogs.list_screen import ListScreen, text_line
from lamina.tui.dialogs.tick_list import Ticking
from lamina.tui.keys.skills import DISTIL
from lamina.tui.skills.distilled import open_distilled
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.rows import Row


class DistilScreen(ListScreen[Movable], Ticking[Movable]):
    GROUPS = (DISTIL, keys.LEAVING)

    def __init__(self, name: str | None) -> None:
        super().__init__(tr("Shorten the skill"), tr("move topics out, or have Claude distil it"))
        self._skill_name = name
        self._skill: Skill | None = None
        self._page = Markdown("")
        self._parts: list[Movable] = []
        self.ticked = set()

    @property
    def tickable(self) -> list[Movable]:
        return self._parts

    def offers(self, action: str) -> bool:
        return bool(self._parts) or action in ("back", "copy_prompt", "drafter")

    def on_mount(self) -> None:
        services = self.services

        def read_skill_and_parts() -> tuple[Skill, Markdown, list[Movable]]:
            memory = services.fresh_memory()
            skill = skill_named(memory, self._skill_name)
            return skill, (page := memory.read(skill.file).page), movable_parts(memory, page)

        in_background(self, read_skill_and_parts, lambda found: self._show_parts(*found), replacing="parts")

    def memory_changed(self, memory: Memory) -> None:
        self.on_mount()

    def on_paste(self, event: events.Paste) -> None:
        self._open(event.text)

    def describe(self, value: Movable) -> tuple[str, Sequence[DiffLine]]:
        about = tr("In a reference, Claude reads this only when it is needed. One line in the skill says when.")
        return value.topic.heading, [text_line(about, "muted"), text_line(""), *map(text_line, map(mask, value.body))]

    def action_go_on(self) -> None:
        """Preview moving the ticked topics."""
        skill, page, parts = self._skill, self._page, [part for part in self._parts if part in self.ticked]
        if skill and parts:
            self.services.propose(lambda memory: plan_moves(memory, skill, page, parts), lambda: self.leave(True))
        elif skill:
            self.services.tell(tr("Nothing is ticked."))

    def action_copy_prompt(self) -> None:
        services = self.services

        def copy(request: str) -> None:
            advice = tr("Paste it into a chat, then paste Claude's answer on this screen.")
            services.copy(request, lambda copied: services.tell(f"{copied.message}\n{advice}"))

        in_background(self, lambda: self._request(services.fresh_memory()), copy, replacing="request")

    def action_drafter(self) -> None:
        """Show what the user's drafter or agent would be sent, and send it if they agree."""
        services = self.services

        def find_drafter_and_write() -> tuple[Drafter, str]:
            return drafter_for(services.workspace, ()), self._request(services.fresh_memory())

        def offer_to_send(found: tuple[Drafter, str]) -> None:
            screen = DrafterScreen(found[0], lambda _: [found[1]], read_distilled)
            services.push_screen(screen, lambda answers: self._open(answers[0]) if answers and answers[0] else None)

        in_background(self, find_drafter_and_write, offer_to_send, replacing="request")

    def draw_rows(self) -> None:
        assert self._skill
        rows: list[Row[Movable]] = []
        for at, part in enumerate(self._parts):
            if at == 0 or part.is_a_topic != self._parts[at - 1].is_a_topic:
                title = tr("Topics, oldest first") if part.is_a_topic else tr("Other sections")
                rows.append(Row(paint.text((title, "subheading"))))
            label = paint.text(self.tick_mark(part), one_line(part.topic.title))
            rows.append(Row(label, part, paint.muted(f"−{part.saves}")))
        nothing = Row[Movable](paint.muted(tr("The skill has no topics to move yet.")))
        moving = tr("Moving out: {ticked} of {total}", ticked=len(self.ticked), total=len(self._parts))
        self.show_rows(rows or [nothing], moving if rows else "")
        budgets = self.services.workspace.config.budgets
        if meter := meter_for(Layer.SKILL, self._skill.file.path, self._page.text, budgets):
            after = meter._replace(used=meter.used - sum(part.saves for part in self.ticked))
            before = tr("Now {used:,} lines. After this, about ", used=meter.used) if self.ticked else ""
            self.state.show(paint.text((before, "muted"), paint.gauge(after)))

    def _request(self, memory: Memory) -> str:
        return distil_request(memory, skill_named(memory, self._skill_name))

    def _open(self, answer: str | DistilAnswer) -> None:
        open_distilled(self.services, answer, lambda: self.leave(True))

    def _show_parts(self, skill: Skill, page: Markdown, parts: list[Movable]) -> None:
        if self._skill is None or page.text != self._page.text:
            self._skill, self._page, self._parts = skill, page, parts
            self.ticked = set(suggested_moves(page, parts, self.services.workspace.config.budgets.skill_lines))
            self.draw_rows()
