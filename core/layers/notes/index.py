"""Keeps the indexes of notes current. Each note belongs to one index, and a restricted one is in none."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from lamina.core.changes.staging import Staging
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.ignored_text import ignored_once_applied
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import Card, card_of, staged_card
from lamina.core.layers.notes.index_text import IndexedNotes, is_of_a_newer_format
from lamina.core.layers.notes.places import (
    in_the_project,
    is_a_page,
    is_an_index,
    is_own_index,
    is_subagent_memory,
    notes,
    top_of,
)
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import BULLET, Markdown
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.layer import Layer

INDEX_NAMES = ("MEMORY.md", "INDEX.md", "_index.md")


def update_indexes(staging: Staging, memory: Memory, also: Collection[Path] = ()) -> None:
    """Bring the indexes in line with the notes as they are staged: those that list a changed note, and `also` these."""
    cards: dict[Path, Card | None] = {note.path: card_of(note) for note in notes(memory)}
    staged = dict(_staged_notes(staging, memory))
    private = memory.workspace.private_notes
    changed = [path for path in staged if not path.is_relative_to(private)]
    wanted = {*also, *(index_for(memory, path) for path in changed if path not in cards)}
    wanted |= {index for path in changed if os.path.isfile(index := index_for(memory, path))}
    for index, listing in _notes_by_index(staging, memory, cards | staged).items():
        if index in wanted and staging.workspace.holds(index):
            text, left_out = listing.applied_to(old := staging.text(index))
            if is_of_a_newer_format(old):
                staging.warn("setup", index, tr("was written by a newer Lamina, so it is left as it is"))
            if text != old:
                staging.write(index, text)
            if left_out and (index in also or any(staged.get(card.path) for card in left_out)):
                message = tr_count(
                    "is full, so it leaves out {count:,} note; search still finds every note",
                    "is full, so it leaves out {count:,} notes; search still finds every note",
                    len(left_out),
                )
                staging.warn("budget", index, message)


@once
def current_indexes(memory: Memory) -> dict[Path, tuple[str, list[Card]]]:
    """Return each index as it would be if brought up to date, with the notes that it has no room for."""
    found = {}
    cards: dict[Path, Card | None] = {note.path: card_of(note) for note in notes(memory)}
    for index, listing in _notes_by_index(Staging(memory.workspace), memory, cards).items():
        document = memory.at(index)
        found[index] = listing.applied_to(document.page.text if document else "")
    return found


def index_for(memory: Memory, note: Path) -> Path:
    """Return the nearest index at or above a note, or the path for a new one at the top of its tree."""
    known: dict[str, Path] = memory.derived.setdefault(index_for, {})
    if (folder := os.path.dirname(note)) not in known:
        known[folder] = _find_index(memory, in_the_project(memory.workspace, note))
    return known[folder]


def _find_index(memory: Memory, note: Path) -> Path:
    top, indexes = top_of(memory, note), _indexes_by_folder(memory)
    for folder in (folder for folder in note.parents if folder.is_relative_to(top)):
        if folder in indexes:
            return indexes[folder].path
    at_the_root = indexes.get(memory.root)
    if at_the_root and f"]({memory.workspace.name_of(top)}/" in at_the_root.page.text:
        return at_the_root.path
    is_a_subagents_note = is_subagent_memory(memory.workspace.name_of(note))
    # At the root, no other name for an index would be found again.
    is_taken = top == memory.root and any(file.name.lower() == "memory.md" for file in memory.discovery.files)
    home = note.parent if is_a_subagents_note else top / "memory" if is_taken else top
    if home in indexes:
        return indexes[home].path
    if home == memory.root:
        return home / INDEX_NAMES[0]
    # A PUBLIC index, or a MEMORY.md of lessons, is left alone.
    present = {name.lower() for name in os.listdir(home)} if os.path.isdir(home) else set()
    return home / next((name for name in INDEX_NAMES if name.lower() not in present), INDEX_NAMES[-1])


@once
def _indexes_by_folder(memory: Memory) -> dict[Path, Document]:
    """Return each folder's index, where it has one that INTERNAL notes may be listed in."""
    pages = (memory.read(file) for file in memory.discovery.files if is_a_page(file) and not file.private)
    usable = [
        each
        for each in pages
        if is_an_index(each) and each.sensitivity is Sensitivity.INTERNAL and _is_a_list_of_notes(each)
    ]
    return {each.path.parent: each for each in sorted(usable, key=lambda each: each.path.stem.lower() == "memory")}


def _is_a_list_of_notes(document: Document) -> bool:
    if document.path.stem.lower() == "memory" or is_own_index(document):
        return not document.binary
    entries = (BULLET.match(line) and (".md)" in line or "[[" in line) for line in document.page.lines)
    return document.path.stem.lower() == "index" and any(entries)


def _notes_by_index(staging: Staging, memory: Memory, cards: dict[Path, Card | None]) -> dict[Path, IndexedNotes]:
    """Group the notes by index. One that git ignores is listed only in an index that git ignores too."""
    grouped: dict[Path, dict[Path, Card | None]] = defaultdict(dict)
    for index in filter(is_own_index, _indexes_by_folder(memory).values()):
        grouped[index.path] = {}  # it may have no note left
    for path, card in cards.items():
        grouped[index_for(memory, path)][path] = card
    ignored = ignored_once_applied(staging, [*cards, *grouped])
    return {
        index: IndexedNotes(memory, index, own, unlisted=() if index in ignored else ignored)
        for index, own in grouped.items()
    }


def _staged_notes(staging: Staging, memory: Memory) -> Iterator[tuple[Path, Card | None]]:
    """Yield each note that the plan changes, with its new card, or None if it is deleted."""
    workspace, known = memory.workspace, {note.path for note in notes(memory)}
    others = [workspace.locate(name) for layer, name in workspace.config.paths.items() if layer is not Layer.NOTES]
    for change in staging.change_set("").changes:
        path = change.path
        layer = patterns.layer_of(fold(workspace.name_of(in_the_project(workspace, path))))
        is_new = change.before is None and layer in (Layer.NOTES, None) and path.suffix == ".md"
        is_new = is_new and not any(map(path.is_relative_to, others))  # such as a wrap-up's journal entry
        is_archived = path.is_relative_to(workspace.private_notes / "archive")
        if path in known or (is_new and path.name not in INDEX_NAMES and not is_archived):
            page = Markdown(decode(change.after or b"").text)
            yield path, None if change.after is None else staged_card(path, page, sensitivity_of(page))
