"""The inbox: proposals that wait for review, a file each. None of it is memory, and all of it is untrusted."""

import hashlib
import os
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from lamina.core.changes.staging import Staging
from lamina.core.errors import Notice, UserError
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.places import is_a_page, is_an_index
from lamina.core.messages import tr
from lamina.core.text.dates.parse import parse_moment
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import join_lines
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.records import INBOX
from lamina.core.workspace.storage import FORMAT_VERSION

WRAP_UP, INSTINCTS, MEMORY, NOTE = "wrap-up", "instincts", "memory", "note"
_LARGEST = 200_000


class ProposedNote(NamedTuple):
    """What a proposal of a note says besides its text."""

    title: str = ""
    type: str = ""
    name: str = ""
    """The note that it changes. Empty for a new one."""
    based_on: str = ""
    """That note's `version_of` when the change was proposed."""

    @property
    def header(self) -> dict[str, str]:
        name = quote(self.name, errors="surrogateescape")
        return {"title": self.title, "type": self.type, "note": name, "based_on": self.based_on}


class Proposal(NamedTuple):
    path: Path
    name: str
    line: int
    kind: str
    text: str
    time: datetime
    to: str
    """A layer, or for instincts a form. Never a path."""
    category: str
    why: str
    note: ProposedNote | None = None
    call: str = ""
    """A draft's `draft_key`, by which the session that sent it is found."""


class Inbox(NamedTuple):
    proposals: list[Proposal]
    """Oldest first."""
    drafts: list[Proposal]
    """Of the wrap-up."""
    notices: list[Notice]


@once
def inbox(memory: Memory) -> Inbox:
    """Read the inbox's proposals and wrap-up drafts, with a notice for each file that cannot be offered."""
    folder, found, notices = memory.root / INBOX, [], []
    for path in sorted(folder.glob("*.md")) if os.path.realpath(folder) == str(folder) else ():
        try:
            status, name = path.lstat(), memory.workspace.name_of(path)
        except OSError:
            continue  # reviewed since it was listed
        if path.is_symlink() or not path.is_file() or status.st_size > _LARGEST:
            notices.append(
                Notice(
                    "unreadable", name, 1, tr("is not an ordinary file of up to {largest} KB", largest=_LARGEST // 1000)
                )
            )
            continue
        document = Document(MemoryFile(Layer.NOTES, path, name, status.st_size, status.st_mtime_ns, 0))
        if problem := _why_not_reviewable(memory, document):
            notices.append(
                Notice("unreadable", name, 1, tr("{problem}, so it is not offered for review", problem=problem))
            )
        else:
            found.append(_parse_proposal(document))
    found.sort(key=lambda each: (each.time, each.name))
    return Inbox([p for p in found if p.kind != WRAP_UP], [p for p in found if p.kind == WRAP_UP], notices)


def add_proposal(staging: Staging, name: str, text: str, header: dict[str, str]) -> Path:
    folder = staging.workspace.root / INBOX
    if not staging.exists(folder / ".gitignore"):
        staging.write(folder / ".gitignore", "*\n")
    values = {"version": str(FORMAT_VERSION)} | {key: " ".join(value.split()) for key, value in header.items() if value}
    path = staging.free_path(folder / f"{name}.md")
    staging.write(path, join_lines([*header_lines(values), "", text]))
    return path


def note_open_to_proposals(memory: Memory, name: str) -> Document:
    """Return a note that an agent may read. Any other gets one answer, which does not tell which files exist."""
    if note := _open_note(memory, name):
        return note
    raise UserError("That path is not a note that Claude may change.", hint="`search` finds those.")


def version_of(page: Markdown) -> str:
    """Return a hash of a note's lines, which shows whether it has changed."""
    return "sha256-" + hashlib.sha256(join_lines(page.lines).encode("utf-8", "replace")).hexdigest()[:16]


def _open_note(memory: Memory, name: str) -> Document | None:
    note = memory.find(memory.workspace.name_of(memory.workspace.locate(name)))
    if note is None or note.binary or note.sensitivity.is_restricted:
        return None
    return note if is_a_page(note.file) and not is_an_index(note) and memory.workspace.holds(note.path) else None


def _proposed_note(page: Markdown) -> ProposedNote | None:
    meta = page.meta
    if not page.body_start or meta.get("kind") != NOTE:
        return None
    name = unquote(meta.get("note", ""), errors="surrogateescape").replace("\0", " ")
    return ProposedNote(meta.get("title", "")[:120], meta.get("type", ""), name, meta.get("based_on", ""))


def _why_not_reviewable(memory: Memory, document: Document) -> str:
    if (note := _proposed_note(document.page)) and note.name and not _open_note(memory, note.name):
        return tr("changes a note that has moved, is gone or is restricted")  # and it repeats that note's text
    if document.sensitivity.is_restricted:
        return tr("is tagged {name}", name=document.sensitivity.name)
    if document.page.meta.get("version", str(FORMAT_VERSION)) != str(FORMAT_VERSION):
        return tr("was written by a newer Lamina")
    return "" if "".join(document.page.lines[document.page.body_start :]).strip() else tr("holds no text")


def _parse_proposal(document: Document) -> Proposal:
    page = document.page
    meta = page.meta if page.body_start else {}
    start = next(index for index in range(page.body_start, len(page.lines)) if page.lines[index].strip())
    return Proposal(
        document.path,
        document.name,
        start + 1,
        meta.get("kind", MEMORY),
        "\n".join(page.lines[start:]).strip(),
        parse_moment(meta.get("created", "")) or document.modified,
        meta.get("to", "").lower(),
        meta.get("category", "")[:100],
        meta.get("why", "")[:500],
        _proposed_note(page),
        meta.get("call", ""),
    )
