"""What prompts have recalled, and all that they could: each can be stopped, or made global."""

from collections.abc import Sequence

from lamina.core import clock
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.recall.api import Listed, is_switched_on, listing, plan_global, plan_stop, plan_switch, would_recall
from lamina.core.text.dates.parse import elapsed
from lamina.core.text.display import one_line
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.list_screen import ListScreen, text_line
from lamina.tui.dialogs.prompt import Prompt
from lamina.tui.keys import Command
from lamina.tui.keys.recall import RECALL
from lamina.tui.reader.screen import ReaderScreen
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.document_view import Selection
from lamina.tui.widgets.inline import inline
from lamina.tui.widgets.rows import Row, invitation

_NOTHING = to_translate("There is no lesson, fact or decision to recall yet. {} stores one.")
_RECALLED, _STOPPED, _GLOBAL, _OTHERS, _IN_THE_RULES = _GROUPS = (
    to_translate("Recalled"),
    to_translate("Stopped"),
    to_translate("Global"),
    to_translate("Not recalled lately"),
    to_translate("In the rules, which Claude has already"),
)


class RecallScreen(ListScreen[Listed]):
    GROUPS = (RECALL, keys.LEAVING)
    DEFAULT_CSS = """
    RecallScreen.-narrow .split > .major { height: 3fr; }
    RecallScreen.-narrow .split > .minor { height: 2fr; }
    """

    def __init__(self) -> None:
        super().__init__(tr("Recall"), tr("the lessons that go with a prompt"))
        self._is_on = True
        for box in (self.rows, self.detail):  # titles are long here, and texts short
            box.toggle_class("major", "minor")
        self._typed = self._tried = ""

    @property
    def selection(self) -> Selection | None:
        found = self.rows.value and self.rows.value.recallable
        return Selection(self.services.workspace.locate(found.name), found.line, found.text) if found else None

    def on_mount(self) -> None:
        self.rows.show_waiting(tr("Reading the lessons…"))
        self._load()

    def memory_changed(self, memory: Memory) -> None:
        self._load()

    def sessions_changed(self) -> None:
        self._load()

    def offers(self, action: str) -> bool:
        return action in ("switch", "back") or self.rows.value is not None

    def bar_commands(self) -> list[Command]:
        current = self.rows.value
        titles = {
            "silence": tr("Recall again") if current and current.is_stopped else "",
            "everywhere": tr("Not global") if current and current.is_global else "",
            "switch": "" if self._is_on else tr("Switch on"),
        }
        return keys.retitled(super().bar_commands(), titles)

    def describe(self, value: Listed) -> tuple[str, Sequence[DiffLine]]:
        found, sessions = value.recallable, {each.session for each in value.recalls}
        about = [
            found.kind_label.capitalize() if found.is_reviewed else tr("Unreviewed {kind}", kind=found.kind_label),
            found.day,
            tr_count("recalled in {count:,} session", "recalled in {count:,} sessions", len(sessions))
            if sessions
            else "",
            "" if found.is_quoted else tr("too long to quote, so Claude gets its title and place"),
        ]
        text = (DiffLine(inline(line)) for line in found.text.split("\n"))
        return found.place, [text_line(" · ".join(filter(None, about)), "muted"), text_line(""), *text]

    def on_lazy_view_chosen(self) -> None:
        current, memory = self.rows.value, self.services.memory
        if current and memory and memory.has(current.recallable.name):
            self.app.push_screen(ReaderScreen(current.recallable.name, current.recallable.line))
        else:  # a global lesson, which is in no file of the project
            self.action_edit()

    def action_silence(self) -> None:
        if current := self.rows.value:
            self.services.propose(lambda memory: plan_stop(memory, current.recallable, take_back=current.is_stopped))

    def action_everywhere(self) -> None:
        if current := self.rows.value:
            self.services.propose(lambda memory: plan_global(memory, current.recallable, take_back=current.is_global))

    def action_switch(self) -> None:
        is_wanted = not self._is_on
        self.services.propose(lambda memory: plan_switch(memory, is_wanted))

    def action_try_prompt(self) -> None:
        def keep(text: str) -> None:
            self._typed = text

        def try_it(is_confirmed: bool | None) -> None:
            if is_confirmed:
                self._tried = self._typed.strip()
                self._load(to_the_top=True)

        self.app.push_screen(
            Prompt(tr("A prompt to try"), self._typed, keep, one_line=True, is_a_suggestion=True), try_it
        )

    def _load(self, *, to_the_top: bool = False) -> None:
        services, tried = self.services, self._tried

        def read() -> tuple[list[Listed], list[str], bool]:
            memory = services.current_memory()
            brought = [each.key for each in would_recall(memory, tried)] if tried else []
            return listing(memory), brought, is_switched_on(memory.workspace)

        def show(loaded: tuple[list[Listed], list[str], bool]) -> None:
            self._show(*loaded)
            if to_the_top:
                self.rows.action_top()

        in_background(self, read, show, replacing="recall")

    def _show(self, listed: list[Listed], brought: list[str], is_on: bool) -> None:
        self._is_on = is_on
        groups: dict[str, list[Listed]] = {}
        if self._tried:
            found = [each for key in brought for each in listed if each.recallable.key == key]
            prompt = one_line(self._tried)
            title = (
                tr("“{prompt}” would recall", prompt=prompt)
                if found
                else tr("“{prompt}” would recall nothing", prompt=prompt)
            )
            groups[title] = found
        rest = [each for each in listed if each.recallable.key not in brought]
        groups |= {tr(name): own for name in _GROUPS if (own := [each for each in rest if _group_of(each) == name])}
        rows: list[Row[Listed]] = []
        for name, own in groups.items():
            rows += [Row(paint.text((name, "subheading"))), *map(_row, own)]
        off = tr("Recall is off, so prompts get nothing. {key} switches it on.", key=RECALL.key("switch"))
        self.state.show(None if is_on else paint.text((off, "warning")))
        recalled = sum(bool(each.recalls) for each in listed)
        self.rows.border_title = paint.title(
            tr("{recalled:,} of {total:,} recalled", recalled=recalled, total=len(listed)) if listed else ""
        )
        self.rows.update_rows(rows or [invitation(tr(_NOTHING), "remember")], lambda each: each.recallable.key)
        self.on_lazy_view_moved()


def _group_of(listed: Listed) -> str:
    if listed.is_stopped or listed.recalls:
        return _STOPPED if listed.is_stopped else _RECALLED
    return _GLOBAL if listed.is_global else _IN_THE_RULES if listed.is_in_the_rules else _OTHERS


def _row(listed: Listed) -> Row[Listed]:
    last = elapsed(listed.recalls[0].time, clock.now()) if listed.recalls else ""
    marks = " · ".join(filter(None, [tr("global") if listed.is_global else "", last]))
    title = (one_line(listed.recallable.title), "muted" if listed.is_stopped else "")
    return Row(paint.text(" ", title), listed, paint.muted(marks))
