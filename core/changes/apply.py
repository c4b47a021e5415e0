"""Applying a change set whole or not at all, and settling one that was killed halfway.

The order is: keep both versions of every file, write `pending.json`, replace the files one by one, update the
history, delete `pending.json`. Whoever finds `pending.json` with the lock free knows that its writer died.
"""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from lamina.core import clock
from lamina.core.changes import disk
from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.changes.conflict import Conflict, stale_changes
from lamina.core.changes.history import History
from lamina.core.changes.lock import locked
from lamina.core.changes.pending import is_pending, pending_file
from lamina.core.errors import UserError, cause, explain
from lamina.core.workspace.storage import Record, load_record, make_private_folder, save_record
from lamina.core.workspace.workspace import Workspace


def apply(workspace: Workspace, change_set: ChangeSet) -> str | None:
    """Write the change set and return its ID in the history, or None if it changes nothing."""
    if change_set.root != workspace.root:
        raise UserError(f"This change was planned for {change_set.root}, not for {workspace.root}.")
    if not change_set.changes and change_set.reverses is None:
        return None
    with locked(workspace):
        recover(workspace)
        if stale := stale_changes(workspace, change_set):
            raise Conflict(change_set, stale)
        try:
            pending = _write_ahead(workspace, change_set)
        except OSError as error:
            raise UserError(f"The undo history cannot be saved, so nothing was written. {explain(error)}") from None
        _carry_out(workspace, pending, change_set.changes)
        number: str = pending["id"]
        return number


def plan_and_apply(workspace: Workspace, plan: Callable[[], ChangeSet]) -> tuple[ChangeSet, str | None]:
    """Plan under the lock, so that writers running at once all land."""
    with locked(workspace):
        recover(workspace)
        change_set = plan()
        return change_set, apply(workspace, change_set)


def recover(workspace: Workspace) -> str | None:
    """Finish or roll back a write that was killed, and say which."""
    if not is_pending(workspace):
        return None
    with locked(workspace):
        pending = load_record(pending_file(workspace))
        if pending is None:
            pending_file(workspace).unlink(missing_ok=True)
            return None
        changes = History(workspace).unpack(pending["changes"])
        edited = [change for change in changes if _state(workspace, change) == "edited"]
        if pending.get("written") or (not edited and not pending.get("rolling_back")):
            try:
                _carry_out(workspace, pending, () if pending.get("written") else changes)
            except UserError as error:
                return f"“{pending['title']}” was interrupted and could not be finished. {error}"
            return f"“{pending['title']}” was interrupted, and has now been finished."
        _roll_back(workspace, pending, changes)
        kept = ", ".join(workspace.name_of(change.path) for change in edited)
        return f"“{pending['title']}” was interrupted, and has been rolled back." + (
            f" Left as you edited it since: {kept}." if kept else ""
        )


def _write_ahead(workspace: Workspace, change_set: ChangeSet) -> Record:
    history = History(workspace)
    workspace.register(change.path for change in change_set.changes)
    if any(change.path.is_relative_to(workspace.private_notes) for change in change_set.changes):
        make_private_folder(workspace.private_notes)
    changes = tuple(replace(change, mode=change.mode or disk.mode_of(change.path)) for change in change_set.changes)
    missing = {folder for change in changes if change.after is not None for folder in disk.missing_folders(change.path)}
    new_folders = sorted(map(history.portable, missing))
    packed = history.pack(changes)
    pending: Record = {"title": change_set.title, "changes": packed, "new_folders": new_folders, "old_folders": []}
    if change_set.reverses is None:
        entry = {"title": change_set.title, "time": clock.now().isoformat(), "tags": dict(change_set.tags)}
        pending |= {"id": history.next_id(), "entry": entry | {"changes": packed, "new_folders": new_folders}}
    else:
        entry = history.record(change_set.reverses)
        if (entry.get("undone_at") is not None) == change_set.undoing:
            raise UserError(f"“{entry['title']}” was {'undone' if change_set.undoing else 'redone'} in the meantime.")
        undos = max((other.undone_at or 0 for other in history.entries()), default=0)
        pending |= {
            "id": change_set.reverses,
            "entry": entry | {"undone_at": undos + 1 if change_set.undoing else None},
        }
        pending["old_folders"] = entry["new_folders"] if change_set.undoing else []
    # A move leaves no empty shell of the tree that it moved.
    moved = [change.path for change in changes if change.after is None and change.partner and not change_set.undoing]
    emptied = {folder for path in moved for folder in path.parents if folder.parent.is_relative_to(workspace.root)}
    pending["old_folders"] = [
        *pending["old_folders"],
        *(history.portable(f) for f in emptied if f.parent != workspace.root),
    ]
    save_record(pending_file(workspace), pending)
    return pending


def _carry_out(workspace: Workspace, pending: Record, changes: tuple[Change, ...]) -> None:
    history = History(workspace)
    name = "the undo history"
    try:
        # Deletions come last, so that a moved file always exists somewhere.
        for change in sorted(changes, key=lambda change: change.after is None):
            name = workspace.name_of(change.path)
            disk.discard_leftover(real := workspace.writable(change.path))
            if _state(workspace, change) == "edited":
                raise UserError(f"{name} changed while it was being written. Nothing was written.", hint="Try again.")
            disk.put(real, change.after, change.mode)
        name = "the undo history"
        save_record(pending_file(workspace), pending | {"written": True})
        history.save(pending["id"], pending["entry"])
    except BaseException as error:
        _roll_back(workspace, pending, history.unpack(pending["changes"]))
        if isinstance(error, OSError):
            raise UserError(f"Could not write {name}: {cause(error)}. Nothing was changed.") from None
        raise
    disk.remove_empty_folders([history.locate(folder) for folder in pending["old_folders"]])
    # The search index keeps deleted text for a while, which a change that forgets something must not wait for.
    for pattern in pending["entry"]["tags"].get("wipes", ()):
        for cached in workspace.cache.glob(pattern):
            with suppress(OSError):
                cached.unlink()
            shutil.rmtree(cached, ignore_errors=True)
    pending_file(workspace).unlink()
    with suppress(OSError):
        workspace.register(change.path for change in changes)


def _roll_back(workspace: Workspace, pending: Record, changes: tuple[Change, ...]) -> None:
    with suppress(OSError):
        save_record(pending_file(workspace), pending | {"rolling_back": True, "written": False})
    for change in sorted(changes, key=lambda change: change.before is None):
        if _state(workspace, change) in ("after", "torn"):
            try:
                disk.put(workspace.writable(change.path), change.before, change.mode)
            except OSError as error:
                name = workspace.name_of(change.path)
                hint = "Both versions are safe, and Lamina tries again at its next start."
                raise UserError(f"Could not restore {name}: {cause(error)}.", hint=hint) from None
        if workspace.holds(change.path):
            disk.discard_leftover(change.path.resolve())
    disk.remove_empty_folders([History(workspace).locate(folder) for folder in pending["new_folders"]])
    pending_file(workspace).unlink(missing_ok=True)


def _state(workspace: Workspace, change: Change) -> str:
    try:
        real = workspace.writable(change.path)
        content = disk.read(real, workspace.name_of(change.path))
    except UserError:
        return "edited"
    if content in (change.before, change.after):
        return "before" if content == change.before else "after"
    # Only a hard-linked file is written in place, and so only it can be cut short.
    cut_short = content is not None and any((side or b"").startswith(content) for side in (change.before, change.after))
    return "torn" if cut_short and disk.has_other_names(real) else "edited"
