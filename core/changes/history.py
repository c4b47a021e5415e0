"""Applied change sets, kept in the user's data folder with the bytes needed to reverse them."""

import heapq
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.changes.contents import StoredVersions
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace.replacing import replace_file
from lamina.core.workspace.storage import FORMAT_VERSION, Record, load_record, save_record, sync_folder
from lamina.core.workspace.workspace import Workspace

UNASKED_TAG = "unasked"
"""Marks what a hook or the MCP server wrote."""
PRIVATE_PREFIX = "private:"
_FIELDS = {"title", "time", "tags", "changes", "new_folders"}
_COUNTS, _PREPARED, _TAGGED, _PRUNED = "counts", "prepared", "tagged", "pruned"
_PRUNED_PER_TAG = 1_000


@dataclass(frozen=True)
class Entry:
    """One applied change set, as the history lists it."""

    id: str
    title: str
    time: datetime
    paths: tuple[str, ...]
    tags: dict[str, list[str]]
    undone_at: int | None
    """Counts up with each undo, so that redo can take them in reverse order."""

    @property
    def undone(self) -> bool:
        return self.undone_at is not None

    @property
    def unasked(self) -> bool:
        """True if a hook or the MCP server wrote it, not the user."""
        return UNASKED_TAG in self.tags


class History:
    """A workspace's undo history. Reading needs no lock; whatever changes it needs the writers' lock."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._folder = workspace.data / "history"
        self.contents = StoredVersions(self._folder / "contents")

    def entries(self) -> Iterator[Entry]:
        """Yield the entries, newest first, reading each only when it is asked for."""
        return (self._record_to_entry(number, record) for number, record in self.records())

    def tagged(self, tag: str) -> Iterator[Entry]:
        """Yield the entries with a value for this tag, newest first. Pruned ones come too, without title or paths."""
        index, numbers = self._load_record(_TAGGED), self._numbers()
        known, through = set(index.get("tags", {}).get(tag, ())), index.get("through", 0)
        live = self._load_records(number for number in numbers if int(number) > through or number in known)
        pruned = self._load_record(_PRUNED).get("entries", {})
        gone = ((number, pruned[number]) for number in sorted(pruned.keys() - set(numbers), key=int, reverse=True))
        for number, record in heapq.merge(live, gone, key=lambda pair: -int(pair[0])):
            if record["tags"].get(tag):
                yield self._record_to_entry(number, record)

    def records(self, *, strict: bool = False) -> Iterator[tuple[str, Record]]:
        """Yield (ID, record), newest first, skipping damaged ones. With `strict`, an unreadable one raises OSError."""
        return self._load_records(self._numbers(), strict=strict)

    def record(self, number: str) -> Record:
        """Return the stored record of the entry with this ID, or raise UserError."""
        for _, record in self._load_records([number] if number.isdecimal() else []):
            return record
        raise UserError(
            tr("There is no change {number} in the history.", number=number), hint=tr("`lamina history` lists them.")
        )

    def holds(self, number: str, record: Record) -> bool:
        """True if exactly this record is stored under this ID."""
        return self._load_record(number) == {"version": FORMAT_VERSION} | record

    def change_set(self, number: str) -> ChangeSet:
        """Rebuild the change set of the entry with this ID."""
        record = self.record(number)
        return ChangeSet(record["title"], self._workspace.root, self.unpack(record["changes"]), tags=record["tags"])

    def next_id(self) -> str:
        """Return the ID for a new entry. IDs are never reused."""
        number = self._counts()["last"] + 1
        while self._record_path(str(number)).exists():
            number += 1
        return str(number)

    def next_undo(self) -> int:
        """Return the sequence number for the next undo."""
        return self._counts()["undos"] + 1

    def prepare(self, record: Record) -> None:
        """Write a record to a holding file, for `commit` to make an entry of."""
        save_record(self._record_path(_PREPARED), record)

    def commit(self, number: str) -> None:
        """Make the prepared record an entry. This needs no room on the disk."""
        replace_file(self._record_path(_PREPARED), self._record_path(number))
        sync_folder(self._folder)

    def count(self, number: str, record: Record) -> None:
        """Update the stored last ID and undo count, so that the next write need not read every entry."""
        counts = self._counts()
        counts = {"last": max(counts["last"], int(number)), "undos": max(counts["undos"], record.get("undone_at") or 0)}
        save_record(self._record_path(_COUNTS), counts, durable=False)

    def forget_counts(self) -> None:
        """Have the counts and the index of tags worked out anew, after entries were added from elsewhere."""
        for name in (_COUNTS, _TAGGED):
            self._record_path(name).unlink(missing_ok=True)

    def save(self, number: str, record: Record) -> None:
        save_record(self._record_path(number), record)

    def remove(self, numbers: Collection[str]) -> None:
        """Delete these entries, and see that their IDs are not reused."""
        if numbers:
            save_record(self._record_path(_COUNTS), {"last": int(self.next_id()) - 1, "undos": self._counts()["undos"]})
            for number in numbers:
                self._record_path(number).unlink(missing_ok=True)
            sync_folder(self._folder)  # or a power cut could bring an entry back without its contents

    def keep_tags(self, leaving: dict[str, dict[str, list[str]]]) -> None:
        """Keep these tags of these entries for `tagged`, before the entries are removed."""
        pruned = self._load_record(_PRUNED).get("entries", {})
        for number, record in self._load_records(number for number, tags in leaving.items() if tags):
            pruned[number] = {"time": record["time"], "undone_at": record.get("undone_at"), "tags": leaving[number]}
        kept, seen = {}, dict[tuple[str, bool], int]()
        for number in sorted(pruned, key=int, reverse=True):
            kinds = [(tag, pruned[number]["undone_at"] is None) for tag in pruned[number]["tags"]]
            seen |= {kind: seen.get(kind, 0) + 1 for kind in kinds}
            if any(seen[kind] <= _PRUNED_PER_TAG for kind in kinds):
                kept[number] = pruned[number]
        save_record(self._record_path(_PRUNED), {"entries": kept})

    def drop_tag_values(self, is_unwanted: Callable[[str], bool]) -> None:
        """Remove the unwanted tag values from every entry, pruned ones too."""

        def without_unwanted_tags(record: Record) -> Record:
            tags = {tag: [each for each in values if not is_unwanted(each)] for tag, values in record["tags"].items()}
            return record | {"tags": tags}

        for number, record in self.records():
            if (clean := without_unwanted_tags(record)) != record:
                self.save(number, clean)
        pruned = self._load_record(_PRUNED).get("entries", {})
        if (kept := {number: without_unwanted_tags(record) for number, record in pruned.items()}) != pruned:
            save_record(self._record_path(_PRUNED), {"entries": kept})

    def index_tags(self, records: dict[str, Record]) -> None:
        """Save which entries have which tag, so that `tagged` can skip the rest. An entry never gains a tag."""
        tags: dict[str, list[str]] = {}
        for number, record in records.items():
            for tag in (tag for tag, values in record["tags"].items() if values):
                tags.setdefault(tag, []).append(number)
        save_record(
            self._record_path(_TAGGED), {"through": max(map(int, records), default=0), "tags": tags}, durable=False
        )

    def drop_all_contents_but(self, records: Iterable[Record]) -> None:
        self._record_path(_PREPARED).unlink(missing_ok=True)
        self.contents.drop_all_but({digest for record in records for digest in digests_in(record)})

    def pack(self, changes: tuple[Change, ...]) -> list[Record]:
        """Store the changes' contents, and return the changes as records that refer to them by digest."""
        digests = self.contents.keep({side for change in changes for side in (change.before, change.after)})
        return [
            {
                "path": self.portable(change.path),
                "before": digests[change.before],
                "after": digests[change.after],
                "mode": change.mode,
                "partner": change.partner and self.portable(change.partner),
            }
            for change in changes
        ]

    def unpack(self, packed: list[Record]) -> tuple[Change, ...]:
        """Turn the records that `pack` made back into changes, with their contents."""
        return tuple(
            Change(
                self.locate(change["path"]),
                self.contents.fetch(change["before"]),
                self.contents.fetch(change["after"]),
                change["mode"],
                self.locate(change["partner"]) if change["partner"] else None,
            )
            for change in packed
        )

    def portable(self, path: Path) -> str:
        """Return a name for the path that stays right when the workspace or the data folder moves."""
        if path.is_relative_to(self._workspace.private_notes):
            return PRIVATE_PREFIX + path.relative_to(self._workspace.private_notes).as_posix()
        name = self._workspace.name_of(path)
        return f"./{name}" if name.startswith(PRIVATE_PREFIX) else name

    def locate(self, name: str) -> Path:
        """Return the path for a name that `portable` made."""
        if name.startswith(PRIVATE_PREFIX):
            return self._workspace.private_notes / name.removeprefix(PRIVATE_PREFIX)
        return self._workspace.locate(name)

    def _record_to_entry(self, number: str, record: Record) -> Entry:
        names = (change["path"] for change in record.get("changes", ()))
        paths = (self._workspace.name_of(self.locate(n)) if n.startswith((PRIVATE_PREFIX, "./")) else n for n in names)
        time = datetime.fromisoformat(record["time"])
        return Entry(number, record.get("title", ""), time, tuple(paths), record["tags"], record.get("undone_at"))

    def _load_records(self, numbers: Iterable[str], *, strict: bool = False) -> Iterator[tuple[str, Record]]:
        for number in numbers:
            record = self._load_record(number)
            if not record and strict:
                self._record_path(number).read_bytes()
                record = self._load_record(number)
            if record.keys() >= _FIELDS:
                yield number, record

    def _counts(self) -> dict[str, int]:
        """Return the last ID and the number of undos, from the stored counts or else from the entries."""
        stored = self._load_record(_COUNTS)
        if isinstance(last := stored.get("last"), int) and isinstance(undos := stored.get("undos"), int):
            return {"last": last, "undos": undos}
        last = max(map(int, (*self._numbers(), *self._load_record(_PRUNED).get("entries", ()))), default=0)
        return {"last": last, "undos": max((record.get("undone_at") or 0 for _, record in self.records()), default=0)}

    def _numbers(self) -> list[str]:
        """Return the IDs of the stored entries, newest first."""
        names = os.listdir(self._folder) if self._folder.is_dir() else ()
        stems = (name.removesuffix(".json") for name in names if name.endswith(".json"))
        return sorted(filter(str.isdecimal, stems), key=int, reverse=True)

    def _load_record(self, name: str) -> Record:
        return load_record(self._record_path(name)) or {}

    def _record_path(self, name: str) -> Path:
        return self._folder / f"{name}.json"


def digests_in(record: Record) -> set[str]:
    return {change[side] for change in record["changes"] for side in ("before", "after")} - {None}
