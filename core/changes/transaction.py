"""Writes one change set, in an order that can be recovered from an interruption at any point.

1. `intent.json` names the files.
2. Both versions of each file go into the history, and each new version is written beside its file. Whatever needs
room or permission happens here, before any of the user's files is touched.
3. `pending.json` records the whole change.
4. The new versions are renamed into place, and then the history's entry. That last rename commits the write.
5. Both records are deleted. Whoever finds one with the lock free knows that its writer died.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from lamina.core import clock
from lamina.core.changes import disk
from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.changes.half_written import is_torn
from lamina.core.changes.history import History
from lamina.core.changes.pending import intent_file, pending_file
from lamina.core.changes.pruning import sweep_contents
from lamina.core.errors import UserError, cause
from lamina.core.messages import to_translate, tr
from lamina.core.workspace.storage import Record, make_private_folder, save_record, sync_folder
from lamina.core.workspace.workspace import Workspace

State = Literal["before", "after", "torn", "edited"]
_HISTORY = to_translate("the undo history")


class WriteFailed(UserError):
    """Raised when a step of a write fails. Whoever catches it rolls back, and says how that went."""


@dataclass
class Transaction:
    workspace: Workspace
    record: Record
    """What `pending.json` holds."""
    changes: tuple[Change, ...]

    def __post_init__(self) -> None:
        self.history = History(self.workspace)

    @classmethod
    def of(cls, workspace: Workspace, change_set: ChangeSet) -> "Transaction":
        """Build the transaction for a change set, with its new or updated history entry."""
        history, now = History(workspace), clock.now().isoformat()
        changes = tuple(replace(each, mode=each.mode or disk.mode_of(each.path)) for each in change_set.changes)
        missing = {folder for each in changes if each.after is not None for folder in disk.missing_folders(each.path)}
        new_folders = sorted(map(history.portable, missing))
        entry: Record
        if (number := change_set.reverses) is None:
            number = history.next_id()
            entry = {"title": change_set.title, "time": now, "tags": dict(change_set.tags), "new_folders": new_folders}
        else:
            entry = history.record(number)
            if (entry.get("undone_at") is not None) == change_set.undoing:
                if change_set.undoing:
                    raise UserError(tr("“{title}” was undone in the meantime.", title=entry["title"]))
                raise UserError(tr("“{title}” was redone in the meantime.", title=entry["title"]))
            entry |= {"used": now, "undone_at": history.next_undo() if change_set.undoing else None}
            entry["reversal_tags"] = dict(change_set.tags)
        old_folders = (
            entry["new_folders"] if change_set.undoing else map(history.portable, _folders_moved_from(change_set))
        )
        record = {"key": str(time.time_ns()), "title": change_set.title, "id": number, "entry": entry}
        return cls(workspace, record | {"new_folders": new_folders, "old_folders": list(old_folders)}, changes)

    @property
    def number(self) -> str:
        """The ID of the write's history entry."""
        return str(self.record["id"])

    @property
    def is_committed(self) -> bool:
        return self.history.holds(self.number, self.record["entry"])

    def carry_out(self) -> None:
        """Write every file and commit the history entry, or roll back and raise."""
        try:
            self._write_ahead()
            self.put_in_place(self.changes)
        except BaseException as error:
            if not self.is_committed:
                self._roll_back_and_raise(error)
            if not isinstance(error, WriteFailed):
                self.close()
                raise
        self.close()

    def prepare(self, changes: tuple[Change, ...]) -> None:
        """Write each new version beside its file, and prepare the history entry."""
        for change in changes:
            with _writing(self.name_of(change)):
                disk.prepare(self.workspace.writable(change.path), change.after, change.mode)
        with _writing(tr(_HISTORY)):
            self.history.prepare(self.record["entry"])

    def put_in_place(self, changes: tuple[Change, ...]) -> None:
        """Replace the files with their prepared versions, and commit the history entry."""
        real = {change.path: self.workspace.writable(change.path) for change in changes}
        # What cannot be renamed may still fail, so it goes first. Deletions come last: a moved file is never nowhere.
        for change in sorted(changes, key=lambda each: (each.after is None, not disk.is_hard_linked(real[each.path]))):
            if self.state_of(change) == "edited":
                raise WriteFailed(
                    tr("{name} changed while it was being written.", name=self.name_of(change)), hint=tr("Try again.")
                )
            with _writing(self.name_of(change)):
                disk.commit(real[change.path], change.after)
        for folder in {path.parent for path in real.values()}:
            sync_folder(folder)
        with _writing(tr(_HISTORY)):
            self.history.commit(self.number)

    def close(self) -> None:
        """Clean up after a committed write. Errors are ignored: the next writer removes what stays."""
        self._discard_leftovers()
        self._remove_empty_folders("old_folders")
        # The search index keeps deleted text for a while, which a change that forgets something must not wait for.
        for pattern in self.record["entry"]["tags"].get("wipes", ()):
            for cached in self.workspace.cache.glob(pattern):
                with suppress(OSError):
                    cached.unlink()
                shutil.rmtree(cached, ignore_errors=True)
        with suppress(OSError):
            self.history.count(self.number, self.record["entry"])
        with suppress(OSError):  # in this order, since an intent that is found alone stands for a write that never was
            intent_file(self.workspace).unlink(missing_ok=True)
            pending_file(self.workspace).unlink(missing_ok=True)

    def roll_back(self) -> None:
        for change in sorted(self.changes, key=lambda change: change.before is None):
            if self.state_of(change) in ("after", "torn"):
                try:
                    disk.put(self.workspace.writable(change.path), change.before, change.mode)
                except OSError as error:
                    if self.state_of(change) == "before":  # only the flush failed
                        continue
                    raise UserError(
                        tr(
                            "“{record}” is half written: {name} cannot be restored ({cause}).",
                            record=self.record["title"],
                            name=self.name_of(change),
                            cause=cause(error),
                        ),
                        hint=tr("Both versions are safe, and Lamina tries again at its next start."),
                    ) from None

    def abandon(self) -> None:
        """Remove every trace of a write that has not changed, or no longer changes, any file."""
        with suppress(OSError):
            pending_file(self.workspace).unlink()
        are_gone = self._discard_leftovers()
        self._remove_empty_folders("new_folders")
        with suppress(OSError, UserError):
            if not pending_file(self.workspace).exists():
                sweep_contents(self.workspace)  # on a full disk, they are what filled it
        with suppress(OSError):
            if are_gone:
                intent_file(self.workspace).unlink()

    def state_of(self, change: Change) -> State:
        """Return what the file holds now: the text "before", the text "after", a "torn" mix, or "edited" text."""
        try:
            real = self.workspace.writable(change.path)
            content = disk.read(real, self.name_of(change))
        except UserError:
            return "edited"
        if content in (change.before, change.after):
            return "before" if content == change.before else "after"
        is_in_place = content is not None and disk.is_hard_linked(real)
        return (
            "torn" if is_in_place and is_torn(content or b"", change.before or b"", change.after or b"") else "edited"
        )

    def real_path(self, change: Change) -> Path | None:
        """Return the file's path with links followed, or None if it now leads to where Lamina may not write."""
        try:
            return self.workspace.writable(change.path)
        except UserError:
            return None

    def name_of(self, change: Change) -> str:
        return self.workspace.name_of(change.path)

    def _write_ahead(self) -> None:
        """Do steps 1 to 3: save the intent, the versions and the pending record, touching no file of the user's."""
        workspace, paths = self.workspace, [change.path for change in self.changes]
        with _writing(tr(_HISTORY)):
            intent = {key: self.record[key] for key in ("key", "title", "new_folders")}
            workspace.register()
            save_record(intent_file(workspace), intent | {"paths": [*map(self.history.portable, paths)]}, durable=False)
            if any(path.is_relative_to(workspace.private_notes) for path in paths):
                make_private_folder(workspace.private_notes)
            self.record["changes"] = self.history.pack(self.changes)
            self.record["entry"].setdefault("changes", self.record["changes"])
        self.prepare(self.changes)
        with _writing(tr(_HISTORY)):
            save_record(pending_file(workspace), self.record)

    def _roll_back_and_raise(self, error: BaseException) -> None:
        if "changes" in self.record:
            self.roll_back()
        self.abandon()
        if isinstance(error, WriteFailed):
            raise UserError(tr("{message} Nothing was changed.", message=error.message), hint=error.hint) from None
        raise error

    def _discard_leftovers(self) -> bool:
        are_gone = [disk.discard_leftover(real) for change in self.changes if (real := self.real_path(change))]
        return all(are_gone)

    def _remove_empty_folders(self, kind: str) -> None:
        disk.remove_empty_folders([self.history.locate(name) for name in self.record[kind]])


@contextmanager
def _writing(name: str) -> Iterator[None]:
    """Turn an OSError inside the `with` block into a WriteFailed that names the file."""
    try:
        yield
    except OSError as error:
        raise WriteFailed(tr("Could not write {name}: {cause}.", name=name, cause=cause(error))) from None


def _folders_moved_from(change_set: ChangeSet) -> set[Path]:
    """Return the folders that moved files came from, so that those left empty can be removed."""
    root, moved = change_set.root, (each.path for each in change_set.changes if each.after is None and each.partner)
    return {f for path in moved for f in path.parents if f.parent.is_relative_to(root) and f.parent != root}
