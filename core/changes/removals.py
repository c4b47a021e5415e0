"""Tracks which files were removed on purpose, from the history and from a record of entries that have left it."""

import hashlib
import os
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes.history import History
from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace

_RECORD = "removals.json"
_MOST_PRESERVED = 10_000


class Removal(NamedTuple):
    by: int
    """The ID of the change."""
    successors: list[str]
    """Where the file moved, or else the files that this change made."""


class Removals:
    def __init__(self, workspace: Workspace) -> None:
        self._history, self._record = History(workspace), workspace.data / _RECORD

    def has(self, path: Path) -> bool:
        """True if Lamina's last change to this file removed it."""
        return self._hashed_path(path) in self._removals

    def has_ever(self, path: Path) -> bool:
        """True if Lamina ever removed a file at this path, even if another has taken its place since."""
        return self._hashed_path(path) in self._ever_removed_keys

    def leads_to(self, path: Path, targets: Iterable[Path]) -> bool:
        """True if the file became one of the targets, by any number of moves."""
        reached, pending = set[str](), [self._hashed_path(path)]
        while pending:
            removal = self._removals.get(pending.pop())
            new = set(removal.successors if removal else ()) - reached
            reached |= new
            pending += new
        return bool(reached) and not reached.isdisjoint(map(self._hashed_path, targets))

    def preserve(self, paths: Iterable[Path]) -> None:
        """Record these files' removals before their history is erased. Call with the writers' lock held."""
        keys = set(map(self._hashed_path, paths))
        self._add_to_preserved({key: removal for key, removal in self._removals.items() if key in keys})
        if vacated := keys & self._ever_removed_keys:
            self._save_preserved(self._load_preserved(), vacated)

    def preserve_those_of(self, numbers: Collection[str]) -> None:
        """Record the removals that these entries made, before they are pruned. Call with the lock held."""
        self._add_to_preserved({key: removal for key, removal in self._removals.items() if str(removal.by) in numbers})

    def discard(self, present: Iterable[Path]) -> None:
        """Forget the removals of files that exist again, since they may now be lost by accident like any other."""
        if (preserved := self._load_preserved()) and (back := preserved.keys() & set(map(self._hashed_path, present))):
            self._save_preserved({key: removal for key, removal in preserved.items() if key not in back})

    @cached_property
    def _removals(self) -> dict[str, Removal]:
        """Each file whose last change removed it."""
        found, seen = self._load_preserved(), set[str]()
        for number, record in self._history.records():
            now, then = ("after", "before") if record.get("undone_at") is None else ("before", "after")
            changes = {hashed(change["path"]): change for change in record["changes"]}
            made = [key for key, change in changes.items() if change[then] is None]
            for key in changes.keys() - seen:
                seen.add(key)
                if key in found and found[key].by > int(number):
                    continue
                found.pop(key, None)
                if changes[key][now] is None:
                    partner = changes[key]["partner"]
                    found[key] = Removal(int(number), [hashed(partner)] if partner else made)
        return found

    @cached_property
    def _ever_removed_keys(self) -> set[str]:
        found = {*self._load_preserved(), *self._load_erased_keys()}
        for _, record in self._history.records():
            now = "after" if record.get("undone_at") is None else "before"
            found.update(hashed(change["path"]) for change in record["changes"] if change[now] is None)
        return found

    def _load_erased_keys(self) -> list[str]:
        return list((load_record(self._record) or {}).get("erased", []))

    def _load_preserved(self) -> dict[str, Removal]:
        record = load_record(self._record) or {}
        removed, by = record.get("removed"), record.get("by", {})
        return (
            {key: Removal(by.get(key, 0), each) for key, each in removed.items()} if isinstance(removed, dict) else {}
        )

    def _add_to_preserved(self, removals: dict[str, Removal]) -> None:
        if removals:
            self._save_preserved(self._load_preserved() | removals)

    def _save_preserved(self, removals: dict[str, Removal], erased: Iterable[str] = ()) -> None:
        latest = sorted(removals.items(), key=lambda pair: pair[1].by)[-_MOST_PRESERVED:]
        removed, by = {key: each.successors for key, each in latest}, {key: each.by for key, each in latest}
        every = list(dict.fromkeys([*self._load_erased_keys(), *sorted(erased)]))[-_MOST_PRESERVED:]
        save_record(self._record, {"removed": removed, "by": by, "erased": every})

    def _hashed_path(self, path: Path) -> str:
        return hashed(self._history.portable(path))


def hashed(name: str) -> str:
    """Return a short hash of a file name, since a note's name may reveal its text."""
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:20]
