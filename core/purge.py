"""Erasing a note's text for good."""

import os
from dataclasses import replace
from pathlib import Path

from lamina.core.changes import disk, erasing
from lamina.core.changes.apply import apply
from lamina.core.changes.changeset import Change
from lamina.core.changes.history import History
from lamina.core.changes.lock import locked
from lamina.core.changes.staging import Staging
from lamina.core.layers.global_origins import forget_origins
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.earlier_versions import EarlierVersions
from lamina.core.layers.notes.identity import page_of, statements
from lamina.core.layers.notes.index import INDEX_NAMES
from lamina.core.layers.notes.places import in_the_project
from lamina.core.layers.saved_typing import discard_unsent
from lamina.core.layers.shareable import PRIVATE
from lamina.core.messages import tr
from lamina.core.notes.forget import draft_name
from lamina.core.notes.global_copies import GlobalCopies
from lamina.core.notes.traces import identifying_lines
from lamina.core.sessions.copies import erase_secret_text
from lamina.core.sync.purge import erase_from_sync, erase_lessons_from_sync
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import lines_with_ends
from lamina.core.workspace import patterns
from lamina.core.workspace.cache_names import QUOTING_CACHES, RECALL_OF_EVERY_PROJECT
from lamina.core.workspace.records import INBOX
from lamina.core.workspace.workspace import Workspace

_CACHES = ("index-*", "sessions-*", *QUOTING_CACHES, RECALL_OF_EVERY_PROJECT)


def erase_from_history(workspace: Workspace, path: Path) -> None:
    """Erase every version of the note from what Lamina keeps here: the history, the sync's copy and the caches.

    Its lines also go from old versions of indexes, graph files and the archive, and from the global lessons.
    """
    from lamina.core.search.shard import remove_from_cache

    versions = erasing.versions_of(workspace, path)
    shapes = {in_the_project(workspace, each) for each in (path, *(change.path for change in versions))}
    pages = [Markdown(decode(side).text) for change in versions for side in {change.before, change.after} if side]
    present = page_of(disk.read(path, path.name) or b"")
    earlier = EarlierVersions(Memory(workspace), path, [*pages, present])
    needles = {line for page in (*pages, Markdown("\n".join(earlier.texts()))) for line in identifying_lines(page)}
    _erase_copies(workspace, earlier, GlobalCopies([*pages, present]))
    needles |= {f"{mark}{shape.name})" for shape in shapes for mark in "(/"}
    needles |= {f"File: {workspace.name_of(shape)} " for shape in shapes}
    needles |= {f'{before}{shape.stem}"' for shape in shapes for before in ('"from":"', '"to":"', "→ ")}

    said = {line for page in pages for line in statements(page)}

    def is_derived(change: Change) -> bool:
        """True if the changed file may quote notes: an index, a graph file or the archive."""
        is_a_graph = change.path.suffix == ".jsonl" or patterns.may_be_a_graph(change.path.name.lower())
        is_archived = "archive" in change.path.parts[-3:-1]
        return is_archived or change.path.name in INDEX_NAMES or is_a_graph

    def without_note_lines(content: bytes | None) -> bytes | None:
        decoded = decode(content or b"")
        if (rest := earlier.without(decoded.text)) is None:
            return None
        kept = "".join(line for line in lines_with_ends(rest) if not any(needle in line for needle in needles))
        return content if kept == decoded.text else decoded.encoding.encode(kept)

    def with_note_erased(change: Change) -> Change | None:
        if is_derived(change):
            return replace(change, before=without_note_lines(change.before), after=without_note_lines(change.after))
        if change.path.parent == workspace.root / INBOX and said & statements(
            page_of(change.before or change.after or b"")
        ):
            return None  # the proposal that the note came from
        # A link that lost the note's old name must not keep it here.
        links = (os.fsencode(f"[[{shape.stem}") for shape in shapes)
        if change.before and change.after and any(link in change.before and link not in change.after for link in links):
            return None
        return change

    erasing.erase(workspace, path, with_note_erased, is_derived)
    for each in (path, *(change.path for change in versions)):
        discard_unsent(workspace, draft_name(workspace.name_of(each)))
    inner = {workspace.name_of(shape) for shape in shapes}
    erase_from_sync(workspace, {*inner, *(PRIVATE + name for name in inner)})
    forget_origins(workspace.homes, shapes)
    erase_secret_text(workspace)
    for cached in (path for pattern in _CACHES for path in workspace.cache.glob(pattern)):
        remove_from_cache(cached)


def _erase_copies(workspace: Workspace, earlier: EarlierVersions, copies: GlobalCopies) -> None:
    """Erase the note from the archive, and from the global lessons, old versions of which any project may have."""
    earlier.remove(staging := Staging(workspace))
    copies.remove(staging)
    with locked(workspace):
        if number := apply(workspace, staging.change_set(tr("Erase a note's earlier versions"))):
            History(workspace).remove([number])

    def without_copies(content: bytes | None) -> bytes | None:
        decoded = decode(content or b"")
        return content if (rest := copies.without(decoded.text)) == decoded.text else decoded.encoding.encode(rest)

    everywhere = workspace.homes.global_lessons
    for each in workspace.with_the_data_of_each_project():
        if everywhere.exists():
            erasing.rewrite(each, everywhere, without_copies)
        erase_lessons_from_sync(each, lambda content: without_copies(content) != content)
