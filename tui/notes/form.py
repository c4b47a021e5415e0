"""The short form that writes a note, or changes one."""

from collections.abc import Sequence
from contextlib import suppress

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.widget import Widget

from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.resolve import Resolution
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.places import SHELVES
from lamina.core.layers.notes.writer import TYPES, usual_type
from lamina.core.messages import to_translate, tr
from lamina.core.notes.api import draft_name
from lamina.core.privacy.sensitivity import TAGS
from lamina.core.review.api import NoteFields, clashes_of_form, form_for, plan_form, wanted_form
from lamina.core.workspace.storage import Record
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.form import FormDialog, labelled
from lamina.tui.dialogs.resolve_clash import ask_to_resolve
from lamina.tui.keys.notes import NOTE_FORM, NOTES
from lamina.tui.notes.actions import choose_target, what_a_tag_does
from lamina.tui.services import Services
from lamina.tui.widgets import paint
from lamina.tui.widgets.fields import Field, Writing
from lamina.tui.widgets.line import Choice, Line

_LABELS = {
    "knowledge": to_translate("knowledge"),
    "project": to_translate("project"),
    "user": to_translate("user"),
    "agent": to_translate("agent"),
    "session": to_translate("session"),
    "reference": to_translate("reference"),
    "feedback": to_translate("feedback"),
}


class _StoredChoice(Choice):
    """A choice among the values that a note stores, shown by their labels. `current` is added if it is another."""

    def __init__(self, values: Sequence[str], current: str) -> None:
        self._values = [*values, *([current] if current not in values else [])]
        super().__init__([tr(_LABELS[each]) if each in _LABELS else each for each in self._values])
        self.select(current)

    @property
    def value(self) -> str:
        return self._values[self.current]

    def select(self, label: str) -> None:
        if label in self._values:
            self.set(self.labels, self._values.index(label))


class NoteForm(FormDialog):
    GROUPS = (NOTE_FORM, keys.LEAVING)
    AUTO_FOCUS = "Writing"

    def __init__(self, start: NoteFields) -> None:
        super().__init__()
        self._start = self._shown = start
        self._title = Field(start.title, tr("optional; otherwise its first sentence"))
        self._text = Writing(placeholder=tr("One fact. [[Link]] to other notes, written or not."))
        self._choices = {
            to_translate("Shelf"): _StoredChoice(SHELVES, start.shelf),
            to_translate("Type"): _StoredChoice(TYPES, start.type),
            to_translate("Tagged"): _StoredChoice([tag.lower() for tag in TAGS], start.tag),
        }
        self._effect = Line(id="effect")
        self._autosave = self.services.autosave(draft_name(start.note or start.wanted))
        self._is_ready = False

    def compose(self) -> ComposeResult:
        with Widget(classes="dialog") as box:
            box.border_title = paint.title(tr("Change the note") if self._start.note else tr("New note"))
            yield from labelled({tr("Title"): self._title})
            yield self._text
            yield from labelled({tr(name): choice for name, choice in self._choices.items()})
            yield from (self._effect, self.key_bar)

    def on_mount(self) -> None:
        widest = max(cell_len(tr(name)) for name in ("Title", *self._choices))
        for label in self.query(".labelled > #label"):
            label.styles.width = widest + 2
        self._text.fill(self._start.text)
        self._shown = self._current_fields
        in_background(self, self._autosave.read, self._restore_draft)

    def on_text_area_changed(self) -> None:
        self._explain_and_autosave()

    def on_input_changed(self) -> None:
        self._explain_and_autosave()

    def on_input_submitted(self) -> None:
        self._text.focus()

    def on_tabs_picked(self, event: Choice.Picked) -> None:
        shelf, kind = self._choices["Shelf"], self._choices["Type"]
        if event.tabs is shelf and not self._start.note:
            kind.select(usual_type(shelf.value))
        self._explain_and_autosave()

    def action_link(self) -> None:
        """Ask for a note, and insert a link to it."""

        def insert_link(target: str) -> None:
            self._text.insert(f"[[{target}]]")
            self._text.focus()

        choose_target(self.services, tr("Link to"), self._start.note, insert_link)

    def action_go_on(self) -> None:
        """Check the note for clashes with the memory, then preview writing it."""
        services, form, start = self.services, self._current_fields, self._shown

        def propose_note(resolution: Resolution | None) -> None:
            def plan_note(memory: Memory) -> ChangeSet:
                return plan_form(memory, start, form, resolution)

            if resolution is Resolution.MERGE and not form.note:
                services.tell(tr("The stored text stands for both, so nothing was written."))
                self._discard_draft_and_leave()
            else:
                services.propose(plan_note, self._discard_draft_and_leave)

        if form.text.strip() or form.wanted or (form.note and not start.text.strip()):
            in_background(
                self,
                lambda: clashes_of_form(services.fresh_memory(), start, form),
                lambda clashes: ask_to_resolve(services, clashes, propose_note),
                replacing="clashes",
            )
        else:
            services.tell(tr("Write the note first."))

    @property
    def _current_fields(self) -> NoteFields:
        shelf, kind, tag = (choice.value for choice in self._choices.values())
        return self._start._replace(
            title=self._title.value.strip(), text=self._text.text, shelf=shelf, type=kind, tag=tag
        )

    def _discard_draft_and_leave(self) -> None:
        self._is_ready = False
        self._autosave.keep(None)
        self.leave()

    def _explain_and_autosave(self) -> None:
        form = self._current_fields
        self._effect.show(paint.muted(what_a_tag_does(self.services, form.tag.upper())))
        if self._is_ready:
            self._autosave.keep(
                None if form == self._shown else {"form": form._asdict(), "start": self._shown._asdict()}
            )

    def _restore_draft(self, saved: Record | None) -> None:
        """Fill the form from the saved draft. It holds its starting text too, so later edits to the file merge."""
        with suppress(LookupError, TypeError):
            form, start = (NoteFields(**(saved or {})[key]) for key in ("form", "start"))
            typed_meanwhile = self._text.text.removeprefix(self._shown.text)
            self._text.fill(form.text + typed_meanwhile)
            self._title.value, self._shown = form.title, start
            for choice, label in zip(self._choices.values(), (form.shelf, form.type, form.tag), strict=True):
                choice.select(label)
        self._is_ready = True
        self._explain_and_autosave()


def write_note(services: Services, note: Document | None = None) -> None:
    """Open the form for a new note, or for changing this one."""
    if note and (note.is_secret or note.binary):
        edit, retag, rename = keys.SELECTION.key("edit"), NOTES.key("retag"), NOTES.key("rename")
        services.tell(
            tr(
                "Its text is not shown here. {edit} opens it in your editor, {retag} retags and {rename} renames it.",
                edit=edit,
                retag=retag,
                rename=rename,
            )
        )
    else:
        services.push_screen(NoteForm(form_for(services.workspace, note) if note else NoteFields()))


def write_wanted_note(services: Services, name: str) -> None:
    """Open the form for a note that is linked to but not written yet."""
    in_background(
        services.app,
        lambda: wanted_form(services.current_memory(), name),
        lambda form: services.push_screen(NoteForm(form)),
    )
