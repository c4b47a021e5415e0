"""Reports indexes that disagree with their folder, where a program finds its files by them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote

from lamina.core import clock
from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Finding, FindingPlace, Fix, Severity
from lamina.core.doctor.places import first_few
from lamina.core.errors import UserError
from lamina.core.layers.archive import retire_removed_text
from lamina.core.layers.document import Document
from lamina.core.layers.ignored_text import exposed
from lamina.core.layers.indexes import JSON_INDEX, MARKDOWN_INDEXES, Rows, edit_rows, index_rows
from lamina.core.layers.lessons.reading import raw_lessons
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.index import current_indexes, index_for, update_indexes
from lamina.core.layers.notes.link_targets import link_targets_of
from lamina.core.layers.notes.places import is_own_index
from lamina.core.messages import in_english, tr, tr_count
from lamina.core.privacy.credentials import mask
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.display import one_line
from lamina.core.text.editing import add_items, bullets
from lamina.core.text.links import links_in
from lamina.core.text.markdown import BULLET, Markdown
from lamina.core.text.splice import added_lines, splice
from lamina.core.text.words import shorten
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.patterns import is_in_an_archive_folder

_INDEXED = (Layer.LEARNINGS, Layer.NOTES, Layer.FACTS, Layer.PERSONAL)


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each index that disagrees with its folder."""
    by_folder: dict[Path, list[Document]] = defaultdict(list)
    for document in (doc for layer in _INDEXED for doc in memory.documents(layer) if not doc.file.private):
        by_folder[document.path.parent].append(document)
    for folder in memory.folders(Layer.LEARNINGS):
        yield from _audit_learnings_index(memory, folder, _files_an_index_should_list(by_folder.get(folder, [])))
    kept = current_indexes(memory)
    for path, (text, _) in kept.items():
        if (listing := memory.at(path)) and not listing.file.outside and _must_be_complete(listing):
            yield from _audit_notes_index(memory, listing, text)
    for documents in by_folder.values():
        for index in (each for each in documents if each.path.name == "MEMORY.md"):
            if index.path not in kept:
                yield from _audit_markdown_index(memory, index, _files_an_index_should_list(documents))


def _must_be_complete(index: Document) -> bool:
    """True for Lamina's own index and for Claude's. Any other lists what its owner chooses."""
    return is_own_index(index) or index.path.name.lower() == "memory.md"


def _files_an_index_should_list(documents: Sequence[Document]) -> list[Document]:
    return [
        doc
        for doc in documents
        if doc.is_prose
        and not doc.describes_its_folder
        and doc.path.name not in (*MARKDOWN_INDEXES, "CLAUDE.local.md", "CLAUDE.md")
    ]


def _audit_learnings_index(memory: Memory, folder: Path, documents: list[Document]) -> Iterator[Finding]:
    path, staging = folder / JSON_INDEX, Staging(memory.workspace)
    name = memory.workspace.name_of(path)
    try:
        if not staging.exists(path):
            return
        text = staging.text(path)
    except UserError as error:
        yield Finding("unreadable", Severity.ERROR, name, 1, error.message.removeprefix(name).strip())
        return
    if (rows := index_rows(text)) is None:
        fix = Fix(
            tr("Write {json_index} again from the files", json_index=JSON_INDEX),
            partial(_rebuild_learnings_index, memory, path, documents),
        )
        message = tr("is not a valid learnings index, so Worclaude would start it again from nothing")
        yield Finding("unreadable", Severity.ERROR, name, 1, message, fixes=(fix,))
        return
    listed, present = {str(row.get("file")) for row in rows}, {document.path.name for document in documents}
    gone = sorted(each for each in listed - present if "/" in each or not (folder / each.replace("\0", "")).is_file())
    unlisted = [document for document in documents if document.path.name not in listed]
    if gone or unlisted:
        lacking = [each.path.name for each in unlisted]

        def updated_rows(current: Rows) -> Rows:
            return [row for row in current if str(row.get("file")) not in gone] + _learnings_index_rows(
                memory, unlisted
            )

        fix = Fix(
            tr("Bring {name} up to date", name=JSON_INDEX),
            partial(edit_rows, folder=folder, edit=updated_rows),
            automatic=True,
        )
        line = next((number for number, each in enumerate(text.split("\n"), 1) if gone and gone[0] in each), 1)
        message, subject = tr(", and ").join(_faults(gone, lacking)), " ".join(in_english(_faults, gone, lacking))
        yield Finding("link", Severity.WARNING, name, line, message, subject, fixes=(fix,))


def _faults(gone: Sequence[str], lacking: Sequence[str]) -> list[str]:
    lists = tr_count("lists {names}, which is gone", "lists {names}, which are gone", len(gone), names=first_few(gone))
    return [lists] * bool(gone) + [tr("lacks {names}", names=first_few(lacking))] * bool(lacking)


def _learnings_index_rows(memory: Memory, documents: Sequence[Document]) -> Rows:
    last = {lesson.document: lesson for lesson in raw_lessons(memory)}
    return [
        {
            "file": document.path.name,
            "category": lesson.category if (lesson := last.get(document)) else document.path.stem,
            "created": str((lesson and lesson.date) or document.modified.date()),
        }
        for document in documents
    ]


def _rebuild_learnings_index(memory: Memory, path: Path, documents: Sequence[Document], staging: Staging) -> None:
    text = json.dumps({"learnings": _learnings_index_rows(memory, documents)}, indent=2, ensure_ascii=False) + "\n"
    retire_removed_text(staging, path, staging.text(path), text, clock.now())
    staging.write(path, text)


def _audit_notes_index(memory: Memory, index: Document, current: str) -> Iterator[Finding]:
    """Yield a finding if a notes index is out of date. Other checks cover restricted notes and hand-made links."""
    had, has = ({link.name: link.line for link in links_in(page)} for page in (index.page, Markdown(current)))
    lacking, changed = [name for name in has if name not in had], added_lines(index.page.text, current)
    if not is_own_index(index):  # one that is kept by hand may name its notes without linking to them
        lacking = [name for name in lacking if name not in index.page.text and not is_in_an_archive_folder(name)]
        changed = changed if lacking else []
    dropped = (name for name in had if name not in has and is_own_index(index))
    gone = [name for name in dropped if not link_targets_of(memory).at(name, index.file)]
    if lacking or gone or changed:
        faults = [tr("does not list {lacking}", lacking=first_few(lacking))] if lacking else []
        if gone:
            faults += _faults(gone, ())
        message = tr(", and ").join(faults) or tr("is older than the notes that it lists")
        stage = partial(update_indexes, memory=memory, also=[index.path])
        line = had[gone[0]] if gone else min(changed[0][0], max(1, index.line_count))
        severity = Severity.WARNING if faults else Severity.NOTE
        fix = Fix(tr("Bring {name} up to date", name=index.path.name), stage, automatic=True)
        yield Finding("link", severity, index.name, line, message, " ".join([*lacking, *gone]), fixes=(fix,))


def _audit_markdown_index(memory: Memory, index: Document, documents: list[Document]) -> Iterator[Finding]:
    """Yield a finding if a MEMORY.md that lists files lacks some."""
    text = unquote(index.page.text)
    unlisted = [
        doc
        for doc in documents
        if doc.path.name not in text and f"{doc.path.stem}]]" not in text and f"{doc.path.stem}|" not in text
    ]
    listed = len(documents) - len(unlisted)
    # A note has an index of its own, and a PUBLIC list must not be given other titles.
    unlisted = [
        doc
        for doc in unlisted
        if doc.is_current
        and doc.sensitivity <= min(index.sensitivity, Sensitivity.INTERNAL)
        and not (doc.layer is Layer.NOTES and memory.has(memory.workspace.name_of(index_for(memory, doc.path))))
    ]
    hidden = exposed(memory.workspace, [doc.path for doc in unlisted], index.path)
    unlisted = [doc for doc in unlisted if doc.path not in hidden]
    is_an_index = listed > 0 or index.file.outside
    if not unlisted or not is_an_index or index.path.parent == memory.root:
        return
    entries = [link.line for link in links_in(index.page) if "/" not in link.name.removeprefix("./")]
    is_a_list = not entries or BULLET.match(index.page.lines[entries[-1] - 1])
    fix = Fix(
        tr("List them in {name}", name=index.path.name), partial(_add_to_index, memory, index, unlisted), automatic=True
    )
    lacking = [document.path.name for document in unlisted]
    related = tuple(FindingPlace(document.name, 1, mask(document.title)) for document in unlisted[:12])
    line, message = entries[-1] if entries else 1, tr("does not list {lacking}", lacking=first_few(lacking))
    fixes = (fix,) if is_a_list and not index.file.outside else ()
    yield Finding("link", Severity.WARNING, index.name, line, message, " ".join(lacking), related, fixes)


def _add_to_index(memory: Memory, index: Document, documents: Sequence[Document], staging: Staging) -> None:
    page = staging.page(index.path)
    lines = []
    for document in documents:
        about = shorten(one_line(document.page.meta.get("description", "")), 100)
        link = f"[{document.title}]({quote(document.path.name)})"
        lines.append(mask(link + (f" — {about}" if about else ""), memory.harmless))
    last = next((item for item in reversed(list(page.items())) if item.marker and "](" in item.text), None)
    text = splice(page.text, last.stop, last.stop, bullets(lines, last)) if last else add_items(page, None, lines)
    staging.write(index.path, text)
