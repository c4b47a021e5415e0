"""Forgetting a note, and erasing its text from the undo history."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes import disk, erasing
from lamina.core.changes.apply import apply
from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.changes.history import History
from lamina.core.changes.lock import locked
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked
from lamina.core.errors import Notice
from lamina.core.flows.carried import PRIVATE
from lamina.core.flows.notes.traces import remove_traces, telling_lines
from lamina.core.flows.sync.erasure import erase_from_sync
from lamina.core.flows.unsent import discard_unsent
from lamina.core.layers.document import Document
from lamina.core.layers.earlier_versions import EarlierVersions
from lamina.core.layers.memory import Memory
from lamina.core.layers.note_identity import page_of
from lamina.core.layers.note_index import INDEX_NAMES, update_indexes
from lamina.core.layers.note_places import in_the_project, notes
from lamina.core.sessions.copies import erase_secret_text
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import lines_with_ends
from lamina.core.text.words import shorten
from lamina.core.workspace import patterns
from lamina.core.workspace.workspace import Workspace

_CACHES = ("index-*", "sessions-*", "briefing.json")


class Erasable(NamedTuple):
    path: Path
    why: str


def plan_forget(memory: Memory, note: Document) -> ChangeSet:
    """Unlike other text that leaves a layer, it does not go to the archive. Undo still brings it back."""
    staging = Staging(memory.workspace)
    page = Markdown("") if note.binary else Markdown(decode(note.path.read_bytes()).text)
    staging.delete(note.path)
    remove_traces(staging, memory, note, page, None)
    update_indexes(staging, memory)
    staging.tags["forgets"] = [History(memory.workspace).portable(note.path)]
    what = "a private note" if note.sensitivity.is_restricted else f"“{shorten(note.title, 50)}”"
    return checked(staging, memory, f"Forget {what}")


def draft_name(about: str) -> str:
    return f"note-{hashlib.sha256(about.encode('utf-8', 'replace')).hexdigest()[:12]}"


def last_path(change_set: ChangeSet, note: Document) -> Path:
    """Where a change leaves a note, or where it was before it was forgotten."""
    return next((change.path for change in change_set.changes if change.partner == note.path), note.path)


def with_a_warning_of_erasure(change_set: ChangeSet) -> ChangeSet:
    warning = Notice(
        "sensitivity", "", 1, "The note is erased from the undo history and the archive too, so this cannot be undone."
    )
    return replace(change_set, warnings=(warning, *change_set.warnings))


def prune_vectors(workspace: Workspace) -> None:
    """Much of a text can be worked out from its vectors. Building the index again drops those that it lacks."""
    if any(workspace.cache.glob("vectors-*")):
        from lamina.core.search.index import Index

        Index(workspace).current(Memory(workspace), thorough=True)


def erasable(memory: Memory) -> list[Erasable]:
    """The forgotten and the SECRET notes whose text the history still has, the latest first."""
    history, secret = History(memory.workspace), {note.name for note in notes(memory) if note.is_secret}
    found: dict[Path, Erasable] = {}
    for entry in history.entries():
        for path in (history.locate(name) for name in entry.tags.get("forgets", ()) if not entry.undone):
            if not path.exists():
                found.setdefault(path, Erasable(path, f"forgotten on {entry.time:%Y-%m-%d}"))
        for path in map(memory.workspace.locate, secret.intersection(entry.paths)):
            found.setdefault(path, Erasable(path, "tagged SECRET"))
    return list(found.values())


def erase_from_history(workspace: Workspace, path: Path) -> None:
    """Erase every version of the note from what Lamina keeps here: the history, the sync's copy and the caches.

    Its lines also go from old versions of indexes, graph files and the archive.
    """
    from lamina.core.search.shard import remove

    versions = erasing.versions_of(workspace, path)
    shapes = {in_the_project(workspace, each) for each in (path, *(change.path for change in versions))}
    pages = [Markdown(decode(side).text) for change in versions for side in {change.before, change.after} if side]
    earlier = EarlierVersions(Memory(workspace), path, [*pages, page_of(disk.read(path, path.name) or b"")])
    needles = {line for page in (*pages, Markdown("\n".join(earlier.texts()))) for line in telling_lines(page)}
    _erase_from_the_archive(workspace, earlier)
    needles |= {f"{mark}{shape.name})" for shape in shapes for mark in "(/"}
    needles |= {f"File: {workspace.name_of(shape)} " for shape in shapes}
    needles |= {f'{before}{shape.stem}"' for shape in shapes for before in ('"from":"', '"to":"', "→ ")}

    def is_derived(change: Change) -> bool:
        is_a_graph = change.path.suffix == ".jsonl" or patterns.may_be_a_graph(change.path.name.lower())
        is_archived = "archive" in change.path.parts[-3:-1]
        return is_archived or change.path.name in INDEX_NAMES or is_a_graph

    def without(content: bytes | None) -> bytes | None:
        decoded = decode(content or b"")
        if (rest := earlier.without(decoded.text)) is None:
            return None
        kept = "".join(line for line in lines_with_ends(rest) if not any(needle in line for needle in needles))
        return content if kept == decoded.text else decoded.encoding.encode(kept)

    def scrubbed(change: Change) -> Change | None:
        if is_derived(change):
            return replace(change, before=without(change.before), after=without(change.after))
        # A link that lost the note's old name must not keep it here.
        links = (os.fsencode(f"[[{shape.stem}") for shape in shapes)
        if change.before and change.after and any(link in change.before and link not in change.after for link in links):
            return None
        return change

    erasing.erase(workspace, path, scrubbed, is_derived)
    for each in (path, *(change.path for change in versions)):
        discard_unsent(workspace, draft_name(workspace.name_of(each)))
    inner = {workspace.name_of(shape) for shape in shapes}
    erase_from_sync(workspace, {*inner, *(PRIVATE + name for name in inner)})
    erase_secret_text(workspace)
    for cached in (path for pattern in _CACHES for path in workspace.cache.glob(pattern)):
        remove(cached)


def _erase_from_the_archive(workspace: Workspace, earlier: EarlierVersions) -> None:
    earlier.remove(staging := Staging(workspace))
    with locked(workspace):
        if number := apply(workspace, staging.change_set("Erase a note's earlier versions")):
            History(workspace).remove([number])
