"""Takes what is held back out of change sets, history entries, notices and the graph, ready for printing."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from lamina.core.changes.changeset import Change, ChangeSet, FileDiff
from lamina.core.changes.history import Entry, History
from lamina.core.errors import Notice
from lamina.core.layers.document import Document
from lamina.core.layers.graph.building import graph_of
from lamina.core.layers.graph.model import Graph
from lamina.core.layers.held_back.files import HELD_BACK, HeldBack
from lamina.core.layers.memory import shelf_of
from lamina.core.messages import to_translate, tr
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.words import fold

PRIVATE_CHANGE = to_translate("A change to something private")
_SHORTEST_NAME = 3
_SHORTEST_LINE = 12


def notice_for(held: HeldBack, notice: Notice) -> Notice:
    """Return the notice with any held-back name or text taken out."""
    if held.text_of(notice.path):
        return _notice_without_message(notice, held.shown(notice.path))
    return replace(notice, message=held.without_names(notice.message))


def _notice_without_message(notice: Notice, path: str) -> Notice:
    """Replace a notice's message by its kind, since the message may quote a held-back file."""
    return Notice(
        notice.check,
        path,
        notice.line,
        tr("has a notice of the kind “{check}”, which is held back", check=notice.check),
    )


def change_set_for(
    held: HeldBack, change_set: ChangeSet, *, names_new_files: bool = False, sources: Iterable[Document] = ()
) -> tuple[ChangeSet, int]:
    """Return a copy of the change set that is safe to show, and the number of files whose diffs it holds back.

    `names_new_files` is for files that are named after words which the reader supplied. `sources` are files that the
    change quotes without changing them.
    """
    if held.is_nothing:
        return change_set, 0
    past = paths_held_since(held) if change_set.reverses else set()
    paths = {each.path for each in change_set.changes if each.path in past or _changes_a_held_file(held, each)}
    paths |= {each.partner for each in change_set.changes if each.path in paths and each.partner}
    shelved = _shelved_with(held, paths, (each.path for each in change_set.changes))
    paths |= shelved | {each.partner for each in change_set.changes if each.path in shelved and each.partner}
    versions = [
        (each.path, side) for each in change_set.changes if each.path in paths for side in _pages_before_and_after(each)
    ]
    versions += [(each.path, each.page) for each in sources if held.document(each)]
    texts = {change_set.name_of(path) for path in paths}
    names = {name for name in texts if not held.is_stock(name)}
    traces = _Traces(versions)

    def redact_diff(file: FileDiff) -> FileDiff:
        if held.is_a_record_of_titles(file.path):
            return replace(file, lines=(HELD_BACK,))
        if file.path not in texts:
            lines = map(held.without_names, file.lines) if file.path.endswith(".gitignore") else file.lines
            return replace(file, lines=tuple(map(traces.without, lines)))
        path = HELD_BACK if file.path in names and not (names_new_files and file.action == "create") else file.path
        return FileDiff(path, file.action, (HELD_BACK,), file.moved_from and HELD_BACK)

    def redact_warning(notice: Notice) -> Notice:
        if notice.path in texts:
            return _notice_without_message(notice, HELD_BACK if notice.path in names else notice.path)
        if traces.are_in(notice.message):
            return _notice_without_message(notice, held.shown(notice.path))
        return notice_for(held, replace(notice, message=held.without_names(notice.message, names)))

    title = tr(PRIVATE_CHANGE) if versions else held.without_names(change_set.title)
    copy = replace(change_set, title=title, warnings=tuple(map(redact_warning, change_set.warnings)))
    vars(copy)["diffs"] = tuple(map(redact_diff, change_set.diffs))
    return copy, sum(file.path in texts for file in change_set.diffs)


def graph_for(held: HeldBack) -> Graph:
    """Return the graph without held-back files, their links, and the missing notes that only they link to."""
    graph = graph_of(held.memory)
    if held.is_nothing:
        return graph
    nodes = {name: node for name, node in graph.nodes.items() if not (node.file and held.file(node.file))}
    edges = [edge for edge in graph.edges if {edge.source, edge.target} <= nodes.keys() and not held.text_of(edge.path)]
    linked = {end for edge in edges for end in (edge.source, edge.target)}
    return Graph({name: node for name, node in nodes.items() if node.file or name in linked}, edges)


def history_for(held: HeldBack) -> tuple[list[Entry], int]:
    """Return every history entry with held-back titles and paths replaced, and how many have a held-back file."""
    workspace = held.memory.workspace
    entries = list(History(workspace).entries())
    if held.is_nothing:
        return entries, 0
    names = {workspace.name_of(path) for path in paths_held_since(held)}

    def redact_entry(entry: Entry) -> Entry:
        if names.isdisjoint(entry.paths):
            return replace(entry, title=held.without_names(entry.title))
        paths = (HELD_BACK if name in names and not held.is_stock(name) else name for name in entry.paths)
        return replace(entry, title=tr(PRIVATE_CHANGE), paths=tuple(paths))

    return list(map(redact_entry, entries)), sum(not names.isdisjoint(entry.paths) for entry in entries)


def paths_held_since(held: HeldBack) -> set[Path]:
    """Return the paths in the history that are held back now, with the earlier paths of those that moved."""
    history, found, seen = History(held.memory.workspace), set(), set()
    for _, record in history.records():
        for change in record["changes"]:
            if (name := change["path"]) not in seen and held.path(history.locate(name)):
                found.add(name)
            seen.add(name)
        found |= {each["partner"] for each in record["changes"] if each["path"] in found and each["partner"]}
    paths = set(map(history.locate, found))
    return paths | _shelved_with(held, paths, map(history.locate, seen))


def _shelved_with(held: HeldBack, paths: Iterable[Path], others: Iterable[Path]) -> set[Path]:
    """Return the others that share an exercise's archive folder with these paths, since its name has the title."""
    name_of = held.memory.workspace.name_of
    shelves = {shelf_of(name_of(path)) for path in paths} - {""}
    return {path for path in others if shelf_of(name_of(path)) in shelves} if shelves else set()


def _changes_a_held_file(held: HeldBack, change: Change) -> bool:
    return held.path(change.path) or any(map(held.level, change.sensitivities))


def _pages_before_and_after(change: Change) -> Iterator[Markdown]:
    return (Markdown(decode(side).text) for side in (change.before, change.after) if side is not None)


class _Traces:
    """The names, titles and lines of held-back files. An index, a link or an export in the same change repeats them."""

    def __init__(self, versions: Iterable[tuple[Path, Markdown]]) -> None:
        names, lines = set(), set()
        for path, page in versions:
            headings = (each.title for each in page.sections[:1] if each.level == 1)
            stated = (page.meta.get(key, "") for key in ("title", "name", "id", "description"))
            names |= {_padded_words(each) for each in (path.stem, *headings, *stated)}
            said = (line for line, kind in zip(page.lines, page.kinds, strict=False) if kind is not Kind.HEADER)
            lines |= {words for words in map(_padded_words, said) if len(words) >= _SHORTEST_LINE}
        self._needles = lines | {name for name in names if len(name.strip()) >= _SHORTEST_NAME}

    def are_in(self, text: str) -> bool:
        """True if the text repeats a name, title or line of a held-back file."""
        words = _padded_words(text) if self._needles else ""
        return any(needle in words for needle in self._needles)

    def without(self, line: str) -> str:
        """Return a diff line, or only its sign and a placeholder if it repeats held-back text."""
        return line[0] + HELD_BACK if line[:1] in ("+", "-", " ") and self.are_in(line) else line


def _padded_words(text: str) -> str:
    """Return only the words, each between spaces, so that a file name matches its title and markup is ignored."""
    return " ".join(["", *re.findall(r"[^\W_]+", fold(text)), ""])
