"""Reports memory that names or links to missing files. Those that went missing together are one finding."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.doctor.mentioned_files import Mention, missing_mentions
from lamina.core.doctor.places import first_few, places_of, with_words_replaced
from lamina.core.doctor.project_files import ProjectFiles, project_files
from lamina.core.layers.document import Document
from lamina.core.layers.indexes import drop_from_indexes
from lamina.core.layers.memory import Memory
from lamina.core.layers.retiring import replace_lines
from lamina.core.messages import to_translate, tr
from lamina.core.text.links import relinked
from lamina.core.workspace.layer import Layer

_MANY = 6


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each commit that moved named files, and for each file that names ones which are gone."""
    files, missing = project_files(memory), missing_mentions(memory)
    elsewhere = [each for each in missing if not files.departure_of(each.name) and not _is_an_entry_of_an_index(each)]
    if len({each.name for each in elsewhere}) >= _MANY and files.has_only_memory:
        finding = _finding(memory, elsewhere)
        message = tr("{message}. If the memory was copied without its project, dismiss this", message=finding.message)
        yield finding._replace(check="ghost", severity=Severity.NOTE, message=message, subject="most", fixes=())
        left_out = set(elsewhere)
        missing = [each for each in missing if each not in left_out]
    yield from (_finding(memory, sorted(each, key=lambda it: it.link is None)) for each in _by_cause(files, missing))


def _by_cause(files: ProjectFiles, missing: Sequence[Mention]) -> Iterable[list[Mention]]:
    """Group files that moved by their commit, and the others by the first page that names them: one edit mends it."""
    by_cause: dict[object, list[Mention]] = defaultdict(list)
    moves = {it.sha for each in missing if (it := files.departure_of(each.name)) and files.new_name_of(each.name)}
    first_page: dict[str, object] = {}
    for each in missing:
        departure = files.departure_of(each.name)
        page = Layer.SKILL if each.document.layer is Layer.SKILL else each.document
        cause = departure.sha if departure and departure.sha in moves else first_page.setdefault(each.name, page)
        by_cause[cause].append(each)
    return by_cause.values()


def path_from(document: Document, name: str) -> str:
    """Return the path by which a document reaches a file of the project."""
    return Path(os.path.relpath(name, posixpath.dirname(document.name) or ".")).as_posix()


def _finding(memory: Memory, mentions: Sequence[Mention]) -> Finding:
    first, shown = mentions[0], dict[str, str]()
    for each in mentions:
        shown.setdefault(each.name, each.link.name if each.link else each.written)
    related, others = places_of([(each.document, each.line) for each in mentions])
    names, fate = first_few(list(shown.values())), _fate(project_files(memory), list(shown))
    said = to_translate("links to {names}, which {fate}") if first.link else to_translate("names {names}, which {fate}")
    message = tr(said, names=names, fate=fate) + others
    place, subject, fixes = (first.document.name, first.line), " ".join(sorted(shown)), tuple(_fixes(memory, mentions))
    return Finding("link" if first.link else "ghost", Severity.WARNING, *place, message, subject, related, fixes)


def _fate(files: ProjectFiles, names: Sequence[str]) -> str:
    departure, *others = map(files.departure_of, names)
    if departure is None or any(each is None or each.sha != departure.sha for each in others):
        return tr("do not exist") if names[1:] else tr("does not exist")
    when = tr(" on {day}", day=departure.day) if departure.day else ""
    if names[1:]:
        return tr("were moved or deleted{when}", when=when)
    return (
        tr("is now {moved}", moved=moved)
        if (moved := files.new_name_of(names[0]))
        else tr("was deleted{when}", when=when)
    )


def _fixes(memory: Memory, mentions: Sequence[Mention]) -> Iterator[Fix]:
    files = project_files(memory)
    editable = (each for each in mentions if each.document.layer is not Layer.LEARNINGS or _is_an_index(each.document))
    if moves := [(each, moved) for each in editable if (moved := files.new_name_of(each.name))]:
        new_names = list(dict.fromkeys(moved for _, moved in moves))
        is_certain = all(files.had(each.name) for each, _ in moves)
        yield Fix(
            tr("Write {new_names} instead", new_names=first_few(new_names)), partial(_stage_moves, moves), is_certain
        )
    elif listed := [memory.workspace.locate(each.name) for each in mentions if _is_an_entry_of_an_index(each)]:
        yield Fix(
            tr("Take {names} out of the index", names=first_few([path.name for path in listed])),
            partial(_stage_unlisting, listed),
        )


def _is_an_index(document: Document) -> bool:
    return document.describes_its_folder or document.path.name == "MEMORY.md"


def _is_an_entry_of_an_index(mention: Mention) -> bool:
    is_beside = posixpath.dirname(mention.name) == posixpath.dirname(mention.document.name)
    return mention.link is not None and is_beside and _is_an_index(mention.document)


def _stage_moves(moves: Sequence[tuple[Mention, str]], staging: Staging) -> None:
    lines: dict[tuple[Document, int], str] = {}
    for mention, moved in moves:
        document, line, link = mention.document, mention.line, mention.link
        text = lines.get((document, line), document.page.lines[line - 1])
        if link:
            text = relinked(text, link, path_from(document, moved)).replace(f"[{mention.name}](", f"[{moved}](")
        else:
            text = with_words_replaced(text, mention.written, moved + "/" * mention.written.endswith("/"))
        lines[document, line] = text
    for (document, line), text in lines.items():
        replace_lines(staging, document, line - 1, line, [text])


def _stage_unlisting(paths: Sequence[Path], staging: Staging) -> None:
    for path in paths:
        drop_from_indexes(staging, path)
