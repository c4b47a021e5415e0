"""New text that supersedes a note takes its place, so that the links to it still hold."""

from collections.abc import Iterable, Sequence

from lamina.core import clock
from lamina.core.changes.staging import Staging
from lamina.core.checks.clashes import Clash
from lamina.core.checks.resolve import clashes_to_supersede
from lamina.core.checks.statements import statements_in
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import body_of, title_from, title_repeats_the_text
from lamina.core.layers.notes.places import is_a_page, is_an_index
from lamina.core.layers.notes.text import with_title
from lamina.core.layers.superseded_record import record_superseded
from lamina.core.notes.edit import Edit, stage_edit


def the_note_at_stake(clashes: Sequence[Clash]) -> Clash | None:
    """Return the clash if all that would be superseded is one note that says nothing else, or None."""
    disputed = clashes_to_supersede(clashes)
    if len(disputed) != 1 or any(clash.check == "duplicate" for clash in clashes if clash is not disputed[0]):
        return None
    note = disputed[0].stored.document
    is_alone = len(statements_in(note)) == 1 and len(list(note.page.items())) == 1
    return disputed[0] if is_a_page(note.file) and not is_an_index(note) and is_alone else None


def supersede_note(staging: Staging, memory: Memory, clash: Clash, edit: Edit) -> None:
    """Replace a note's text in place, and record the old text as superseded."""
    old = clash.stored
    reason = (
        f"contradicted by {clash.relation.reason}" if clash.check == "contradiction" else "replaced by a newer text"
    )
    record_superseded(staging, old.document, old.text, reason, edit.text or "", clock.today())
    if old.document.sensitivity.is_restricted and (edit.sensitivity or 0) < old.document.sensitivity:
        edit = edit._replace(sensitivity=None)
    stage_edit(staging, memory, old.document, edit, renames=True)


def keep_titles_true(staging: Staging, documents: Iterable[Document]) -> None:
    """Retitle each edited note whose title was made from its old text."""
    for note in dict.fromkeys(documents):
        if is_a_page(note.file) and title_repeats_the_text(note.title, note.page) and staging.exists(note.path):
            page = staging.page(note.path)
            if page.text != note.page.text and page.meta.get("title") == note.page.meta.get("title"):
                staging.write(note.path, with_title(page.text, title_from(body_of(page))))
