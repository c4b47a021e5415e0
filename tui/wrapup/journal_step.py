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
        pass

    class Adopt(Message):
        """Switch between a new entry and adding to today's."""

    class StartOver(Message):
        """The fields have been emptied, to be filled in anew."""

    def __init__(self) -> None:
        super().__init__()
        self.fields = {
            topic: Writing(placeholder=prompt, id=str(topic), takes_paste=self._takes_paste)
            for topic, prompt in _PROMPTS.items()
        }
        self.source = Line(paint.text(("Reading the sessions, git and the journal…", "muted")))
        self.known: Prefill | None = None
        self.beyond_fields: Record = {}
        """The State and any unknown sections of a draft that Claude wrote."""

    @property
    def target(self) -> Widget:
        return self.fields[Topic.SHIPPED]

    @property
    def texts(self) -> dict[str, str]:
        return {str(topic): field.text for topic, field in self.fields.items()}

    @property
    def prefilled(self) -> list[str]:
        return [item for topic in JOURNAL_TOPICS for item in self.known.draft[topic]] if self.known else []

    @property
    def typed_only(self) -> dict[str, str]:
        """The texts without what was filled in, for when the source of that changes."""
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
        self.call_after_refresh(self._show_the_cursor)

    def on_descendant_focus(self) -> None:
        self.call_after_refresh(self._show_the_cursor)

    def _show_the_cursor(self) -> None:
        """A field is as tall as its text, so it is the form that must scroll."""
        field = self.screen.focused
        if isinstance(field, Writing) and isinstance(row := field.parent, Widget) and field in self.fields.values():
            y = row.virtual_region.y + field.wrapped_document.location_to_offset(field.cursor_location).y
            self.query_one(VerticalScroll).scroll_to_region(Region(0, y, 1, 1), animate=False, immediate=True)

    def prefill(self, known: Prefill, texts: dict[str, str], offered_before: list[str]) -> None:
        """Start from `texts`. What is known is added unless it was offered before, and what no longer holds goes."""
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
        if self.known and self.known.source:
            adding = " Only what it lacks is added." if self.known.adopted else ""
            adding += f" {self.known.remark}" if self.known.remark else ""
            origin = paint.text((f"Filled in from {self.known.source}.{adding}", "muted"))
        else:
            origin = paint.text(
                ("Type below, or paste Claude's summary of the session. ", "muted"),
                (JOURNAL_STEP.key("copy_prompt"), "key"),
                (" copies a prompt for one.", "muted"),
            )
        self.source.show(paint.text(("Your draft is back. " * is_restored, "accent"), origin))

    def action_open_source(self) -> None:
        services, finding = services_of(self), self._finding_at_cursor()
        commit = (
            next((each for each in self.known.commits if each.sha == finding.commit), None)
            if finding and self.known
            else None
        )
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
        services.copy(
            wrap_up_prompt(services.memory.language if services.memory else "en"),
            lambda copied: services.tell(f"{copied.message}\n{advice}"),
        )

    def action_drafter(self) -> None:
        services = services_of(self)

        def answered(draft: Draft | None) -> None:
            if draft:
                self._take(draft, "the drafter")

        try:
            drafter = services.workspace.drafter()
        except UserError as error:
            services.tell(str(error))
            return
        if self.known:
            services.push_screen(DrafterScreen(drafter, self.known), answered)

    def action_adopt(self) -> None:
        self.post_message(self.Adopt())

    def action_start_over(self) -> None:
        def answered(sure: bool | None) -> None:
            if sure:
                for field in self.fields.values():
                    field.fill("")
                self.post_message(self.StartOver())

        options = [Option("Keep my draft", False), Option("Drop it, with all that I typed", True)]
        self.app.push_screen(Picker("Start over?", options), answered)

    def _takes_paste(self, text: str) -> bool:
        """A pasted answer with the journal's headings fills the whole form."""
        try:
            draft = read_draft(text, "The pasted text")
        except UserError:
            return False
        draft.other.pop("", None)  # Claude's greeting
        if found := any(draft[topic] for topic in Topic):
            self._take(draft, "the pasted answer")
        return found

    def _take(self, draft: Draft, origin: str) -> None:
        """What the user typed stays, and so do commits and `[LEARN]` lines. Lamina's other guesses give way."""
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
        self.source.show(
            paint.text(
                (f"{lines} from {origin}.", "accent"),
                (" Its State goes to the status." if draft.state else "", "muted"),
            )
        )
        self.post_message(self.Changed())

    def _finding_at_cursor(self) -> DraftLine | None:
        """A line that has been edited a little still has its source."""
        field = self.screen.focused
        if not isinstance(field, Writing) or self.known is None:
            return None
        above = [
            line
            for line in field.document.lines[: field.cursor_location[0] + 1]
            if line.strip() and not line[0].isspace()
        ]
        scored = (
            [(coverage(above[-1], each.text), each) for each in self.known.findings if each.topic == field.id]
            if above
            else []
        )
        score, finding = max(scored, key=lambda pair: pair[0], default=(0, None))
        return finding if score >= _STILL_THE_SAME_LINE else None
