"""Forgetting a note, and listing those whose text can still be erased."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.history import History
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.errors import Notice
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.index import update_indexes
from lamina.core.layers.notes.places import notes
from lamina.core.messages import tr
from lamina.core.notes.traces import remove_traces
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import shorten
from lamina.core.workspace.workspace import Workspace


class Erasable(NamedTuple):
    """A note whose text can still be erased from the history, and why."""

    path: Path
    why: str


def plan_forget(memory: Memory, note: Document) -> ChangeSet:
    """Plan to delete a note and its traces. It does not go to the archive, but undo still brings it back."""
    staging = Staging(memory.workspace)
    page = Markdown("") if note.binary else Markdown(decode(note.path.read_bytes()).text)
    staging.delete(note.path)
    remove_traces(staging, memory, note, page, None)
    update_indexes(staging, memory)
    staging.tags["forgets"] = [History(memory.workspace).portable(note.path)]
    what = tr("a private note") if note.sensitivity.is_restricted else tr("“{title}”", title=shorten(note.title, 50))
    return checked_change_set(staging, memory, tr("Forget {what}", what=what))


def draft_name(about: str) -> str:
    """Return the name under which unsaved typing for this note is stored."""
    return f"note-{hashlib.sha256(about.encode('utf-8', 'replace')).hexdigest()[:12]}"


def last_path(change_set: ChangeSet, note: Document) -> Path:
    """Return where a change leaves a note, or where it was before it was forgotten."""
    return next((change.path for change in change_set.changes if change.partner == note.path), note.path)


def with_a_warning_of_erasure(change_set: ChangeSet) -> ChangeSet:
    warning = Notice(
        "sensitivity",
        "",
        1,
        tr("The note is erased from the undo history and the archive too, so this cannot be undone."),
    )
    return replace(change_set, warnings=(warning, *change_set.warnings))


def prune_vectors(workspace: Workspace) -> None:
    """Rebuild the search index to drop the vectors of removed text, from which much of it could be worked out."""
    if any(workspace.cache.glob("vectors-*")):
        from lamina.core.search.index import Index

        Index(workspace).current(Memory(workspace), thorough=True)


def erasable(memory: Memory) -> list[Erasable]:
    """Return the forgotten and the SECRET notes whose text the history still has, the latest first."""
    history, secret = History(memory.workspace), {note.name for note in notes(memory) if note.is_secret}
    found: dict[Path, Erasable] = {}
    for entry in history.entries():
        for path in (history.locate(name) for name in entry.tags.get("forgets", ()) if not entry.undone):
            if not path.exists():
                found.setdefault(path, Erasable(path, tr("forgotten on {time:%Y-%m-%d}", time=entry.time)))
        for path in map(memory.workspace.locate, secret.intersection(entry.paths)):
            found.setdefault(path, Erasable(path, tr("tagged SECRET")))
    return list(found.values())
