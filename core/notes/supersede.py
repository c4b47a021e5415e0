"""New text that supersedes a note takes its place, under a true name and date. The links to it follow."""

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
from lamina.core.layers.superseded_record import record_superseded
from lamina.core.notes.edit import Edit, stage_edit
from lamina.core.text.dates.parse import find_date
from lamina.core.text.header_edits import set_key
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import keywords

_CHANGED = ("date", "last_updated", "modified")
_MADE = ("created", "observed_at")


def the_note_at_stake(clashes: Sequence[Clash]) -> Clash | None:
    """Return the clash if all that would be superseded is one note that says nothing else, or None."""
    disputed = clashes_to_supersede(clashes)
    if len(disputed) != 1 or any(clash.check == "duplicate" for clash in clashes if clash is not disputed[0]):
        return None
    note = disputed[0].stored.document
    is_alone = len(statements_in(note)) == 1 and len(list(note.page.items())) == 1
    return disputed[0] if is_a_page(note.file) and not is_an_index(note) and is_alone else None


def supersede_note(staging: Staging, memory: Memory, clash: Clash, edit: Edit) -> None:
    """Replace a note's text, renew its name and dates, and record the old text as superseded."""
    old = clash.stored
    reason = (
        f"contradicted by {clash.relation.reason}" if clash.check == "contradiction" else "replaced by a newer text"
    )
    record_superseded(staging, old.document, old.text, reason, edit.text or "", clock.today())
    if old.document.sensitivity.is_restricted and (edit.sensitivity or 0) < old.document.sensitivity:
        edit = edit._replace(sensitivity=None)
    note, text = old.document, edit.text or ""
    if note.page.body_start:
        staging.write(note.path, _with_header_renewed(note, staging.text(note.path), text, is_all_new=True))
    if edit.title is None and _name_is_outdated(note, text):
        edit = edit._replace(title=title_from(text))
    stage_edit(staging, memory, note, edit, renames=True)


def renew_notes(staging: Staging, memory: Memory, documents: Iterable[Document]) -> None:
    """Renew the date of each note in which new text took a statement's place, and its name if that told the old."""
    for note in dict.fromkeys(documents):
        if not is_a_page(note.file) or is_an_index(note) or not staging.exists(note.path):
            continue
        page = staging.page(note.path)
        body, old_lines = body_of(page), set(note.page.lines)
        if body == body_of(note.page):
            continue
        new = "\n".join(line for line in page.lines[page.body_start :] if line not in old_lines)
        if page.body_start:
            is_all_new = all(line not in old_lines for item in page.items() for line in item.text.split("\n"))
            is_all_new = is_all_new and len(list(page.items())) == 1
            staging.write(note.path, _with_header_renewed(note, page.text, body, is_all_new=is_all_new))
        repeats = title_repeats_the_text(note.title, note.page)
        is_retitled = page.meta.get("title") != note.page.meta.get("title")
        if not (is_retitled or note.path.is_symlink()) and (repeats or (new and _name_is_outdated(note, _prose(page)))):
            stage_edit(staging, memory, note, Edit(title=title_from(body if repeats else new)))


def _name_is_outdated(note: Document, text: str) -> bool:
    """True if a note's title or file name has a date, or a word that only its old text had."""
    name = f"{note.title} {note.path.stem}"
    return not note.path.is_symlink() and bool(find_date(name) or keywords(name) & _lost_words(note, text))


def _lost_words(note: Document, text: str) -> frozenset[str]:
    return keywords(_prose(note.page)) - keywords(text)


def _prose(page: Markdown) -> str:
    return "\n".join(item.text for item in page.items())


def _with_header_renewed(note: Document, text: str, body: str, *, is_all_new: bool) -> str:
    """Return the note's text with today's date, and with a description that no longer says the old thing."""
    meta, today = note.page.meta, str(clock.today())
    keys = (*_CHANGED, *_MADE) if is_all_new else _CHANGED
    for key in ("updated", *(key for key in keys if key in meta)):
        text = set_key(text, key, today)
    if keywords(meta.get("description", "")) & _lost_words(note, body):
        text = set_key(text, "description", title_from(body))
    return text
