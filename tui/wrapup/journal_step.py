"""The journal step: six fields of items, the status's open items, and the evidence for the selected one."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.geometry import Region
from textual.message import Message
from textual.widget import Widget

from lamina.core.drafting.answer import Answer
from lamina.core.drafting.drafter import DRAFTED, read_draft_answer
from lamina.core.drafting.line import DraftLine
from lamina.core.errors import UserError
from lamina.core.layers.draft import Draft, items_as_lines, items_from_lines
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.text.headings import Topic
from lamina.core.text.words import coverage, fingerprint
from lamina.core.workspace.config import Drafter
from lamina.core.wrapup.api import Prefill, request_for
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.drafter import DrafterScreen
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.keys.wrapup import JOURNAL_STEP
from lamina.tui.reader.screen import ReaderScreen
from lamina.tui.services import services_of
from lamina.tui.sessions.one_session import SessionScreen
from lamina.tui.widgets import paint
from lamina.tui.widgets.line import Line
from lamina.tui.wrapup.evidence import evidence_of_item, evidence_of_line
from lamina.tui.wrapup.item_field import LABELS, OFF, ItemField, Items, Mark
from lamina.tui.wrapup.open_items import OpenItemList

PASTED = to_translate("the pasted answer")
_PROMPTS = {
    Topic.STATE: to_translate("Where does the work stand?"),
    Topic.SHIPPED: to_translate("What got done? One item per line."),
    Topic.DECISIONS: to_translate("What was chosen, and why?"),
    Topic.LEARNED: to_translate("What should Claude know next time?"),
    Topic.UNCLEAR: to_translate("What is still open?"),
    Topic.NEXT: to_translate("Where does the next session start?"),
}
_MARKS: dict[bool | None, Mark] = {True: ("✓", "success"), None: ("?", "warning"), False: ("•", "warning")}
_STILL_THE_SAME_LINE = 0.5
_LINES_AHEAD = 3


class JournalStep(Widget):
    GROUPS = (JOURNAL_STEP,)
    BINDINGS = keys.bindings(*GROUPS)

    class Changed(Message):
        """Posted when a line has been switched on or off."""

    class Answered(Message):
        """Posted with a model's answer, which has yet to be checked."""

        def __init__(self, answer: Answer, author: str) -> None:
            super().__init__()
            self.answer, self.author = answer, author

    class Adopt(Message):
        """Posted to switch between a new entry and adding to today's."""

    class StartOver(Message):
        """Posted when the fields have been emptied, to be filled in anew."""

    def __init__(self) -> None:
        super().__init__()
        self.fields = {topic: Items(placeholder=tr(prompt), id=str(topic)) for topic, prompt in _PROMPTS.items()}
        for field in self.fields.values():
            field.mark_of = self._mark_of
        self.source = Line(paint.muted(tr("Reading the sessions, git and the journal…")))
        self.open_items, self._evidence = OpenItemList(), Line()
        self._evidence_box = Widget(self._evidence, classes="box", id="evidence")
        self._evidence_box.border_title = paint.title(tr("Evidence"))
        self._side = Widget(self.open_items, self._evidence_box, id="side")
        self._side.display = False
        self.known: Prefill | None = None
        self.drafter: Drafter | UserError | None = None
        self.switched: dict[str, bool] = {}
        """Whether each line that the user has switched is on, by its fingerprint."""
        self.other: dict[str, str] = {}
        """Text under other headings, from a saved draft."""
        self._drafted: dict[str, DraftLine] = {}

    @property
    def target(self) -> Widget:
        """The widget that gets the focus in this step."""
        return self.fields[Topic.STATE if self.known and self.known.author else Topic.SHIPPED]

    @property
    def texts(self) -> dict[str, str]:
        return {str(topic): field.text for topic, field in self.fields.items()}

    @property
    def prefilled(self) -> list[str]:
        """Return the items that Lamina filled in."""
        return [item for topic in Topic for item in self._offered[topic]]

    @property
    def is_edited(self) -> bool:
        return {item for text in self.texts.values() for item in items_from_lines(text)} != set(self.prefilled)

    @property
    def draft(self) -> Draft:
        """The draft that the form holds now, without the lines that are switched off."""
        draft = self.known.draft if self.known else Draft()
        draft.other |= self.other
        for topic, field in self.fields.items():
            draft[topic].clear()
            draft.add(topic, *(item for item in items_from_lines(field.text) if self._is_on(item)))
        draft.closed = (
            [each.id for each in self.known.items_after(draft) if self.open_items.closes(each)] if self.known else []
        )
        return draft

    @property
    def _offered(self) -> Draft:
        """All that was drafted, the unsupported lines too, each as a field gives it back."""
        whole, offered = self.known.draft if self.known else Draft(), Draft()
        for topic in Topic:
            drafted = [line.text for line in self._drafted.values() if line.topic is topic]
            offered.add(
                topic, *items_from_lines(items_as_lines([*(t for t in whole[topic] if t not in drafted), *drafted]))
            )
        return offered

    def compose(self) -> ComposeResult:
        fields = (ItemField(topic, field) for topic, field in self.fields.items())
        form = VerticalScroll(*fields, classes="box major", can_focus=False)
        yield from (self.source, Widget(form, self._side, classes="split"))

    def on_text_area_selection_changed(self) -> None:
        self.call_after_refresh(self._follow_the_cursor)

    def on_descendant_focus(self) -> None:
        self.call_after_refresh(self._follow_the_cursor)

    def on_text_area_changed(self) -> None:
        self._redraw()

    def on_lazy_view_moved(self) -> None:
        self._show_evidence()

    def on_open_item_list_ticked(self) -> None:
        self._show_evidence()
        self.post_message(self.Changed())

    def prefill(self, known: Prefill, texts: dict[str, str], offered_before: list[str]) -> None:
        """Fill the fields with `texts` and the drafted items that were not offered before. Outdated items go."""
        self.known, self._drafted = known, {fingerprint(line.text): line for line in known.lines}
        offered, outdated = self._offered, set(offered_before) - set(self.prefilled)
        for topic, field in self.fields.items():
            own = texts.get(topic, "").strip("\n")
            if outdated.intersection(items := items_from_lines(own)):
                own = items_as_lines([item for item in items if item not in outdated])
            seen = {*offered_before, *items_from_lines(own)}
            fresh = items_as_lines([item for item in offered[topic] if item not in seen])
            text = "\n".join(filter(None, (own, fresh) if offered_before else (fresh, own)))
            # A model's draft is there to be read, from its top. In any other, typing starts a new item.
            has_a_new_line = text and topic is not Topic.STATE and (offered_before or not own) and not known.author
            field.fill(text + "\n" if has_a_new_line else text)
            if known.author:
                field.move_cursor((0, 0))
        self._evidence_box.display = bool(known.lines or known.items)
        self._redraw()
        self._side.display = self._evidence_box.display

    def tell_origin(self, *, is_restored: bool) -> None:
        """Say above the fields where their text came from."""
        known = self.known
        if known and known.source:
            on = tr(" on {branch}", branch=known.work.branch) if known.work.branch and known.scope else ""
            adding = tr(" Only what it lacks is added.") if known.adopted else ""
            adding += f" {known.remark}" if known.remark else ""
            off = sum(line.supported is False for line in known.lines)
            doubt = (
                tr_count(
                    " {count:,} line in doubt is switched off.", " {count:,} lines in doubt are switched off.", off
                )
                if off
                else ""
            )
            origin = paint.text(
                (tr("Filled in from {source}{on}.{adding}", source=known.source, on=on, adding=adding), "muted"),
                (doubt, "warning"),
            )
        else:
            advice, key = tr("Type below, or paste Claude's summary of the session. "), JOURNAL_STEP.key("copy_prompt")
            origin = paint.text(
                (advice, "muted"), paint.filled(tr("{key} copies a request for one."), "muted", key=(key, "key"))
            )
        self.source.show(paint.text((tr("Your draft is back. ") * is_restored, "accent"), origin))

    def action_switch_line(self) -> None:
        if item := self._item_at_cursor():
            self.switched[fingerprint(item)] = not self._is_on(item)
            self._redraw()
            self.post_message(self.Changed())

    def action_open_source(self) -> None:
        """Show the exchange, commit or entry that the line under the cursor came from."""
        services, line = services_of(self), self._line_at_cursor()
        commit = (
            next((each for each in self.known.commits if each.sha == line.commit), None)
            if self.known and line
            else None
        )
        if line and line.session:
            services.push_screen(SessionScreen(line.session, line.block or 1))
        elif commit:
            when, files = f"{commit.time.astimezone():%Y-%m-%d %H:%M}", ", ".join(commit.files[:12])
            services.tell(f"Commit {commit.sha}, {when}\n{commit.subject}\n{files}")
        elif line:
            services.tell(tr("This line has no exchange or commit to open."))
        elif self.known and (entry := self.known.adopted):
            services.push_screen(ReaderScreen(entry.document.name, entry.start + 1))
        else:
            services.tell(tr("Put the cursor on a line that Lamina filled in."))

    def action_copy_prompt(self) -> None:
        services, advice = (
            services_of(self),
            tr("Paste it into the chat, then paste Claude's answer into any field here."),
        )

        def copy(request: str) -> None:
            services.copy(request, lambda copied: services.tell(f"{copied.message}\n{advice}"))

        if known := self.known:
            in_background(self, lambda: request_for(services.current_memory(), known), copy)

    def action_drafter(self) -> None:
        """Show what the user's drafter or agent would be sent, and have it write the draft."""

        def use_the_answer(answers: list[Answer | None] | None) -> None:
            if answers and answers[0]:
                self.post_message(self.Answered(answers[0], DRAFTED))

        if isinstance(self.drafter, UserError):
            services_of(self).tell(str(self.drafter))
        elif self.drafter and (known := self.known):
            screen = DrafterScreen(self.drafter, lambda memory: [request_for(memory, known)], read_draft_answer)
            services_of(self).push_screen(screen, use_the_answer)

    def action_adopt(self) -> None:
        """Switch between a new entry and adding to today's."""
        self.post_message(self.Adopt())

    def action_start_over(self) -> None:
        def empty_fields_if_sure(sure: bool | None) -> None:
            if sure:
                for field in self.fields.values():
                    field.fill("")
                self.post_message(self.StartOver())

        options = [Option(tr("Keep my draft"), False), Option(tr("Drop it, with all that I typed"), True)]
        self.app.push_screen(Picker(tr("Start over?"), options), empty_fields_if_sure)

    def _is_on(self, item: str) -> bool:
        line = self._drafted.get(key := fingerprint(item))
        return self.switched.get(key, line is None or line.supported is not False)

    def _mark_of(self, item: str) -> Mark:
        if not self._is_on(item):
            return OFF
        line = self._drafted.get(fingerprint(item))
        return _MARKS[line.supported] if line and line.is_a_models else ("•", "muted")

    def _redraw(self) -> None:
        if self.known:
            self.open_items.show(self.known.items_after(draft := self.draft))
            # The form may be longer than its box, so the border says what is in it.
            counts = " · ".join(f"{tr(LABELS[topic])} {len(draft[topic])}" for topic in Topic if draft[topic])
            paint.set_border_titles(self.query_one(VerticalScroll), above=counts)
        for each in self.query(ItemField):
            each.redraw()
        self._show_evidence()

    def _follow_the_cursor(self) -> None:
        """Scroll the form to the cursor, and show its line's evidence. A field never scrolls itself."""
        field = self.screen.focused
        if isinstance(field, Items) and isinstance(row := field.parent, Widget):
            y = row.virtual_region.y + field.wrapped_document.location_to_offset(field.cursor_location).y
            # With the cursor come its field's label if that is near, and the rest of a short item.
            form, top = self.query_one(VerticalScroll), row.virtual_region.y
            for first, height in ((y, _LINES_AHEAD), (top, y - top + 1), (y, 1)):
                if height <= form.size.height:
                    form.scroll_to_region(Region(0, first, 1, height), animate=False, immediate=True)
        self._show_evidence()

    def _show_evidence(self) -> None:
        if self.open_items.has_focus and (item := self.open_items.value):
            self._evidence.show(evidence_of_item(item, closes=self.open_items.closes(item)))
        elif self.known:
            is_off = not self._is_on(self._item_at_cursor())
            self._evidence.show(evidence_of_line(self._line_at_cursor(), self.known, is_off=is_off))

    def _item_at_cursor(self) -> str:
        """Return the item under the cursor or, on an empty last line, the one above."""
        field = self.screen.focused
        if not isinstance(field, Items):
            return ""
        return field.item_at(row := field.cursor_location[0]) or field.item_at(max(0, row - 1))

    def _line_at_cursor(self) -> DraftLine | None:
        """Return the drafted line that the item under the cursor came from, even if it was edited a little."""
        item, topic = self._item_at_cursor(), self.screen.focused and self.screen.focused.id
        scored = [(coverage(item, each.text), each) for each in self._drafted.values() if item and each.topic == topic]
        score, line = max(scored, key=lambda pair: pair[0], default=(0, None))
        return self._drafted.get(fingerprint(item)) or (line if score >= _STILL_THE_SAME_LINE else None)
