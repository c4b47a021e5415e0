"""The journal step: five fields, one item per line."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widget import Widget

from lamina.core.flows.session import Session
from lamina.core.layers.draft import Draft, items_as_lines, items_from_lines
from lamina.core.text.headings import JOURNAL_TOPICS, Topic
from lamina.tui import commands
from lamina.tui.widgets import paint
from lamina.tui.widgets.fields import Writing
from lamina.tui.widgets.line import Line

_PROMPTS = {
    Topic.SHIPPED: "What got done? One item per line.",
    Topic.DECISIONS: "What was chosen, and why?",
    Topic.LEARNED: "What should Claude know next time? These join the learnings.",
    Topic.UNCLEAR: "What is still open?",
    Topic.NEXT: "Where does the next session start?",
}


class JournalStep(Widget):
    GROUPS = (commands.JOURNAL_STEP,)

    def __init__(self) -> None:
        super().__init__()
        self.fields = {topic: Writing(placeholder=prompt, id=str(topic)) for topic, prompt in _PROMPTS.items()}
        self.source = Line(paint.text(("Reading git and the journal…", "muted")))
        self._prefill = Draft()

    @property
    def target(self) -> Widget:
        return self.fields[Topic.SHIPPED]

    @property
    def texts(self) -> dict[str, str]:
        return {str(topic): field.text for topic, field in self.fields.items()}

    @property
    def prefilled(self) -> list[str]:
        return [item for topic in JOURNAL_TOPICS for item in self._prefill[topic]]

    @property
    def draft(self) -> Draft:
        draft = replace(Draft(), state=self._prefill.state)
        for topic, field in self.fields.items():
            draft.add(topic, *items_from_lines(field.text))
        return draft

    def compose(self) -> ComposeResult:
        yield self.source
        with VerticalScroll(classes="box", can_focus=False):
            for topic, field in self.fields.items():
                yield Widget(Line(paint.text((topic.capitalize(), "bold")), id="label"), field, classes="field")

    def prefill(self, session: Session, texts: dict[str, str], offered_before: list[str]) -> None:
        """Start from `texts`, and add what the session has that was not offered before."""
        self._prefill = session.draft
        for topic, field in self.fields.items():
            own = texts.get(topic, "").strip("\n")
            known = {*offered_before, *items_from_lines(own)}
            fresh = items_as_lines([item for item in session.draft[topic] if item not in known])
            text = "\n".join(filter(None, (own, fresh) if offered_before else (fresh, own)))
            # The cursor waits on a line of its own, so that typing starts a new item.
            field.fill(text + "\n" if text and (offered_before or not own) else text)
