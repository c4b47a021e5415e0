"""Which files were removed on purpose. The history tells, and this record stands in for what was erased from it."""

import hashlib
import os
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from lamina.core.changes.history import History
from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace

_RECORD = "removals.json"


class Removals:
    def __init__(self, workspace: Workspace) -> None:
        self._history, self._record = History(workspace), workspace.data / _RECORD

    def has(self, path: Path) -> bool:
        return self._key(path) in self._successors

    def leads_to(self, path: Path, targets: Iterable[Path]) -> bool:
        """Whether the file became one of these, by any number of moves."""
        reached, pending = set[str](), [self._key(path)]
        while pending:
            new = set(self._successors.get(pending.pop(), ())) - reached
            reached |= new
            pending += new
        return bool(reached) and not reached.isdisjoint(map(self._key, targets))

    def preserve(self, paths: Iterable[Path]) -> None:
        """Call with the writers' lock held, before the history of these files is erased."""
        known = {key: self._successors[key] for key in map(self._key, paths) if key in self._successors}
        if known:
            save_record(self._record, {"removed": self._preserved() | known})

    def discard(self, present: Iterable[Path]) -> None:
        """A file that is there again may be lost by accident like any other."""
        if (preserved := self._preserved()) and (back := preserved.keys() & set(map(self._key, present))):
            save_record(self._record, {"removed": {key: preserved[key] for key in preserved.keys() - back}})

    @cached_property
    def _successors(self) -> dict[str, Collection[str]]:
        """For each file whose last change removed it: where it moved, or else the files that this change made."""
        found, seen = dict[str, Collection[str]](), set[str]()
        for entry in self._history.entries():
            now, then = ("before", "after") if entry.undone else ("after", "before")
            changes = {_hashed(change["path"]): change for change in self._history.record(entry.id)["changes"]}
            made = [key for key, change in changes.items() if change[then] is None]
            for key in (key for key, change in changes.items() if change[now] is None and key not in seen):
                found[key] = [_hashed(partner)] if (partner := changes[key]["partner"]) else made
            seen |= changes.keys()
        return {key: each for key, each in self._preserved().items() if key not in seen} | found

    def _preserved(self) -> dict[str, Collection[str]]:
        removed = (load_record(self._record) or {}).get("removed")
        return removed if isinstance(removed, dict) else {}

    def _key(self, path: Path) -> str:
        return _hashed(self._history.portable(path))


def _hashed(name: str) -> str:
    """A note's name may be made of its words."""
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:20]
