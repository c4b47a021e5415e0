"""What Claude sees: each part of a session's start with its cost and its text, to copy, trim or switch off."""

from textual.app import ComposeResult

from lamina.core.context.api import ClientPart, ContextSection
from lamina.core.desktop.clipboard import Copied
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.text.display import printable
from lamina.core.workspace.storage import store
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.context import changing
from lamina.tui.context.rows import Part, identity, rows_of, title_of
from lamina.tui.context.sight import READERS, Choices, Sight, read_sight
from lamina.tui.dialogs.prompt import ask_for_a_line
from lamina.tui.exercises.cycle import offer_next_exercise
from lamina.tui.finder import finder_of
from lamina.tui.keys import Command
from lamina.tui.keys.search import CONTEXT
from lamina.tui.undo.undo_redo import redo, undo
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Selection
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.rows import RowList
from lamina.tui.widgets.split import Split

_BUDGETS = (500, 1_000, 2_000, 4_000, 6_000, 8_000, 12_000, 16_000, 24_000, 32_000, 64_000, 128_000)


class ContextScreen(Base[None]):
    GROUPS = (CONTEXT, keys.LEAVING)
    CSS_PATH = "screen.tcss"

    def __init__(self, *, after_wrap_up: bool = False, topic: str = "") -> None:
        """Set up the screen. It copies the context at once, except after a wrap-up, when it only offers to."""
        super().__init__()
        self._after_wrap_up, self._copy_when_built = after_wrap_up, not after_wrap_up
        self._choices, self._starts_at_the_top = Choices(topic=topic), True
        self._sight: Sight | None = None
        self._building = self._has_kept_a_change = False
        self._outcome = Line()
        self._parts = RowList[Part](classes="box minor")
        self._text = DocumentView(classes="box major", focusable=False, has_cursor=False)

    def compose(self) -> ComposeResult:
        yield self.heading(
            tr("Wrapped up") if self._after_wrap_up else tr("What Claude sees"), tr("in the next session")
        )
        yield from (self._outcome, Split(self._parts, self._text), self.key_bar)

    @property
    def selection(self) -> Selection | None:
        part = self._parts.value
        if isinstance(part, ClientPart):
            return Selection(part.document.path, 1, part.title)
        return Selection(*part.source, part.title) if part and part.source else None

    @property
    def viewer(self) -> DocumentView:
        return self._text

    @property
    def _is_the_start(self) -> bool:
        return self._choices.reader == "code" and not self._choices.topic

    @property
    def _is_kept(self) -> bool:
        """True if a change to the selected part holds for every session, and not only for this copy."""
        return self._is_the_start or isinstance(self._parts.value, ClientPart)

    def offers(self, action: str) -> bool:
        if action == "undo":
            return self._after_wrap_up or self._has_kept_a_change
        if self._parts.value is None:
            return action in ("audience", "about", "back") or (action == "copy" and not self._parts.way_on)
        if action == "trim" or action.startswith("budget"):
            return self._is_kept == (action == "trim")
        return action != "edit" or (self._is_kept and self.selection is not None)

    def bar_commands(self) -> list[Command]:
        other = tr("For {reader}", reader=tr(READERS[self._sight.next_reader])) if self._sight else ""
        return keys.retitled(super().bar_commands(), {"audience": other})

    def on_mount(self) -> None:
        copy_key, undo_key = (CONTEXT.key("copy"), "key"), (CONTEXT.key("undo"), "key")
        keys_told = paint.filled(
            tr("{copy} copies the context; {undo} undoes the wrap-up."), copy=copy_key, undo=undo_key
        )
        saved = paint.text((tr("✓ Saved. "), "success"), keys_told)
        self._outcome.show(saved if self._after_wrap_up else paint.muted(tr("Copying…")))
        self._build_in_background()

    def memory_changed(self, memory: Memory) -> None:
        self._build_in_background()

    def on_lazy_view_moved(self) -> None:
        """Show the selected part: its place in Lamina's text, or the file that Claude Code loads."""
        part, sight = self._parts.value, self._sight
        self.key_bar.refresh()
        if sight and isinstance(part, ClientPart):
            paint.set_border_titles(self._text, part.title)
            self._text.load_reading(lambda: sight.reading_of(part))
        elif sight:
            paint.set_border_titles(self._text, tr("The exact start text") if sight.is_the_start else tr("The text"))
            headings = (each for each in sight.reading.page.sections if each.level == 2)
            start = next((each.start + 1 for each in headings if part and each.title.startswith(part.title)), None)
            self._text.show_now(sight.reading, start)

    def on_lazy_view_chosen(self) -> None:
        self.action_toggle_section()

    def action_back(self) -> None:
        self.leave()
        if self._after_wrap_up:
            offer_next_exercise(self.services)

    def action_copy(self) -> None:
        if self._parts.way_on:  # Enter comes here before it reaches the list
            self._parts.action_choose()
            return
        self._copy_when_ready()

    def _copy_when_ready(self) -> None:
        self._copy_when_built = self._building
        if self._sight and not self._building:
            if self._sight.context.text:
                self.services.copy(self._sight.context.text, self._report_copy)
            else:
                self._outcome.show(paint.text((tr("There is nothing to copy yet."), "warning")))

    def action_toggle_section(self) -> None:
        part = self._parts.value
        if part is None or self._starts_at_the_top:
            return
        if isinstance(part, ContextSection) and not self._is_kept:
            self._choose(self._choices._replace(off=self._choices.off ^ {part.key}))
        else:
            changing.switch(self.services, part, self._report_kept)

    def action_trim(self) -> None:
        if not self._is_kept:
            self.action_budget(-1)
        elif (part := self._parts.value) and not self._starts_at_the_top:
            changing.trim(self.services, part, self._report_kept)

    def action_budget(self, by: int) -> None:
        """Raise or lower this copy's budget by one step. The start text has a limit for each part instead."""
        if self._is_the_start:
            self.action_trim()
            return
        now = self._choices.budget or (self._sight.context.budget if self._sight else 0)
        beyond = [budget for budget in (_BUDGETS if by > 0 else _BUDGETS[::-1]) if (budget - now) * by > 0]
        if now and beyond:
            self._choose(self._choices._replace(budget=beyond[0]))

    def action_audience(self) -> None:
        """Change to the next reader."""
        if self._sight and self._sight.reader == self._choices.reader:
            self._starts_at_the_top = True
            self._choose(self._choices._replace(reader=self._sight.next_reader))

    def action_about(self) -> None:
        """Ask for the next session's topic."""

        def set_topic(topic: str) -> None:
            self._starts_at_the_top = True
            self._choose(self._choices._replace(topic=topic))

        ask_for_a_line(self.app, tr("What is the next session about?"), self._choices.topic, set_topic)

    def action_save(self) -> None:
        path, sight = self.services.workspace.data / "context.md", self._sight
        if sight:
            saved, text = paint.text((tr("✓ Saved to "), "success"), str(path)), printable(sight.context.text)
            in_background(self, lambda: store(path, text.encode()), lambda _: self._outcome.show(saved))

    def action_undo(self) -> None:
        if self._after_wrap_up and not self._has_kept_a_change:
            self.leave()
        self._outcome.show(None)
        undo(self.services)

    def action_redo(self) -> None:
        redo(self.services)

    def _choose(self, choices: Choices) -> None:
        self._choices = choices
        changed = "" if self._starts_at_the_top else tr("Changed, for this copy only. ")
        self._outcome.show(
            paint.text((changed, "warning"), paint.filled(tr("{key} copies it."), key=(CONTEXT.key("copy"), "key")))
        )
        self._build_in_background()

    def _build_in_background(self) -> None:
        services, choices = self.services, self._choices
        finder = finder_of(services) if choices.topic else None
        self._building = True
        in_background(self, lambda: read_sight(services, choices, finder), self._show_sight, replacing="context")

    def _show_sight(self, sight: Sight) -> None:
        self._sight, self._building = sight, False
        self._choices = self._choices._replace(reader=sight.reader)
        self._parts.border_title = paint.title(title_of(sight))
        if self._starts_at_the_top:
            self._starts_at_the_top = False
            self._parts.set_items(rows_of(sight))
        else:
            self._parts.update_rows(rows_of(sight), identity)
        self.on_lazy_view_moved()
        if self._copy_when_built:
            self._copy_when_ready()
        elif self._parts.way_on and not self._after_wrap_up:  # Enter does something else here
            self._outcome.show(None)

    def _report_kept(self) -> None:
        self._has_kept_a_change = True
        self._outcome.show(paint.text((tr("✓ Changed, for every session of Claude Code from now on."), "success")))

    def _report_copy(self, copied: Copied) -> None:
        if copied.confirmed:
            self._outcome.show(paint.text((f"✓ {copied.message}", "success")))
        else:
            advice = paint.filled(
                tr("If it does not paste, {key} saves a file."), "warning", key=(CONTEXT.key("save"), "key")
            )
            self._outcome.show(paint.text((f"{copied.message} ", "warning"), advice))
