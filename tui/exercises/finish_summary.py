"""Finishing an exercise, first step: what it taught, in three parts."""

from textual.app import ComposeResult

from lamina.core.exercises.api import Drafted, draft_summary, summary_request
from lamina.core.layers.draft import items_as_lines, items_from_lines
from lamina.core.layers.exercise import loaded_exercise
from lamina.core.layers.summary import Summary, SummaryPart, heading
from lamina.core.messages import current_language, to_translate, tr
from lamina.core.text.words import shorten
from lamina.core.workspace.storage import Record
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.exercises.finish_lessons import LessonsScreen
from lamina.tui.keys.exercises import SUMMARY
from lamina.tui.widgets import paint
from lamina.tui.widgets.fields import Writing
from lamina.tui.widgets.line import Line

_PROMPTS = {
    SummaryPart.CONCEPTS: to_translate("What do you understand now? One item per line."),
    SummaryPart.ERRORS: to_translate("What went wrong, and how do you spot it?"),
    SummaryPart.PATTERNS: to_translate("Which way of working helped?"),
}


class SummaryScreen(Base[bool]):
    CSS_PATH = "finish_summary.tcss"
    GROUPS = (SUMMARY, keys.LEAVING)

    def __init__(self) -> None:
        super().__init__()
        self._fields = {part: Writing(placeholder=tr(prompt), id=str(part)) for part, prompt in _PROMPTS.items()}
        self._source = Line(paint.muted(tr("Reading the exercise's journal entries and sessions…")))
        self._autosave = self.services.autosave("summary")
        self._identity: str | None = None
        self._offered: list[str] = []
        self._decisions: dict[str, str] = {}

    def compose(self) -> ComposeResult:
        yield from (self.heading(tr("Finish the exercise"), tr("1 of 2: its summary")), self._source)
        for part, field in self._fields.items():
            field.border_title = paint.title(heading(part, current_language()))
            yield field
        yield self.key_bar

    def on_mount(self) -> None:
        services = self.services

        def read_drafts() -> tuple[str, str, Drafted, Record]:
            memory = services.fresh_memory()
            exercise = loaded_exercise(memory)
            identity = f"{exercise.title} {exercise.loaded}"
            return exercise.title, identity, draft_summary(memory, services.library), self._autosave.read() or {}

        in_background(self, read_drafts, lambda found: self._fill_fields(*found))

    def on_text_area_changed(self) -> None:
        if self._identity:
            texts = {str(part): field.text for part, field in self._fields.items()}
            self._autosave.keep({"exercise": self._identity, "texts": texts, "offered": self._offered})

    def add(self, summary: Summary) -> None:
        """Add a pasted summary's lessons to those in the fields."""
        for part, field in self._fields.items():
            own = items_from_lines(field.text)
            field.fill(items_as_lines([*own, *(item for item in summary.get(part, ()) if item not in own)]))
        self.on_text_area_changed()

    def action_copy_prompt(self) -> None:
        services, advice = self.services, tr("Paste it into the chat, then paste Claude's answer here.")

        def copy(request: str) -> None:
            services.copy(request, lambda copied: services.tell(f"{copied.message}\n{advice}"))

        in_background(self, lambda: summary_request(services.current_memory()), copy)

    def action_go_on(self) -> None:
        """Go on to the lessons screen, unless the summary is empty."""

        def leave_if_applied(applied: bool | None) -> None:
            if applied:
                self._autosave.keep(None)
                self.leave(True)

        summary = {part: items_from_lines(field.text) for part, field in self._fields.items()}
        if self._identity and any(summary.values()):
            self.app.push_screen(LessonsScreen(summary, self._decisions), leave_if_applied)
        elif self._identity:
            self.services.tell(tr("The summary is empty. Write at least one line."))

    def _fill_fields(self, title: str, identity: str, drafted: Drafted, saved: Record) -> None:
        """Fill the fields from the draft. Earlier typing stays, and a line that was deleted does not come back."""
        saved = saved if saved.get("exercise") == identity else {}
        seen = set(saved.get("offered", ()))
        for part, field in self._fields.items():
            fresh = items_as_lines([item for item in drafted.summary[part] if item not in seen])
            text = "\n".join(filter(None, (saved.get("texts", {}).get(part, "").strip("\n"), fresh)))
            field.fill(f"{text}\n{field.text}" if text else field.text)
        self._identity = identity
        self._offered = [*seen, *(item for items in drafted.summary.values() for item in items)]
        origin = (
            tr("Drafted from {source}.", source=drafted.source)
            if drafted.source
            else tr("No journal entry or session speaks of it yet.")
        )
        self._source.show(paint.text((f"{shorten(title, 40)}. ", "bold"), (origin, "muted")))
