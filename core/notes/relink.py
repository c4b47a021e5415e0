"""Making links and waiting proposals follow a note that is renamed or moved."""

import posixpath
from collections import defaultdict
from pathlib import Path

from lamina.core.changes.staging import Staging
from lamina.core.errors import UserError
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.graph.building import links_of, may_hold_links
from lamina.core.layers.inbox import inbox, version_of
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.link_targets import link_targets_of, steps_of, without_suffix
from lamina.core.layers.notes.places import in_the_project, is_own_index
from lamina.core.messages import tr
from lamina.core.text.header_edits import set_key
from lamina.core.text.links import links_in, moved, relinked
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import carry_over, join_lines
from lamina.core.text.wikilinks import wikilinks_in
from lamina.core.workspace.layer import Layer, MemoryFile

Backlink = tuple[Document, int, str]
"""A link's file, its line, and its target if it is a `[[link]]`."""


def linking_to(memory: Memory, note: Document) -> list[Backlink]:
    """Return the links that point to this note."""
    return _backlinks(memory).get(note.file, [])


@once
def _backlinks(memory: Memory) -> dict[MemoryFile | None, list[Backlink]]:
    """Map each file to the links that point to it."""
    known, found = link_targets_of(memory), defaultdict(list)
    for source in (memory.read(file) for file in memory.discovery.files if may_hold_links(file)):
        wikilinks, links = links_of(source)
        ends = [(known.resolve(link.target, source.file), link.line, link.target) for link in wikilinks]
        for file, line, target in (*ends, *((known.at(link.name, source.file), link.line, "") for link in links)):
            if file != source.file:
                found[file].append((source, line, target))
    return found


def relink(staging: Staging, memory: Memory, note: Document, path: Path, title: str, *, hides_it: bool) -> list[str]:
    """Rewrite the links to a note, and return the targets of those that have to stay as they are.

    A journal is never rewritten. With `hides_it`, an open file is not told the new name of a restricted note.
    """
    links, left = linking_to(memory, note), []
    secret = [each for each in memory.documents(Layer.NOTES) if each.is_secret and each is not note]
    for source in dict.fromkeys([*(source for source, _, _ in links), *secret]):
        can_change = source.file.private or memory.workspace.holds(source.path)
        if source.layer is Layer.JOURNAL or not can_change or (hides_it and not source.sensitivity.is_restricted):
            left += [target for each, _, target in links if each is source and target]
        elif not is_own_index(source):
            try:
                page = staging.page(source.path)
            except UserError as error:
                staging.warn("link", None, tr("{message} Its links are left as they are.", message=error.message))
                continue
            if (lines := _lines_with_links_updated(memory, page, source, note, path, title)) != page.lines:
                staging.write(source.path, carry_over(page.text, join_lines(lines)))
    return left


def retarget_proposals(
    staging: Staging, memory: Memory, note: Document, path: Path, title: str, *, is_as_read: bool
) -> None:
    """Point the changes that wait in the inbox for a note at its new path and title.

    `is_as_read` says that its text is otherwise the same, so that a change which fitted it still does.
    """
    name = memory.workspace.name_of(path)
    old_folder, new_folder = posixpath.dirname(note.name) or ".", posixpath.dirname(name) or "."
    for each in inbox(memory).proposals:
        if each.note and each.note.name == note.name and staging.exists(each.path):
            fits = is_as_read and each.note.based_on == version_of(note.page)
            new = each.note._replace(name=name, based_on=version_of(staging.page(path)) if fits else each.note.based_on)
            lines = list(staging.page(each.path).lines)
            if lines[each.line - 1] == f"# {note.title}":
                lines[each.line - 1] = f"# {title}"
            text = join_lines(lines if old_folder == new_folder else moved(lines, old_folder, new_folder))
            for key in ("note", "based_on"):
                text = set_key(text, key, new.header[key])
            staging.write(each.path, text)


def _lines_with_links_updated(
    memory: Memory, page: Markdown, source: Document, note: Document, path: Path, title: str
) -> list[str]:
    known, lines = link_targets_of(memory), list(page.lines)
    new = memory.workspace.name_of(in_the_project(memory.workspace, path))
    folder = posixpath.dirname(known.shape(source.file))
    for link in reversed(list(wikilinks_in(page))):
        if known.resolve(link.target, source.file) == note.file:
            line = lines[link.line - 1]
            lines[link.line - 1] = line[: link.start] + _target(link.target, note, new, title) + line[link.stop :]
    for each in dict.fromkeys(links_in(page)):
        if known.at(each.name, source.file) == note.file:
            line = lines[each.line - 1]
            for old, label in ((note.title, title), (note.path.name, path.name)):
                line = line.replace(f"[{old}]({each.written}", f"[{label}]({each.written}")
            if new != known.shape(note.file):
                line = relinked(line, each, posixpath.relpath(new, folder or "."))
            lines[each.line - 1] = line
    return lines


def _target(written: str, note: Document, new: str, title: str) -> str:
    """Return a `[[link]]`'s new target in the same form as before: a path, a title, or a file's name."""
    wanted, steps = steps_of(written), without_suffix(new).split("/")
    if wanted in (steps_of(new)[-len(wanted) :], steps_of(title)):
        return written
    if "/" in written and wanted != steps_of(note.title):
        return "/".join(steps[-len(wanted) :])
    is_by_title = wanted == steps_of(note.title) and written != note.path.stem
    return title if is_by_title and not set(title) & set("[]|#/$") else steps[-1]
