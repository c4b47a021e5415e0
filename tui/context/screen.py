"""Copying the context, and seeing what it took and what it left out."""

from rich.text import Text
from textual.app import ComposeResult

from lamina.core.context.api import ABOUT, OFF_BY_DEFAULT, About, Audience, Context, ContextSection, build_context
from lamina.core.desktop.clipboard import Copied
from lamina.core.layers.memory import Memory
from lamina.core.text.display import printable
from lamina.core.text.markdown import Markdown
from lamina.core.text.tokens import compact
from lamina.core.text.words import counted
from lamina.core.workspace.storage import store
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.prompt import ask_for_a_line
from lamina.tui.exercises.cycle import offer_next_exercise
from lamina.tui.finder import finder_of
from lamina.tui.keys.search import CONTEXT
from lamina.tui.undo.undo_redo import undo
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Reading
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.rows import Row, RowList, invitation
from lamina.tui.widgets.split import Split

_BUDGETS = (500, 1_000, 2_000, 4_000, 6_000, 8_000, 12_000, 16_000, 24_000, 32_000, 64_000, 128_000)


class ContextScreen(Base[None]):
    GROUPS = (CONTEXT, keys.LEAVING)

    def __init__(self, *, after_wrap_up: bool = False, topic: str = "") -> None:
        """Set up the screen. It copies the context at once, except after a wrap-up, when it only offers to."""
        super().__init__()
        self._after_wrap_up, self._copy_when_built = after_wrap_up, not after_wrap_up
        self._topic, self._is_new_topic = topic, bool(topic)
        self._off = set(OFF_BY_DEFAULT)
        self._budget: int | None = None
        self._audience: Audience = "chat"
        self._built: Context | None = None
        self._building = False
        self._outcome = Line()
        self._sections = RowList[ContextSection](classes="box minor")
        self._text = DocumentView(classes="box major", focusable=False, has_cursor=False)
        self._text.border_title = paint.title("The text")

    def compose(self) -> ComposeResult:
        yield self.heading("Wrapped up" if self._after_wrap_up else "Copy context", "for the next session")
        yield from (self._outcome, Split(self._sections, self._text), self.key_bar)

    def offers(self, action: str) -> bool:
        if action == "undo":
            return self._after_wrap_up
        return self._built is None or self._sections.value is not None or action in ("about", "back")

    def on_mount(self) -> None:
        copy_key, undo_key = (CONTEXT.key("copy"), "key"), (CONTEXT.key("undo"), "key")
        saved = paint.text(
            ("✓ Saved. ", "success"), copy_key, " copies the context; ", undo_key, " undoes the wrap-up."
        )
        self._outcome.show(saved if self._after_wrap_up else paint.muted("Copying…"))
        self._build_in_background()

    def memory_changed(self, memory: Memory) -> None:
        self._build_in_background()

    def on_lazy_view_moved(self) -> None:
        section, reading = self._sections.value, self._text.reading
        if section and reading:
            starts = (
                each.start for each in reading.page.sections if each.level == 2 and each.title.startswith(section.title)
            )
            if (start := next(starts, None)) is not None:
                self._text.go_to_line(start + 1)

    def on_lazy_view_chosen(self) -> None:
        self.action_toggle_section()

    def action_back(self) -> None:
        self.leave()
        if self._after_wrap_up:
            offer_next_exercise(self.services)

    def action_copy(self) -> None:
        if self._sections.way_on:  # Enter comes here before it reaches the list
            self._sections.action_choose()
            return
        self._copy_when_ready()

    def _copy_when_ready(self) -> None:
        self._copy_when_built = self._building
        if self._built and not self._building:
            if self._built.text:
                self.services.copy(self._built.text, self._report_copy)
            else:
                self._outcome.show(paint.text(("There is nothing to copy yet.", "warning")))

    def action_toggle_section(self) -> None:
        if section := self._sections.value:
            self._off ^= {section.key}
            self._rebuild_after_change()

    def action_budget(self, by: int) -> None:
        """Raise or lower the token budget by one step."""
        now = self._budget or (self._built.budget if self._built else 0)
        beyond = [budget for budget in (_BUDGETS if by > 0 else _BUDGETS[::-1]) if (budget - now) * by > 0]
        if now and beyond:
            self._budget = beyond[0]
            self._rebuild_after_change()

    def action_audience(self) -> None:
        """Switch the context between a chat and Claude Code."""
        self._audience = "code" if self._audience == "chat" else "chat"
        self._rebuild_after_change()

    def action_about(self) -> None:
        """Ask for the next session's topic."""

        def set_topic(topic: str) -> None:
            self._topic, self._is_new_topic = topic, True
            self._rebuild_after_change()

        ask_for_a_line(self.app, "What is the next session about?", self._topic, set_topic)

    def action_save(self) -> None:
        path, context = self.services.workspace.data / "context.md", self._built
        if context:
            saved = paint.text(("✓ Saved to ", "success"), str(path))
            in_background(
                self, lambda: store(path, printable(context.text).encode()), lambda _: self._outcome.show(saved)
            )

    def action_undo(self) -> None:
        if self._after_wrap_up:
            self.leave()
            undo(self.services)

    def _rebuild_after_change(self) -> None:
        self._outcome.show(paint.text(("Changed. ", "warning"), (CONTEXT.key("copy"), "key"), " copies it."))
        self._build_in_background()

    def _build_in_background(self) -> None:
        services, settings = self.services, (self._budget, self._audience, frozenset(self._off))
        topic, finder = self._topic, finder_of(services) if self._topic else None

        def read_context() -> tuple[Context, Reading]:
            memory, about = services.fresh_memory(), None
            if finder:
                with services.progress("Indexing") as progress:
                    services.index.current(memory, progress)
                    services.index.catch_up(memory, services.library, progress)
                about = About(topic, services.index, finder.ready_meaning())
            context = build_context(memory, *settings, about)
            return context, Reading(Markdown(context.text))

        self._building = True
        in_background(self, read_context, lambda built: self._show_context(*built), replacing="context")

    def _show_context(self, context: Context, reading: Reading) -> None:
        self._built, self._building = context, False
        self._sections.border_title = paint.title(
            f"About {context.tokens:,} of {context.budget:,} tokens, estimated · for {self._audience}"
        )
        sections = sorted(filter(_is_worth_listing, context.sections), key=lambda each: each.key != ABOUT)
        rows = [*(_section_row(each, context) for each in sections), *_omitted_rows(context)]
        if not rows:
            rows = [invitation("{} wraps up, and writes the first status.", "wrap_up")]
        self._text.show(reading)
        if self._is_new_topic:
            self._is_new_topic = False
            self._sections.set_items(rows)
            self.on_lazy_view_moved()
        else:
            self._sections.update_rows(rows, lambda each: each.key)
        self.key_bar.refresh()
        if self._copy_when_built:
            self._copy_when_ready()

    def _report_copy(self, copied: Copied) -> None:
        if copied.confirmed:
            self._outcome.show(paint.text((f"✓ {copied.message}", "success")))
        else:
            doubt = (f"{copied.message} If it does not paste, ", "warning")
            self._outcome.show(paint.text(doubt, (CONTEXT.key("save"), "key"), (" saves a file.", "warning")))


def _is_worth_listing(section: ContextSection) -> bool:
    return bool(section.wanted) or section.key == ABOUT


def _section_row(section: ContextSection, context: Context) -> Row[ContextSection]:
    tick = ("☑ ", "success") if section.switched_on else ("☐ ", "muted")
    label = paint.text(tick, (section.title, "" if section.tokens else "muted"))
    if any(each.section == section.key and each.reason == "topic" for each in context.omitted):
        return Row(label, section, paint.muted("only on the topic"))
    if section.key == ABOUT and section.switched_on and not section.tokens:
        return Row(label, section, paint.muted("nothing to add"))
    if not section.wanted or not section.switched_on:
        return Row(label, section, paint.muted(f"off · {compact(section.wanted)}" if section.wanted else "empty"))
    cut = any(each.section == section.key and each.reason == "budget" for each in context.omitted)
    cost = paint.text(
        (f"{compact(section.tokens)}{f' of {compact(section.wanted)}' if cut else ''} ", "warning" if cut else "muted")
    )
    return Row(label, section, paint.text(cost, paint.bar(section.tokens / max(1, context.tokens), "primary", 6)))


def _omitted_rows(context: Context) -> list[Row[ContextSection]]:
    rows: list[Row[ContextSection]] = [
        Row(paint.text(f"  {each.path}"), right=paint.muted(compact(each.tokens)))
        for each in context.omitted
        if each.path
    ]
    if held := sum(each.reason == "sensitivity" for each in context.omitted):
        rows.insert(0, Row(paint.text(f"  {counted(held, 'file')} tagged as sensitive")))
    if context.redactions:
        rows.insert(0, Row(paint.text("  Personal data in the exercise")))
    return [Row(Text()), Row(paint.text(("Left out, wholly or in part", "subheading"))), *rows] if rows else []
