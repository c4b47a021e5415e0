"""Where notes are kept: on which shelf (a folder such as `knowledge`), under which name, in or outside the project."""

import os
from collections import Counter
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.markdown import BULLET
from lamina.core.text.wikilinks import name_key
from lamina.core.text.words import fold, slug, word_set
from lamina.core.workspace import patterns
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES, Workspace

if TYPE_CHECKING:
    from lamina.core.changes.staging import Staging

SHELVES = ("knowledge", "project", "user", "agent", "session")
INDEX_MARK = "<!-- lamina: index"
_SHELF_OF = {name: shelf for shelf in SHELVES for name in (shelf, f"{shelf}-memory")}
_SHELF_OF |= {"projects": "project", "identity": "user", "agents": "agent"}
# A file of such a name would be taken for an index, a skill or instructions.
_RESERVED = word_set("memory index readme template skill claude agents")


def is_a_page(file: MemoryFile) -> bool:
    """True for a Markdown file of the notes layer, as opposed to a graph file."""
    return file.layer is Layer.NOTES and file.name.lower().endswith(MARKDOWN_SUFFIXES)


def is_an_index(document: Document) -> bool:
    return document.describes_its_folder or document.path.name.lower() == "memory.md"


def is_an_entry(document: Document, line: int) -> bool:
    """True if this line of an index is about one note only. A link in a sentence is someone's text."""
    text = document.page.lines[line - 1]
    is_an_item = is_an_index(document) and bool(BULLET.match(text) or text.startswith("|"))
    return is_an_item and text.count("](") + text.count("[[") == 1


def is_own_index(document: Document) -> bool:
    """True for an index that Lamina wrote."""
    return is_an_index(document) and INDEX_MARK in document.page.text


def is_subagent_memory(name: str) -> bool:
    """True if the file is in the memory that Claude Code keeps for its subagents."""
    return name.lower().startswith(".claude/agent-memory")


@once
def notes(memory: Memory) -> list[Document]:
    """Return every note, private ones too, without the indexes."""
    pages = (memory.read(file) for file in memory.discovery.files if is_a_page(file))
    return [document for document in pages if not is_an_index(document)]


def shape_of(workspace: Workspace, file: MemoryFile) -> str:
    """Return a file's name in the project. A private one gets the name that it would have there."""
    return workspace.name_in_the_project(file.path) if file.private else file.name


def in_the_project(workspace: Workspace, path: Path) -> Path:
    """Return the path that a private note would have in the project. Any other path stays as it is."""
    top = workspace.private_notes
    return workspace.root / path.relative_to(top) if path.is_relative_to(top) else path


def path_for_tag(workspace: Workspace, path: Path, sensitivity: Sensitivity, *, stays_out: bool = False) -> Path:
    """Return where a file belongs given its tag: in the project, or if it is restricted, among the private notes.

    A private store keeps its restricted files, except one that `stays_out`.
    """
    path = in_the_project(workspace, path)
    if not sensitivity.is_restricted:
        return path
    inside = path.is_relative_to(workspace.root)
    if inside and workspace.is_private_store and not stays_out:
        return path
    return workspace.private_notes / (path.relative_to(workspace.root) if inside else Path("memory", *path.parts[-2:]))


def shelf_of(workspace: Workspace, path: Path) -> str | None:
    """Return the shelf that a note's folders put it on, such as `project` or `user`, or None."""
    folders = workspace.name_of(in_the_project(workspace, path)).split("/")[:-1]
    return next(filter(None, (_SHELF_OF.get(fold(folder)) for folder in folders)), None)


def top_of(memory: Memory, path: Path) -> Path:
    """Return the top folder of the tree of notes that this one is in: the root, if its shelf stands there."""
    if (configured := _configured_notes_folder(memory)) and path.is_relative_to(configured):
        return configured
    if not path.is_relative_to(memory.root):
        return path.parent
    folders = path.relative_to(memory.root).parts[:-1]
    top = folders[: 2 if folders[:1] == (".claude",) else 1]
    is_a_tree = bool(top) and fold(top[-1]) in ("memory", ".memory", "brain-memory")
    return memory.root.joinpath(*top) if is_a_tree else memory.root


def shelf_folder(memory: Memory, shelf: str) -> Path:
    """Return the folder that already serves as this shelf, or a new one in the manner of the others."""
    top = main_top(memory)
    beside = {fold(folder.name): folder for folder in _subfolders(memory, top)}
    if known := next((folder for name, folder in beside.items() if _SHELF_OF.get(name) == shelf), None):
        return known
    if any(name.endswith("-memory") for name in beside):
        return top / f"{shelf}-memory"
    if top == memory.root:  # among Identity, People and Projects, the rest share one folder
        people = [folder for name, folder in beside.items() if name in patterns.PEOPLE_FOLDERS]
        name = next((name for name in ("identity", "projects") if _SHELF_OF[name] == shelf), patterns.BESIDE_PEOPLE)
        is_capitalised = any(folder.name[0].isupper() for folder in people)
        return (
            beside.get(name, top / (name.title() if is_capitalised else name)) if people[1:] else top / "memory" / shelf
        )
    return top if not beside.keys() & _SHELF_OF.keys() and _is_flat(memory, top) else top / shelf


@once
def main_top(memory: Memory) -> Path:
    """Return the top folder of the configured tree of notes, or else of the one with the most notes."""
    folders = Counter(
        Path(shape_of(memory.workspace, file)).parent
        for file in memory.discovery.files
        if is_a_page(file)
        and "/" in file.name
        and (file.private or not file.outside)
        and not is_subagent_memory(file.name)
    )
    tops: Counter[Path] = Counter()
    for folder, count in folders.items():
        tops[top_of(memory, memory.root / folder / "x.md")] += count
    return _configured_notes_folder(memory) or max(tops, key=tops.__getitem__, default=memory.root / "memory")


def stem_for(memory: Memory, folder: Path, title: str, kind: str) -> str:
    """Make a new note's file stem: `glaze-stock`, or `project_glaze_stock` among notes that Claude named."""
    stem = slug(title) or "note"
    return f"{slug(kind)}_{stem.replace('-', '_')}" if kind and folder in _folders_with_type_prefixes(memory) else stem


@once
def _folders_with_type_prefixes(memory: Memory) -> set[Path]:
    votes: Counter[Path] = Counter()
    for note in notes(memory):
        votes[note.path.parent] += (
            1 if note.path.name.startswith(("user_", "feedback_", "project_", "reference_")) else -1
        )
    return {folder for folder, count in votes.items() if count > 0}


def free_name(
    staging: "Staging", folder: Path, stem: str, sensitivity: Sensitivity, taken: set[str], *, stays_out: bool = False
) -> Path:
    """Return an unused path for a note. Its name is none of `taken`, so that a link to it is never in doubt."""
    workspace, number = staging.workspace, 1
    layer = patterns.layer_of(fold(workspace.name_of(folder / f"{stem}.md")))
    if stem in _RESERVED or layer not in (None, patterns.layer_of(fold(workspace.name_of(folder / "x.md")))):
        stem = f"note-{stem}-1"
    name = stem
    while True:
        path = path_for_tag(workspace, folder / f"{name}.md", sensitivity, stays_out=stays_out)
        if name_key(name) not in taken and staging.free_path(path) == path:
            return path
        number += 1
        name = f"{stem}-{number}"


def path_for_link(staging: "Staging", memory: Memory, target: str, sensitivity: Sensitivity) -> Path | None:
    """Return the new file that a link such as `[[project/kiln]]` asks for, if it would count as a note."""
    steps = [step for step in target.removesuffix(".md").split("/") if step.strip(". ")]
    if len(steps) < 2 or not all(each.isalnum() or each in " _-" for step in steps for each in step):
        return None
    top = main_top(memory)
    is_from_the_root = top != memory.root and "/".join(steps).startswith(f"{memory.workspace.name_of(top)}/")
    path = (memory.root if is_from_the_root else top).joinpath(*steps[:-1], f"{steps[-1]}.md")
    layer = patterns.layer_of(fold(memory.workspace.name_of(path)))
    is_found = layer is Layer.NOTES or (
        layer is None and any(note.path.parent == path.parent for note in notes(memory))
    )
    path = path_for_tag(memory.workspace, path, sensitivity)
    is_harmless = fold(steps[-1]) not in _RESERVED - {"index"}
    return path if is_found and is_harmless and staging.free_path(path) == path else None


def layer_value(path: Path, shelf: str) -> str:
    """Return the value for a note's `layer` key, which mnemo names after the folder."""
    return f"{shelf}-memory" if f"{shelf}-memory" in path.parts[-4:] else shelf


def _configured_notes_folder(memory: Memory) -> Path | None:
    path = memory.workspace.configured(Layer.NOTES)
    return path if path and path.suffix.lower() not in MARKDOWN_SUFFIXES else None


def _subfolders(memory: Memory, top: Path) -> list[Path]:
    """Return the subfolders of `top` that hold notes. At the root, `projects/` may well be code."""
    if top != memory.root:
        return [folder for folder in memory.discovery.folders if folder.parent == top]
    named = {file.name.partition("/")[0] for file in memory.discovery.files if is_a_page(file) and not file.outside}
    people = [folder for folder in memory.discovery.folders if fold(folder.name) in patterns.PEOPLE_FOLDERS]
    return [
        each
        for each in (*(top / name for name in sorted(named)), *people)
        if each.parent == top and os.path.isdir(each)
    ]


def _is_flat(memory: Memory, top: Path) -> bool:
    """True if notes lie directly in the top folder. Lamina's own index does not count."""
    pages = (memory.read(file) for file in memory.discovery.files if is_a_page(file) and file.path.parent == top)
    return any(not page.describes_its_folder and not is_own_index(page) for page in pages)


class Misplaced(Enum):
    INSIDE = auto()
    OUTSIDE = auto()


def stated_tag(document: Document) -> Sensitivity:
    """Return the tag that a document's own text gives it, wherever it is stored."""
    return Sensitivity.SECRET if document.is_secret else sensitivity_of(document.page)


def is_untagged(document: Document) -> bool:
    has_key = any("sensitivity" in header.values for header in document.page.headers)
    return not document.binary and not has_key and stated_tag(document) is Sensitivity.INTERNAL


def misplaced(workspace: Workspace, document: Document) -> Misplaced | None:
    """Return INSIDE for a restricted note in the project, OUTSIDE for an open one among the private, or None."""
    if not document.file.private:
        is_inside = document.sensitivity.is_restricted and not document.file.outside
        return Misplaced.INSIDE if is_inside and not workspace.is_private_store else None
    is_open = not stated_tag(document).is_restricted and "sensitivity" in document.page.meta
    return Misplaced.OUTSIDE if is_open else None
