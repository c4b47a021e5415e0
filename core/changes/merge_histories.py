"""Joining the undo history of another data folder to a workspace's own."""

from datetime import UTC, datetime
from pathlib import Path

from lamina.core.changes.history import PRIVATE_PREFIX, History, digests_in
from lamina.core.workspace.connection import CONNECTION_FILE
from lamina.core.workspace.storage import Record, load_record, save_record, store
from lamina.core.workspace.workspace import Workspace

_REMOVALS, _PRUNED = "removals.json", "history/pruned.json"


def join_histories(workspace: Workspace, source: Path, renamed: dict[str, str], worktree: Path | None) -> None:
    """Add another data folder's history entries to this workspace's. Call with the writers' lock held.

    The history that was used last is numbered after the other, so that undo still starts with the latest change.
    `renamed` has the private notes that got a new name. Entries of a `worktree` keep pointing at its own files.
    """
    history = History(workspace)
    ours, theirs = dict(history.records()), _load_entries(source)
    known = set(map(_fingerprint, ours.values()))
    if theirs and all(_fingerprint(record) in known for record in theirs.values()):
        return  # an earlier attempt got this far
    for digest in {digest for record in theirs.values() for digest in digests_in(record)}:
        if (path := source / "history" / "contents" / digest).exists():
            store(workspace.data / "history" / "contents" / digest, path.read_bytes())
    is_ours_later = _last_use(ours) > _last_use(theirs)
    last = max([int(history.next_id()) - 1, *map(int, theirs)])
    our_shift, their_shift = (last, 0) if is_ours_later and theirs else (0, int(history.next_id()) - 1)
    for number, record in ours.items() if our_shift else ():
        history.save(str(int(number) + our_shift), record)
    history.remove(list(ours) if our_shift else [])
    for number, record in theirs.items():
        history.save(str(int(number) + their_shift), _relocated(record, renamed, worktree))
    sides = sorted([(our_shift, workspace.data), (their_shift, source)], key=lambda side: side[0])
    _join_references(workspace, sides)
    history.forget_counts()


def _fingerprint(record: Record) -> tuple[str, ...]:
    return record["time"], record["title"], *sorted(digests_in(record))


def _load_entries(source: Path) -> dict[str, Record]:
    found = {path.stem: load_record(path) for path in source.glob("history/*.json") if path.stem.isdecimal()}
    return {number: record for number, record in found.items() if record and {"time", "changes"} <= record.keys()}


def _last_use(records: dict[str, Record]) -> datetime:
    times = (datetime.fromisoformat(record["time"]) for record in records.values())
    return max(times, default=datetime.min.replace(tzinfo=UTC))


def _relocated(record: Record, renamed: dict[str, str], worktree: Path | None) -> Record:
    """Return the record with its paths updated for renamed private notes and for a worktree."""

    def updated_name(name: str) -> str:
        if name.startswith(PRIVATE_PREFIX):
            inner = name.removeprefix(PRIVATE_PREFIX)
            return PRIVATE_PREFIX + renamed.get(inner, inner)
        return (worktree / name).as_posix() if worktree else name

    changes = [
        change
        | {"path": updated_name(change["path"]), "partner": change["partner"] and updated_name(change["partner"])}
        for change in record["changes"]
    ]
    return record | {"changes": changes, "new_folders": list(map(updated_name, record["new_folders"]))}


def _join_references(workspace: Workspace, sides: list[tuple[int, Path]]) -> None:
    """Join the records that name entries by number, each side's numbers shifted as its entries were."""
    steps: list[Record] = []
    pruned: Record = {}
    removals: Record = {"removed": {}, "by": {}, "erased": []}
    for shift, folder in sides:
        for step in (load_record(folder / CONNECTION_FILE) or {}).get("steps", []):
            steps.append(step | {"change": step.get("change") and str(int(step["change"]) + shift)})
        entries = (load_record(folder / _PRUNED) or {}).get("entries", {})
        pruned |= {str(int(number) + shift): entry for number, entry in entries.items()}
        record = load_record(folder / _REMOVALS) or {}
        removals["removed"] |= record.get("removed", {})
        removals["by"] |= {key: number + shift for key, number in record.get("by", {}).items()}
        removals["erased"] += record.get("erased", [])
    for name, record in ((CONNECTION_FILE, {"steps": steps}), (_PRUNED, {"entries": pruned}), (_REMOVALS, removals)):
        if any(record.values()):
            save_record(workspace.data / name, record)
