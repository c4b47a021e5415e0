"""Accepting a note that an agent proposed: a new one, or new text for one that exists."""

from lamina.core import clock
from lamina.core.changes.staging import Staging
from lamina.core.checks.clashes import Clash, find_clashes
from lamina.core.checks.resolve import Resolution, resolve_clashes
from lamina.core.errors import UserError
from lamina.core.layers.inbox import ProposedNote, note_open_to_proposals, version_of
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import title_from
from lamina.core.layers.notes.index import update_indexes
from lamina.core.layers.notes.writer import TYPES, Filing, NoteWriter
from lamina.core.messages import tr
from lamina.core.notes.edit import Edit, clashes_of_edit, stage_edit
from lamina.core.notes.supersede import renew_notes, supersede_note, the_note_at_stake
from lamina.core.privacy.personal_text import why_personal
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.words import fingerprint, slug
from lamina.core.workspace.layer import Layer


def clashes_of_note(memory: Memory, proposed: ProposedNote, text: str) -> list[Clash]:
    """Return what a new note repeats or contradicts, or what a change contradicts. No restricted file is compared."""
    if not proposed.name:
        return find_clashes(memory, text, Layer.NOTES)
    found = clashes_of_edit(memory, note_open_to_proposals(memory, proposed.name), Edit(text))
    return [clash for clash in found if clash.check == "contradiction"]


def stage_note(
    staging: Staging, memory: Memory, proposed: ProposedNote, text: str, resolution: Resolution | None, is_edited: bool
) -> None:
    """Stage the note and its index. A new one is INTERNAL, and a changed one keeps its tag."""
    clashes, kind = clashes_of_note(memory, proposed, text), proposed.type if proposed.type in TYPES else None
    if proposed.name:
        note = note_open_to_proposals(memory, proposed.name)
        if version_of(staging.page(note.path)) != proposed.based_on:
            if not is_edited:
                raise UserError(
                    tr("{name} has changed since this was proposed.", name=note.name),
                    hint=tr("Edit the proposal's text to keep what you want of both, or reject it."),
                )
            staging.warn(
                "conflict", note.path, tr("has changed since this was proposed, and your text replaces that too")
            )
        if note.sensitivity is Sensitivity.PUBLIC:
            staging.warn("sensitivity", note.path, tr("is tagged PUBLIC, so the new text may be published"))
        resolve_clashes(staging, text, clashes, resolution, lambda _: False)
        stage_edit(staging, memory, note, Edit(text, type=kind))
    elif resolution is Resolution.SUPERSEDE and (old := the_note_at_stake(clashes)):
        supersede_note(staging, memory, old, Edit(text, proposed.title or None, None, kind, Sensitivity.INTERNAL))
    elif resolve_clashes(staging, text, clashes, resolution, lambda _: False):
        # Without the hash, a `-2` in the name would tell the agent that a restricted note has this title.
        name = f"{slug(proposed.title or title_from(text), 40) or 'note'}-{fingerprint(text)[:4]}"
        NoteWriter(staging, memory).add(
            text, Filing(proposed.title, type=kind, name=name), Sensitivity.INTERNAL, clock.today()
        )
    if why := why_personal(text):
        staging.warn("personal-data", None, tr("The note {why}, and the team shares notes.", why=why))
    renew_notes(staging, memory, [clash.stored.document for clash in clashes])
    update_indexes(staging, memory)
