"""Prunes the undo history after a write, and clears out other stored files that have no more use."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.history import UNASKED_TAG, History, digests_in
from lamina.core.changes.removals import Removals
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace.connection import CONNECTION_FILE
from lamina.core.workspace.storage import Record, load_record, save_record
from lamina.core.workspace.workspace import Workspace

_EVERY_WRITES, _EVERY, _A_LARGE_WRITE = 200, timedelta(days=7), 20_000_000
_STAMP = "last-pruning.json"
_OF_NO_LATER_USE = (UNASKED_TAG, "wipes", "forgets")
_DAY = 86_400
_TEMPORARY_DAYS, _BOOKMARK_DAYS, _CACHE_DAYS = 1, 90, 180
_A_WORKSPACE_ID = "[0-9a-f]" * 16 + "*"


class Quota(NamedTuple):
    days: int
    changes: int
    size: int
    always: int
    """This many of the latest stay whatever their age and size, and take up none of `size`."""


OWN = Quota(days=730, changes=5_000, size=1_000_000_000, always=20)

UNASKED = Quota(days=180, changes=1_000, size=100_000_000, always=1)
"""A quota of its own, so that what Claude writes never pushes out what the person did."""


def retention_rule(*, unasked: bool) -> str:
    """Say how long the history keeps the person's changes, or with `unasked` Claude's."""
    if unasked:
        rule = tr("Claude's are kept {days} days, up to {changes:,} or {size} MB.")
        return rule.format(days=UNASKED.days, changes=UNASKED.changes, size=UNASKED.size // 10**6)
    rule = tr("Your changes are kept {years} years, up to {changes:,} or {size} GB.")
    return rule.format(years=OWN.days // 365, changes=OWN.changes, size=OWN.size // 10**9)


def prune_if_due(workspace: Workspace, number: str, written: ChangeSet) -> None:
    """Prune the history if it is time. Call with the lock held. Errors are ignored: the next write retries."""
    with suppress(OSError, UserError):
        stamp, now = load_record(workspace.data / _STAMP) or {}, clock.now().timestamp()
        size = sum(len(change.before or b"") + len(change.after or b"") for change in written.changes)
        is_recent = abs(now - stamp.get("time", 0)) < _EVERY.total_seconds()
        if not is_recent or int(number) - stamp.get("id", 0) >= _EVERY_WRITES or size > _A_LARGE_WRITE:
            prune(workspace)
            tidy(workspace)
            save_record(workspace.data / _STAMP, {"time": now, "id": int(History(workspace).next_id())}, durable=False)


def prune(workspace: Workspace) -> None:
    """Remove the history entries that are over quota, keeping their lasting tags. Call with the lock held."""
    history = History(workspace)
    records, sizes = dict(history.records(strict=True)), history.contents.sizes()
    # Whether the project is connected, and what its settings were before, is read from these.
    pinned = {step.get("change") for step in (load_record(workspace.data / CONNECTION_FILE) or {}).get("steps", [])}
    leaving: set[str] = set()
    for quota, is_unasked in ((OWN, False), (UNASKED, True)):
        kind = {n: r for n, r in records.items() if (UNASKED_TAG in r["tags"]) == is_unasked and n not in pinned}
        leaving |= _over_quota(quota, kind, sizes)
    if leaving:  # what must outlive an entry is saved first, and its contents go last
        history.keep_tags({number: _lasting_tags(records[number]) for number in leaving})
        Removals(workspace).preserve_those_of(leaving)
        history.remove(leaving)
    staying = {number: record for number, record in records.items() if number not in leaving}
    history.drop_all_contents_but(staying.values())
    history.index_tags(staying)


def sweep_contents(workspace: Workspace) -> None:
    """Drop the stored versions that no entry refers to. Call with the lock held."""
    history = History(workspace)
    history.drop_all_contents_but(record for _, record in history.records(strict=True))


def _over_quota(quota: Quota, records: dict[str, Record], sizes: dict[str, int]) -> set[str]:
    """Return the IDs of the entries that exceed the quota's age, count or size."""
    used = {number: datetime.fromisoformat(each.get("used") or each["time"]) for number, each in records.items()}
    latest = sorted(records, key=lambda number: (used[number], int(number)), reverse=True)
    safe = {*latest[: quota.always], *sorted(records, key=int)[-1:]}  # the last, even if the clock was set back
    oldest = clock.now() - timedelta(days=quota.days)
    staying = {number for number in latest[: quota.changes] if used[number] >= oldest} - safe
    digests = {number: digests_in(records[number]) for number in staying}
    users = Counter(digest for each in digests.values() for digest in each)
    total = sum(sizes.get(digest, 0) for digest in users)
    # The largest go first, so that one course of PDFs does not cost a year of notes.
    for number in sorted(staying, key=lambda n: (-sum(sizes.get(digest, 0) for digest in digests[n]), int(n))):
        if total <= quota.size:
            break
        staying.remove(number)
        users.subtract(digests[number])
        total -= sum(sizes.get(digest, 0) for digest in digests[number] if not users[digest])
    return records.keys() - staying - safe


def _lasting_tags(record: Record) -> dict[str, list[str]]:
    """Return the entry's tags that are still needed once it is pruned."""
    return {tag: values for tag, values in record["tags"].items() if values and tag not in _OF_NO_LATER_USE}


def tidy(workspace: Workspace) -> None:
    """Delete old temporary files, old bookmarks and the caches of workspaces that are long unused."""
    homes, data = workspace.homes, workspace.data
    own = [each for each in data.iterdir() if each != workspace.private_notes]
    folders = [data, *own, *data.glob("queue/*"), homes.data, homes.data / "opened", homes.data / "connected"]
    folders += [workspace.cache, *workspace.cache.glob("sessions-*"), workspace.cache / "converted"]
    _remove_older_than((path for folder in folders for path in folder.glob("*.tmp")), _TEMPORARY_DAYS)  # left by a kill
    _remove_older_than(data.glob("bookmarks/*.json"), _BOOKMARK_DAYS)
    _remove_older_than((cache for cache in homes.cache.glob(_A_WORKSPACE_ID) if cache != workspace.cache), _CACHE_DAYS)


def _remove_older_than(paths: Iterable[Path], days: int) -> None:
    oldest = clock.now().timestamp() - days * _DAY
    for path in paths:
        with suppress(OSError):
            if not path.is_symlink() and _latest_mtime(path) < oldest:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _latest_mtime(path: Path) -> float:
    return max(os.lstat(each).st_mtime for each in (path, *path.glob("*")))
