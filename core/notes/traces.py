"""Cleaning up after a note that is forgotten or made private: copies of its text, and links to it."""

from lamina.core.changes.staging import Staging
from lamina.core.exports.graph import withdraw_entity
from lamina.core.layers.document import Document
from lamina.core.layers.inbox import inbox
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.earlier_versions import EarlierVersions
from lamina.core.layers.notes.index_text import entry_stop
from lamina.core.layers.notes.places import is_a_page, is_an_entry, is_an_index
from lamina.core.layers.shareable import sync_home
from lamina.core.messages import tr, tr_count
from lamina.core.notes.global_copies import GlobalCopies
from lamina.core.notes.relink import linking_to
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.display import one_line
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import splice
from lamina.core.workspace import git
from lamina.core.workspace.cache_names import QUOTING_CACHES
from lamina.core.workspace.layer import Layer

_TELLING = 20
"""A shorter line may well stand in another file by chance."""
_NAMED = 5


def remove_traces(staging: Staging, memory: Memory, note: Document, page: Markdown, level: Sensitivity | None) -> None:
    """Remove or report what other files keep of a note. `level` is its new tag, or None if it is forgotten.

    The index that it belongs to is left to `update_indexes`.
    """
    if level in (None, Sensitivity.SECRET):
        # A session that read a SECRET note is secret too, so then the sessions' index goes as well.
        wipes = ("index-*" if level else "index-*-files*", *QUOTING_CACHES)
        staging.tags["wipes"] = sorted({*staging.tags.get("wipes", ()), *wipes})
    withdraw_entity(staging, memory, note, level)
    unlist(staging, memory, note)
    for proposal in inbox(memory).proposals:
        if proposal.note and proposal.note.name == note.name:
            staging.delete(proposal.path)
    if not (level and memory.workspace.is_private_store):
        _warn_of_links(staging, memory, note, level)
    said = identifying_lines(page)
    for other in memory.documents() if said else ():
        is_exposed = level in (None, Sensitivity.SECRET) or not other.sensitivity.is_restricted
        is_derived = other.layer is Layer.NOTES and (not is_a_page(other.file) or is_an_index(other))
        if other is not note and is_exposed and not is_derived and any(each in other.page.text for each in said):
            _remove_or_report_copies(staging, other, said)
    earlier = EarlierVersions(memory, note.path, [page])
    if level:
        earlier.restrict(staging, level)
        GlobalCopies([page]).remove(staging)
    else:
        earlier.remove(staging)
        GlobalCopies([page]).report(staging)
    if not note.file.outside and git.last_commit_time(memory.root, note.name):
        staging.warn("sensitivity", note.path, tr("was committed, so git's history still has its text"))
    if level in (None, Sensitivity.SECRET) and not note.is_secret and sync_home(memory.workspace).is_dir():
        message = tr("may have been synced; then the remote's history has its text")
        staging.warn("sensitivity", note.path, message)


def identifying_lines(page: Markdown) -> list[str]:
    """Return the note's lines that are long enough to identify a copy of it."""
    lines = (one_line(line).lstrip("-*#> ") for line in page.visible_lines())
    return [line for line in lines if len(line) >= _TELLING][:200]


def unlist(staging: Staging, memory: Memory, note: Document) -> None:
    """Remove the note's entry from each index that lists it."""
    for source, line, _ in linking_to(memory, note):
        if is_an_entry(source, line) and memory.workspace.holds(source.path):
            _remove_lines(staging, source, {source.page.lines[line - 1]})


def _warn_of_links(staging: Staging, memory: Memory, note: Document, level: Sensitivity | None) -> None:
    """Warn of the links to the note that will break. A `[[link]]` still finds a note that has gone private."""
    broken = [each for each in linking_to(memory, note) if not is_an_entry(*each[:2]) and not (level and each[2])]
    for source, line, target in broken[:_NAMED]:
        message = (
            tr("links to the note; that link becomes a to-do")
            if target
            else tr("links to the note; that link will lead nowhere")
        )
        staging.warn("link", source.path, message, line)
    if broken[_NAMED:]:
        staging.warn(
            "link", None, tr_count("So do {count:,} more line.", "So do {count:,} more lines.", len(broken) - _NAMED)
        )


def _remove_or_report_copies(staging: Staging, other: Document, said: list[str]) -> None:
    """Remove the archive's quotes of the note. A copy anywhere else only gets a warning."""

    def is_a_quote(line: str) -> bool:
        return other.layer is Layer.ARCHIVE and line.startswith("  - Replaced by: ") and any(s in line for s in said)

    if quotes := set(filter(is_a_quote, other.page.lines)):
        _remove_lines(staging, other, quotes)
    copies = (n for n, line in enumerate(other.page.lines, 1) if not is_a_quote(line) and any(s in line for s in said))
    if number := next(copies, None):
        staging.warn("duplicate", other.path, tr("also has some of the note's text, and is left as it is"), number)


def _remove_lines(staging: Staging, document: Document, unwanted: set[str]) -> None:
    if staging.exists(document.path):
        page = staging.page(document.path)
        for index, line in reversed(list(enumerate(page.lines))):
            if line in unwanted:
                staging.write(document.path, splice(staging.text(document.path), index, entry_stop(page, index), []))
