"""Which files were removed on purpose. The history tells, and this record stands in for what has left it."""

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
        return self._key(path) in self._removals

    def has_ever(self, path: Path) -> bool:
        """Also if another file has taken its place since."""
        return self._key(path) in self._ever

    def leads_to(self, path: Path, targets: Iterable[Path]) -> bool:
        """Whether the file became one of these, by any number of moves."""
        reached, pending = set[str](), [self._key(path)]
        while pending:
            removal = self._removals.get(pending.pop())
            new = set(removal.successors if removal else ()) - reached
            reached |= new
            pending += new
        return bool(reached) and not reached.isdisjoint(map(self._key, targets))

    def preserve(self, paths: Iterable[Path]) -> None:
        """Call with the writers' lock held, before the history of these files is erased."""
        keys = set(map(self._key, paths))
        self._add({key: removal for key, removal in self._removals.items() if key in keys})
        if vacated := keys & self._ever:
            self._save(self._preserved(), vacated)

    def preserve_those_of(self, numbers: Collection[str]) -> None:
        """Call with the writers' lock held, before these entries are pruned."""
        self._add({key: removal for key, removal in self._removals.items() if str(removal.by) in numbers})

    def discard(self, present: Iterable[Path]) -> None:
        """A file that is there again may be lost by accident like any other."""
        if (preserved := self._preserved()) and (back := preserved.keys() & set(map(self._key, present))):
            self._save({key: removal for key, removal in preserved.items() if key not in back})

    @cached_property
    def _removals(self) -> dict[str, Removal]:
        """Each file whose last change removed it."""
        found, seen = self._preserved(), set[str]()
        for number, record in self._history.records():
            now, then = ("after", "before") if record.get("undone_at") is None else ("before", "after")
            changes = {_hashed(change["path"]): change for change in record["changes"]}
            made = [key for key, change in changes.items() if change[then] is None]
            for key in changes.keys() - seen:
                seen.add(key)
                if key in found and found[key].by > int(number):
                    continue
                found.pop(key, None)
                if changes[key][now] is None:
                    partner = changes[key]["partner"]
                    found[key] = Removal(int(number), [_hashed(partner)] if partner else made)
        return found

    @cached_property
    def _ever(self) -> set[str]:
        found = {*self._preserved(), *self._erased()}
        for _, record in self._history.records():
            now = "after" if record.get("undone_at") is None else "before"
            found.update(_hashed(change["path"]) for change in record["changes"] if change[now] is None)
        return found

    def _erased(self) -> list[str]:
        return list((load_record(self._record) or {}).get("erased", []))

    def _preserved(self) -> dict[str, Removal]:
        record = load_record(self._record) or {}
        removed, by = record.get("removed"), record.get("by", {})
        return (
            {key: Removal(by.get(key, 0), each) for key, each in removed.items()} if isinstance(removed, dict) else {}
        )

    def _add(self, removals: dict[str, Removal]) -> None:
        if removals:
            self._save(self._preserved() | removals)

    def _save(self, removals: dict[str, Removal], erased: Iterable[str] = ()) -> None:
        latest = sorted(removals.items(), key=lambda pair: pair[1].by)[-_MOST_PRESERVED:]
        removed, by = {key: each.successors for key, each in latest}, {key: each.by for key, each in latest}
        every = list(dict.fromkeys([*self._erased(), *sorted(erased)]))[-_MOST_PRESERVED:]
        save_record(self._record, {"removed": removed, "by": by, "erased": every})

    def _key(self, path: Path) -> str:
        return _hashed(self._history.portable(path))


def _hashed(name: str) -> str:
    """A note's name may be made of its words."""
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:20]
