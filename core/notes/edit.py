"""Changing a note: its text, its title, its shelf or its tag. The file, the links to it and the index follow."""

import posixpath
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.clashes import Clash, find_clashes
from lamina.core.checks.gate import checked_change_set
from lamina.core.checks.resolve import Resolution, resolve_clashes
from lamina.core.errors import UserError
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes import text as note_text
from lamina.core.layers.notes.cards import body_of, title_from, title_repeats_the_text
from lamina.core.layers.notes.index import update_indexes
from lamina.core.layers.notes.link_targets import link_targets_of, other_names, stated_id, steps_of
from lamina.core.layers.notes.places import (
    free_name,
    in_the_project,
    is_own_index,
    layer_value,
    path_for_tag,
    shelf_folder,
    stem_for,
)
from lamina.core.layers.notes.writer import secret_title
from lamina.core.messages import tr
from lamina.core.notes.relink import relink, retarget_proposals
from lamina.core.notes.traces import remove_traces
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of, sensitivity_of_text
from lamina.core.text import links
from lamina.core.text.dates.relative import absolute_dates
from lamina.core.text.display import one_line
from lamina.core.text.header_edits import listed, set_key
from lamina.core.text.markdown import Markdown
from lamina.core.text.sentences import sentences
from lamina.core.text.splice import carry_over, join_lines, split_lines
from lamina.core.text.wikilinks import name_key
from lamina.core.text.words import shorten
from lamina.core.workspace.layer import Layer


class Edit(NamedTuple):
    """The changes to make to a note. What is None stays as it is."""

    text: str | None = None
    title: str | None = None
    shelf: str | None = None
    type: str | None = None
    sensitivity: Sensitivity | None = None
    relation: tuple[str, str] | None = None
    """A kind and a target, to add."""


def clashes_of_edit(memory: Memory, note: Document, edit: Edit) -> list[Clash]:
    """Return the duplicates and contradictions between the text that an edit adds and other files."""
    level = note.sensitivity if edit.sensitivity is None else edit.sensitivity
    new = [each for each in sentences(edit.text or "") if each not in note.page.text]
    if not new or level is Sensitivity.SECRET:
        return []
    found = find_clashes(memory, "\n".join(new), Layer.NOTES, restricted=level.is_restricted)
    return [clash for clash in found if clash.stored.document is not note]


def plan_edit(memory: Memory, note: Document, edit: Edit, resolution: Resolution | None = None) -> ChangeSet:
    staging, clashes = Staging(memory.workspace), clashes_of_edit(memory, note, edit)
    if is_own_index(note):
        raise UserError(
            tr("{name} is the index, which follows the notes.", name=note.name), hint=tr("Change one of those instead.")
        )
    if edit.text is not None and not edit.text.strip():
        raise UserError(tr("The note would be empty."), hint=tr("Forget it instead."))
    if edit.title is not None and not edit.title.strip():
        raise UserError(tr("The title is empty."))
    resolve_clashes(staging, edit.text or "", clashes, resolution or _default_resolution(clashes), lambda _: False)
    path = stage_edit(staging, memory, note, edit)
    is_private = max(note.sensitivity, edit.sensitivity or note.sensitivity).is_restricted
    if (
        edit.relation
        and not is_private
        and (target := link_targets_of(memory).resolve(edit.relation[1]))
        and memory.read(target).sensitivity.is_restricted
    ):
        staging.warn("sensitivity", path, tr("will have the name of a private note, which Claude can read there"))
    what = tr("a private note") if is_private else tr("“{title}”", title=shorten(note.title, 50))
    if edit.text or edit.type or edit.relation:
        title = tr("Update {what}", what=what)
    elif edit.title:
        title = tr("Rename {what}", what=what)
    elif edit.sensitivity is None:
        title = tr("Move {what}", what=what)
    else:
        tag = edit.sensitivity.name
        title = tr("Tag a note {tag}", tag=tag) if is_private else tr("Tag {what} {tag}", what=what, tag=tag)
    return checked_change_set(staging, memory, title)


def stage_edit(staging: Staging, memory: Memory, note: Document, edit: Edit, *, renames: bool = False) -> Path:
    """Stage an edit, with the move, links and index that follow from it, and return the note's new path.

    With `renames`, a file that is named after its text follows the new text.
    """
    before = staging.page(note.path)
    level = note.sensitivity if edit.sensitivity is None else edit.sensitivity
    title = shorten(one_line(edit.title or ""), 120) or note.title
    repeats = edit.title is None and title_repeats_the_text(note.title, before) and bool(before.meta.get("title"))
    conceals = repeats and level is Sensitivity.SECRET
    text, is_rewritten = before.text, False
    if edit.text is not None and (body := "\n".join(split_lines(edit.text)).strip("\n")) != body_of(before):
        body = "\n".join(
            each if each in before.lines else absolute_dates(each, clock.today()) for each in body.split("\n")
        )
        text = set_key(note_text.with_body(text, body), "updated", str(clock.today()))
        title, is_rewritten = title_from(body) if repeats else title, True
    title = secret_title(note.stated_date or clock.today()) if conceals else title
    text = note_text.with_title(text, title) if title != note.title else text
    text = _with_header_edits(memory, text, before, edit)
    _require_the_tag(note, text, sensitivity_of(before) if edit.sensitivity is None else edit.sensitivity)
    staging.write(note.path, text)
    checked_change_set(staging, memory, "")  # the gate does not look into a file that moves

    is_renamed = title != note.title and (edit.title is not None or conceals or renames)
    if title != note.title and not is_renamed:
        staging.warn(
            "link", note.path, tr("keeps its file name, which was made from the old text; renaming changes it")
        )
    path = _new_path(staging, memory, note, title if is_renamed else None, edit, level)
    shape = in_the_project(memory.workspace, path)
    if shape != in_the_project(memory.workspace, note.path) or title != note.title:
        left = relink(staging, memory, note, path, title, hides_it=level.is_restricted and not conceals)
        text = text if conceals else _with_its_old_names(text, note, shape, title, left)
        staging.write(note.path, _with_links_rebased(memory, text, note, shape))
    if path != note.path:
        staging.move(note.path, path)
    was_settled = note.file.private or (path.is_relative_to(memory.root) and edit.sensitivity is None)
    is_withdrawn = level.is_restricted and not was_settled
    if is_withdrawn or (level is Sensitivity.SECRET and (path != note.path or not note.is_secret)):
        remove_traces(staging, memory, note, before, level)
    elif not level.is_restricted and (path != note.path or title != note.title):
        is_as_read = before.text == note.page.text and edit.relation is None and not is_rewritten
        retarget_proposals(staging, memory, note, path, title, is_as_read=is_as_read)
    update_indexes(staging, memory)
    return path


def _with_header_edits(memory: Memory, text: str, before: Markdown, edit: Edit) -> str:
    if edit.type and edit.type != before.meta.get("type"):
        text = set_key(text, "type", edit.type)
    if edit.relation:
        text = note_text.with_relation(text, *edit.relation)
    if edit.sensitivity is not None:
        text = note_text.with_tag(text, edit.sensitivity)
    if edit.shelf and edit.shelf != before.meta.get("layer", "").removesuffix("-memory"):
        text = set_key(text, "layer", layer_value(shelf_folder(memory, edit.shelf), edit.shelf))
    return text


def _default_resolution(clashes: Sequence[Clash]) -> Resolution | None:
    """Return KEEP_BOTH for a duplicate, and None for a contradiction, which a person must resolve."""
    return Resolution.KEEP_BOTH if clashes and clashes[0].check != "contradiction" else None


def _require_the_tag(note: Document, text: str, wanted: Sensitivity) -> None:
    """Raise unless the edited text counts as having the wanted sensitivity."""
    if (found := sensitivity_of_text(text)) is not wanted:
        raise UserError(
            tr(
                "{name} would count as {found}, not {wanted}: it has a tag outside its header.",
                name=note.name,
                found=found.name,
                wanted=wanted.name,
            ),
            hint=tr("Fix that in your editor first."),
        )


def _new_path(
    staging: Staging, memory: Memory, note: Document, title: str | None, edit: Edit, level: Sensitivity
) -> Path:
    """Return where the note belongs, given its new title, shelf and tag."""
    shape = in_the_project(memory.workspace, note.path)
    folder = shape.parent
    if edit.shelf and not folder.is_relative_to(shelf := shelf_folder(memory, edit.shelf)):
        folder = shelf
    stem = shape.stem if title is None else stem_for(memory, folder, title, edit.type or note.page.meta.get("type", ""))
    is_same_name = name_key(stem) == name_key(shape.stem)
    stays_out = note.file.private and edit.sensitivity is None  # only tagging brings a note into a private store
    path = path_for_tag(memory.workspace, folder / shape.name, level, stays_out=stays_out)
    if is_same_name and path == note.path:
        return path
    if note.path.is_symlink():
        raise UserError(tr("{name} is a link to another file, so Lamina will not move it.", name=note.name))
    if is_same_name and staging.free_path(path) == path:
        return path
    own = {name_key(name) for name in (shape.stem, *other_names(note))}
    return free_name(staging, folder, stem, level, link_targets_of(memory).taken - own, stays_out=stays_out)


def _with_its_old_names(text: str, note: Document, shape: Path, title: str, still_used: list[str]) -> str:
    """Return a renamed note's text with its old ID, and with aliases for links that could not be rewritten."""
    meta = Markdown(text).meta
    own_id = stated_id(note) or meta.get("id") or note.path.stem
    if "id" not in meta and shape.stem != note.path.stem:
        text = set_key(text, "id", own_id)
    aliases = listed(meta.get("aliases", ""))
    known = [steps_of(name) for name in (own_id, title, *aliases)]
    lost = [name for name in dict.fromkeys(still_used) if steps_of(name) not in known]
    lost = [name for name in lost if steps_of(shape.as_posix())[-len(steps_of(name)) :] != steps_of(name)]
    return set_key(text, "aliases", [*aliases, *lost]) if lost else text


def _with_links_rebased(memory: Memory, text: str, note: Document, shape: Path) -> str:
    """Return the text with its relative links adjusted for the note's new folder."""
    old, new = (posixpath.dirname(each.as_posix()) for each in (in_the_project(memory.workspace, note.path), shape))
    return text if old == new else carry_over(text, join_lines(links.moved(split_lines(text), old, new)))
