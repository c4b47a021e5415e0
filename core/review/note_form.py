"""A note as the fields of a form, and the change that a filled-in form asks for."""

from typing import NamedTuple

from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.clashes import Clash
from lamina.core.checks.resolve import Resolution
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import body_of
from lamina.core.layers.notes.places import shelf_of
from lamina.core.layers.notes.writer import Filing
from lamina.core.messages import to_translate
from lamina.core.notes.edit import Edit, clashes_of_edit, plan_edit
from lamina.core.notes.find import note_named
from lamina.core.notes.todo import to_dos
from lamina.core.privacy.sensitivity import TAGS, Sensitivity
from lamina.core.review.remember import Thought, clashes_of, plan_remember
from lamina.core.text.merge import merge
from lamina.core.text.wikilinks import name_key
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import Workspace

AS_IT_IS = to_translate("as is")


class NoteFields(NamedTuple):
    """The values of the form for writing or editing a note."""

    title: str = ""
    text: str = ""
    shelf: str = "knowledge"
    type: str = "reference"
    tag: str = "internal"
    note: str = ""
    """The file that it changes."""
    wanted: str = ""
    """The link that it answers."""


def form_for(workspace: Workspace, note: Document) -> NoteFields:
    """Return the form filled in from an existing note."""
    tag = note.sensitivity.name.lower() if note.sensitivity.name in TAGS else AS_IT_IS
    kind = note.page.meta.get("type") or AS_IT_IS
    return NoteFields(note.title, body_of(note.page), shelf_of(workspace, note.path) or AS_IT_IS, kind, tag, note.name)


def wanted_form(memory: Memory, name: str) -> NoteFields:
    """Return the form for a note that a link waits for. If only restricted notes name it, it starts restricted."""
    places = next((each.places for each in to_dos(memory) if name_key(each.name) == name_key(name)), [])
    levels = [document.sensitivity for path, _ in places if (document := memory.find(path))]
    laxest = min(levels, default=Sensitivity.INTERNAL)
    level = min(laxest, Sensitivity.PRIVATE) if laxest.is_restricted else Sensitivity.INTERNAL
    last = name.rpartition("/")[2]
    words = last if " " in last else last.replace("-", " ").replace("_", " ")
    return NoteFields(words[:1].upper() + words[1:], tag=level.name.lower(), wanted=name)


def clashes_of_form(memory: Memory, start: NoteFields, form: NoteFields) -> list[Clash]:
    """Return the stored statements that saving this form would clash with."""
    if not form.note:
        return clashes_of(memory, _new_note_from(form)) if form.text.strip() else []
    note = note_named(memory, form.note)
    return [
        each for each in clashes_of_edit(memory, note, _edit_from(note, start, form)) if each.check == "contradiction"
    ]


def plan_form(memory: Memory, start: NoteFields, form: NoteFields, resolution: Resolution | None) -> ChangeSet:
    """Plan creating or editing the note that a form describes."""
    if not form.note:
        return plan_remember(memory, _new_note_from(form), resolution)
    note = note_named(memory, form.note)
    return plan_edit(memory, note, _edit_from(note, start, form), resolution)


def _new_note_from(form: NoteFields) -> Thought:
    filing = Filing(form.title or None, form.shelf, form.type, name=form.wanted or None)
    text = form.text if form.text.strip() else f"# {form.title or form.wanted}"
    return Thought(text, Layer.NOTES, None, Sensitivity[form.tag.upper()], filing)


def _edit_from(note: Document, start: NoteFields, form: NoteFields) -> Edit:
    """Build an Edit of only the fields that were changed. If the file was edited meanwhile, both texts are kept."""
    title, text, shelf, kind, tag = (
        new if new not in (old, AS_IT_IS) else None for old, new in zip(start[:5], form[:5], strict=True)
    )
    if text is not None and (now := body_of(note.page)) != start.text:
        text = merge(f"{start.text}\n", f"{now}\n", f"{text}\n").text(())
    return Edit(text, title or None, shelf, kind, Sensitivity[tag.upper()] if tag else None)
