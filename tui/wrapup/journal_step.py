"""The journal step: five fields, one item per line, and three ways of having them filled."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.geometry import Region
from textual.message import Message
from textual.widget import Widget

from lamina.core.drafting.drafter import wrap_up_prompt
from lamina.core.drafting.line import DraftLine
from lamina.core.errors import UserError
from lamina.core.layers.draft import Draft, items_as_lines, items_from_lines, read_draft
from lamina.core.text.headings import JOURNAL_TOPICS, Topic
from lamina.core.text.words import counted, coverage
from lamina.core.workspace.storage import Record
from lamina.core.wrapup.api import Prefill
from lamina.tui import keys
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.keys.wrapup import JOURNAL_STEP
from lamina.tui.reader.screen import ReaderScreen
from lamina.tui.services import services_of
from lamina.tui.sessions.one_session import SessionScreen
from lamina.tui.widgets import paint
from lamina.tui.widgets.fields import Writing
from lamina.tui.widgets.line import Line
from lamina.tui.wrapup.drafter import DrafterScreen

_PROMPTS = {
    Topic.SHIPPED: "What got done? One item per line.",
    Topic.DECISIONS: "What was chosen, and why?",
    Topic.LEARNED: "What should Claude know next time?",
    Topic.UNCLEAR: "What is still open?",
    Topic.NEXT: "Where does the next session start?",
}
_STILL_THE_SAME_LINE = 0.5


class JournalStep(Widget):
    GROUPS = (JOURNAL_STEP,)
    BINDINGS = keys.bindings(*GROUPS)

    class Changed(Message):
        """Posted when a pasted or drafted answer has filled the fields."""

    class Adopt(Message):
        """Posted to switch between a new entry and adding to today's."""

    class StartOver(Message):
        """Posted when the fields have been emptied, to be filled in anew."""

    def __init__(self) -> None:
        super().__init__()
        self.fields = {
            topic: Writing(placeholder=prompt, id=str(topic), takes_paste=self._fill_from_paste)
            for topic, prompt in _PROMPTS.items()
        }
        self.source = Line(paint.muted("Reading the sessions, git and the journal…"))
        self.known: Prefill | None = None
        self.beyond_fields: Record = {}
        """The State and any unknown sections of a draft that Claude wrote."""

    @property
    def target(self) -> Widget:
        """The widget that gets the focus in this step."""
        return self.fields[Topic.SHIPPED]

    @property
    def texts(self) -> dict[str, str]:
        return {str(topic): field.text for topic, field in self.fields.items()}

    @property
    def prefilled(self) -> list[str]:
        """Return the items that Lamina filled in."""
        return [item for topic in JOURNAL_TOPICS for item in self.known.draft[topic]] if self.known else []

    @property
    def typed_only(self) -> dict[str, str]:
        """Return each field's text without the items that Lamina filled in."""
        filled = set(self.prefilled)
        return {
            topic: items_as_lines([item for item in items_from_lines(text) if item not in filled])
            for topic, text in self.texts.items()
        }

    @property
    def is_edited(self) -> bool:
        return {item for text in self.texts.values() for item in items_from_lines(text)} != set(self.prefilled)

    @property
    def draft(self) -> Draft:
        """The journal draft that the fields hold now."""
        state = self.beyond_fields.get("state") or (self.known.draft.state if self.known else [])
        sent = self.known.draft.other if self.known and any(each.proposal for each in self.known.findings) else {}
        draft = Draft(state=state, other=self.beyond_fields.get("other", sent))
        for topic, field in self.fields.items():
            draft.add(topic, *items_from_lines(field.text))
        return draft

    def compose(self) -> ComposeResult:
        yield self.source
        with VerticalScroll(classes="box", can_focus=False):
            for topic, field in self.fields.items():
                yield Widget(Line(paint.text((topic.capitalize(), "bold")), id="label"), field, classes="field")

    def on_text_area_selection_changed(self) -> None:
        self.call_after_refresh(self._scroll_to_cursor)

    def on_descendant_focus(self) -> None:
        self.call_after_refresh(self._scroll_to_cursor)

    def _scroll_to_cursor(self) -> None:
        """Scroll the form to the cursor. A field is as tall as its text, so it never scrolls itself."""
        field = self.screen.focused
        if isinstance(field, Writing) and isinstance(row := field.parent, Widget) and field in self.fields.values():
            y = row.virtual_region.y + field.wrapped_document.location_to_offset(field.cursor_location).y
            self.query_one(VerticalScroll).scroll_to_region(Region(0, y, 1, 1), animate=False, immediate=True)

    def prefill(self, known: Prefill, texts: dict[str, str], offered_before: list[str]) -> None:
        """Fill the fields with `texts` and the drafted items that were not offered before. Outdated items go."""
        self.known = known
        outdated = set(offered_before) - set(self.prefilled)
        for topic, field in self.fields.items():
            own = texts.get(topic, "").strip("\n")
            if outdated.intersection(items := items_from_lines(own)):
                own = items_as_lines([item for item in items if item not in outdated])
            seen = {*offered_before, *items_from_lines(own)}
            fresh = items_as_lines([item for item in known.draft[topic] if item not in seen])
            text = "\n".join(filter(None, (own, fresh) if offered_before else (fresh, own)))
            # The cursor waits on a line of its own, so that typing starts a new item.
            field.fill(text + "\n" if text and (offered_before or not own) else text)

    def tell_origin(self, *, is_restored: bool) -> None:
        """Say above the fields where their text came from."""
        if self.known and self.known.source:
            adding = " Only what it lacks is added." if self.known.adopted else ""
            adding += f" {self.known.remark}" if self.known.remark else ""
            origin = paint.muted(f"Filled in from {self.known.source}.{adding}")
        else:
            advice, key = "Type below, or paste Claude's summary of the session. ", JOURNAL_STEP.key("copy_prompt")
            origin = paint.text((advice, "muted"), (key, "key"), (" copies a prompt for one.", "muted"))
        self.source.show(paint.text(("Your draft is back. " * is_restored, "accent"), origin))

    def action_open_source(self) -> None:
        """Show the exchange, commit or entry that the line under the cursor came from."""
        services, finding = services_of(self), self._finding_at_cursor()
        commits = self.known.commits if self.known else ()
        commit = next((each for each in commits if finding and each.sha == finding.commit), None)
        if finding and finding.session:
            services.push_screen(SessionScreen(finding.session, finding.block or 1))
        elif commit:
            when, files = f"{commit.time.astimezone():%Y-%m-%d %H:%M}", ", ".join(commit.files[:12])
            services.tell(f"Commit {commit.sha}, {when}\n{commit.subject}\n{files}")
        elif finding and finding.proposal:
            services.tell(f"This line is from the draft that Claude sent, {finding.proposal}.")
        elif finding:
            services.tell("This line comes from git's list of uncommitted files.")
        elif self.known and (entry := self.known.adopted):
            services.push_screen(ReaderScreen(entry.document.name, entry.start + 1))
        else:
            services.tell("Put the cursor on a line that Lamina filled in.")

    def action_copy_prompt(self) -> None:
        services = services_of(self)
        advice = "Paste it into the chat, then paste Claude's answer into any field here."
        prompt = wrap_up_prompt(services.memory.language if services.memory else "en")
        services.copy(prompt, lambda copied: services.tell(f"{copied.message}\n{advice}"))

    def action_drafter(self) -> None:
        """Have the user's configured drafter write the draft."""
        services = services_of(self)

        def use_drafters_answer(draft: Draft | None) -> None:
            if draft:
                self._merge_in_draft(draft, "the drafter")

        try:
            drafter = services.workspace.drafter()
        except UserError as error:
            services.tell(str(error))
            return
        if self.known:
            services.push_screen(DrafterScreen(drafter, self.known), use_drafters_answer)

    def action_adopt(self) -> None:
        """Switch between a new entry and adding to today's."""
        self.post_message(self.Adopt())

    def action_start_over(self) -> None:
        def empty_fields_if_sure(sure: bool | None) -> None:
            if sure:
                for field in self.fields.values():
                    field.fill("")
                self.post_message(self.StartOver())

        options = [Option("Keep my draft", False), Option("Drop it, with all that I typed", True)]
        self.app.push_screen(Picker("Start over?", options), empty_fields_if_sure)

    def _fill_from_paste(self, text: str) -> bool:
        """Fill the whole form from a pasted answer with the journal's headings. True if it was one."""
        try:
            draft = read_draft(text, "The pasted text")
        except UserError:
            return False
        draft.other.pop("", None)  # Claude's greeting
        if found := any(draft[topic] for topic in Topic):
            self._merge_in_draft(draft, "the pasted answer")
        return found

    def _merge_in_draft(self, draft: Draft, origin: str) -> None:
        """Merge a draft into the fields. Typing, commits and `[LEARN]` lines stay; Lamina's other guesses go."""
        findings = self.known.findings if self.known else ()
        guesses = {each.text for each in findings if not each.commit and not each.text.startswith("[LEARN")}
        for topic, field in self.fields.items():
            own = [item for item in items_from_lines(field.text) if item not in guesses or not draft[topic]]
            own = [
                item
                for item in own
                if item not in self.prefilled or not any(coverage(item, new) >= 0.7 for new in draft[topic])
            ]
            merged = Draft()
            merged.add(topic, *own, *draft[topic])
            field.fill(items_as_lines(merged[topic]) + ("\n" if merged[topic] else ""))
        self.beyond_fields = {"state": draft.state, "other": draft.other}
        lines = counted(sum(len(draft[topic]) for topic in Topic), "line")
        remark = " Its State goes to the status." if draft.state else ""
        self.source.show(paint.text((f"{lines} from {origin}.", "accent"), (remark, "muted")))
        self.post_message(self.Changed())

    def _finding_at_cursor(self) -> DraftLine | None:
        """Return the drafted line that the item under the cursor came from, even if it was edited a little."""
        field = self.screen.focused
        if not isinstance(field, Writing) or self.known is None:
            return None
        above = field.document.lines[: field.cursor_location[0] + 1]
        item = next((line for line in reversed(above) if line.strip() and not line[0].isspace()), "")
        scored = [(coverage(item, each.text), each) for each in self.known.findings if item and each.topic == field.id]
        score, finding = max(scored, key=lambda pair: pair[0], default=(0, None))
        return finding if score >= _STILL_THE_SAME_LINE else None
