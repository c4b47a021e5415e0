"""Finishes or rolls back a write whose process died, and leaves the user a message about it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lamina.core.changes import disk, news
from lamina.core.changes.changeset import Change
from lamina.core.changes.conflict import FileConflict
from lamina.core.changes.contents import Damaged, digest_of
from lamina.core.changes.half_written import edited_from
from lamina.core.changes.history import History
from lamina.core.changes.pending import intent_file, pending_file
from lamina.core.changes.transaction import Transaction, WriteFailed
from lamina.core.errors import UserError, explain
from lamina.core.messages import to_translate, tr
from lamina.core.workspace.storage import Record, load_record
from lamina.core.workspace.workspace import Workspace

_LOST = b"\0Stands for a version that is missing from the undo history."
_FINISHED = to_translate("has now been finished.")


def recover_abandoned_write(workspace: Workspace) -> None:
    """Finish or roll back a dead process's write, and leave news of it. Call with the lock held."""
    history = History(workspace)
    if (record := _load_or_raise(pending_file(workspace))) and "entry" in record:
        write = Transaction(workspace, record, tuple(_salvage_changes(workspace, record["changes"])))
        outcome = tr(_FINISHED) if write.is_committed else _finish_or_roll_back(write)
    elif (record := _load_or_raise(intent_file(workspace))) and "paths" in record:
        write = Transaction(workspace, record, tuple(Change(history.locate(p), None, None) for p in record["paths"]))
        outcome = tr("nothing was changed.")
        if pending_file(workspace).exists():
            names = ", ".join(map(write.name_of, write.changes))
            outcome = tr("its record is damaged. Check these files: {names}.", names=names)
    else:
        with suppress(OSError):
            pending_file(workspace).unlink(missing_ok=True)
            intent_file(workspace).unlink(missing_ok=True)
        return
    message = tr("“{title}” was interrupted, and {outcome}", title=record["title"], outcome=outcome)
    try:  # before the records go, so that being killed here loses neither
        news.leave(workspace, record.get("key", "write"), message)
    except OSError as error:
        raise UserError(
            message, hint=tr("Lamina cannot write in its data folder. {cause}", cause=explain(error))
        ) from None
    if "entry" in record and write.is_committed:
        write.close()
    else:
        write.abandon()


def _load_or_raise(path: Path) -> Record | None:
    """Load a record. Raises UserError if it cannot be read just now, so that it is not taken for damaged."""
    try:
        if path.exists():
            path.read_bytes()
    except OSError as error:
        raise UserError(tr("An interrupted write cannot be repaired. {cause}", cause=explain(error))) from None
    return load_record(path)


def _finish_or_roll_back(write: Transaction) -> str:
    """Finish or roll back an uncommitted write, and return the outcome as the end of a sentence."""
    for change in write.changes:
        _fix_if_torn_and_edited(write, change)
    states = {change: write.state_of(change) for change in write.changes}
    edited = [change for change, state in states.items() if state == "edited"]
    written = [change for change, state in states.items() if state in ("after", "torn")]
    # Going back would drop the text that such a file has given up to the others.
    built_on = [change for change in edited if _was_replaced(write, change)]
    names, failure = ", ".join(map(write.name_of, edited)), ""
    if built_on or (written and not edited):
        try:
            _finish(write, [change for change, state in states.items() if state != "after" and change not in built_on])
        except (WriteFailed, Damaged) as error:
            if built_on and isinstance(error, WriteFailed):
                message = tr("“{title}” is half written. {cause}", title=write.record["title"], cause=error.message)
                raise UserError(message, hint=tr("Lamina tries again at its next start.")) from None
            failure = f" {error.message}"
        else:
            return tr(_FINISHED) + (tr(" Your edits since are kept: {names}.", names=names) if edited else "")
    if (failure and built_on) or any(change.before is _LOST for change in written):
        changed = ", ".join(map(write.name_of, (*written, *built_on)))
        return tr(
            "cannot be repaired, since the undo history is damaged. Only these were changed: {changed}.",
            changed=changed,
        )
    write.roll_back()
    kept = tr(" Left as you edited it since: {names}.", names=names) if edited else ""
    return (tr("has been rolled back.") if written else tr("nothing was changed.")) + failure + kept


def _finish(write: Transaction, left: list[Change]) -> None:
    """Write the changes that an interrupted write had not reached, and commit it."""
    if any(change.after is _LOST for change in left):
        raise Damaged(tr("Its new text is missing from the undo history."))
    changes = tuple(each for change in left for each in _merged_with_edits(write, change))
    write.prepare(changes)
    write.put_in_place(changes)


def _merged_with_edits(write: Transaction, change: Change) -> Iterator[Change]:
    """Yield the change, merged with any edit made to its file since; nothing if the file is to stay as it is."""
    if write.state_of(change) != "edited":
        yield change
        return
    with suppress(UserError):  # a file that can no longer be read is left alone
        real = write.workspace.writable(change.path)
        merged = FileConflict(change, disk.read(real, write.name_of(change)), write.name_of(change)).resolved()
        if merged.before != merged.after and change.before is not _LOST:
            yield merged
        else:
            disk.discard_leftover(real)


def _fix_if_torn_and_edited(write: Transaction, change: Change) -> None:
    """Give a half-written file its whole new text, and keep what was typed into it since."""
    origin = _origin_of_edit(write, change)
    if origin is None or origin in (change.before, change.after) or change.after is _LOST:
        return
    real, name = write.workspace.writable(change.path), write.name_of(change)
    current, after = disk.read(real, name) or b"", change.after or b""
    if current.startswith(origin):
        fixed: bytes | None = after + current[len(origin) :]
    else:
        fixed = FileConflict(Change(change.path, origin, after), current, name).resolved().after
    try:
        disk.put(real, fixed, change.mode)
    except OSError as error:
        raise UserError(
            tr("“{title}” is half written. {cause}", title=write.record["title"], cause=explain(error))
        ) from None


def _origin_of_edit(write: Transaction, change: Change) -> bytes | None:
    """Return what a hard-linked file held when it was edited. None for any other, and for one that was not edited."""
    real = write.real_path(change)
    if real is None or change.after is None or not disk.is_hard_linked(real) or write.state_of(change) != "edited":
        return None
    with suppress(UserError):
        return edited_from(disk.read(real, "it") or b"", change.before or b"", change.after)
    return None


def _was_replaced(write: Transaction, change: Change) -> bool:
    """True if the user's edit was made to the file's new version, after the write had replaced the old one."""
    real = write.real_path(change)
    is_written = change.after is not None and real is not None and real.is_file() and not disk.is_prepared(real)
    return is_written and _origin_of_edit(write, change) in (None, change.after)


def _salvage_changes(workspace: Workspace, packed: list[Record]) -> Iterator[Change]:
    """Yield the stored changes. A version that the history lost is read from disk if it is there, or is `_LOST`."""
    history = History(workspace)
    for change in packed:
        path, sides = history.locate(change["path"]), list[bytes | None]()
        for digest in (change["before"], change["after"]):
            try:
                sides.append(history.contents.fetch(digest))
            except Damaged:
                current = None
                with suppress(UserError):
                    current = disk.read(workspace.writable(path), "it")
                sides.append(current if current is not None and digest_of(current) == digest else _LOST)
        yield Change(path, sides[0], sides[1], change["mode"])
