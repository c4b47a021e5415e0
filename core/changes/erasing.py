"""Taking a file's text out of the undo history. This is the one write that cannot be undone."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from lamina.core.changes.apply import finish_interrupted_write
from lamina.core.changes.changeset import Change
from lamina.core.changes.history import History
from lamina.core.changes.lock import locked
from lamina.core.changes.pending import pending_file
from lamina.core.changes.pruning import sweep_contents
from lamina.core.changes.removals import Removals
from lamina.core.messages import tr
from lamina.core.workspace.storage import Record
from lamina.core.workspace.workspace import Workspace

Scrub = Callable[[Change], Change | None]
"""Takes a change to another file, and returns what may stay of it."""


def versions_of(workspace: Workspace, path: Path) -> list[Change]:
    """Return every change to a file in the history, under each name that it has had."""
    history = History(workspace)
    return [change for _, _, own in _lineage(history, path) for change in history.unpack(own)]


def paths_of(workspace: Workspace, path: Path) -> set[Path]:
    """Return each path that the history knows the file by."""
    history = History(workspace)
    return {history.locate(change["path"]) for _, _, own in _lineage(history, path) for change in own}


def erase(workspace: Workspace, path: Path, scrub: Scrub, is_a_side_effect: Callable[[Change], bool]) -> None:
    """Remove a file's changes from the history. An entry's other changes stay, unless all were side effects."""
    history = History(workspace)
    with locked(workspace):
        finish_interrupted_write(workspace)
        lineage = list(_lineage(history, path))
        paths = {history.locate(change["path"]) for _, _, own in lineage for change in own}
        Removals(workspace).preserve(paths)
        names = {workspace.name_in_the_project(each) for each in (path, *paths)}
        for number, record, own in lineage:
            others = history.unpack([change for change in record["changes"] if change not in own])
            left = tuple(each for each in map(scrub, others) if each and each.before != each.after)
            names_it = bool(own) or any(f" {name}:" in record["title"] for name in names)
            if (own or others) and (not left or (own and all(map(is_a_side_effect, left)))):
                history.remove([number])
            elif names_it or left != others:
                moved = {change.path for change in left}
                record["changes"] = history.pack(
                    tuple(c if c.partner in moved else replace(c, partner=None) for c in left)
                )
                history.save(
                    number, record | ({"title": tr("A change, less a note that was erased")} if names_it else {})
                )
        history.drop_tag_values(lambda value: any(_refers_to(value, name) for name in names))
        sweep_contents(workspace)


def rewrite(workspace: Workspace, path: Path, clean: Callable[[bytes | None], bytes | None]) -> None:
    """Pass every version of a file in the history through `clean`. An entry that is left with no change goes."""
    history = History(workspace)
    with locked(workspace):
        for number, record, own in list(_lineage(history, path)):
            changes = history.unpack(own)
            cleaned = tuple(replace(each, before=clean(each.before), after=clean(each.after)) for each in changes)
            if cleaned != changes:
                left = history.pack(tuple(each for each in cleaned if each.before != each.after))
                if left := [*(change for change in record["changes"] if change not in own), *left]:
                    history.save(number, record | {"changes": left})
                else:
                    history.remove([number])
        if not pending_file(workspace).exists():  # an interrupted write needs its contents to be finished
            sweep_contents(workspace)


def _refers_to(value: str, name: str) -> bool:
    """True if a tag value ends in this file name: alone, after a digest, or after the private folder's prefix."""
    return value == name or value.endswith((f" {name}", f"private:{name}", f"private/{name}"))


def _lineage(history: History, path: Path) -> Iterator[tuple[str, Record, list[Record]]]:
    """Yield each history entry, newest first, with its changes to the file, following the file across moves."""
    names = {history.portable(path)}
    for number, record in history.records():
        own = [change for change in record["changes"] if names & {change["path"], change["partner"]}]
        names |= {change["path"] for change in own}
        yield number, record, own
