"""Messages about interrupted work. Hooks and the MCP server cannot show them, so they wait for the app or a command."""

from contextlib import suppress
from pathlib import Path

from lamina.core.changes.pending import news_files
from lamina.core.messages import tr
from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace

_MOST_SHOWN = 5


def leave(workspace: Workspace, key: str, message: str, *, unless_held: Path | None = None) -> None:
    """Store a message for the user under this key. With `unless_held`, it waits until that lock's holder has died."""
    lock = unless_held and unless_held.relative_to(workspace.data).as_posix()
    save_record(_message_path(workspace, key), {"message": message, "lock": lock}, durable=False)


def withdraw(workspace: Workspace, key: str) -> None:
    """Delete the message stored under this key."""
    with suppress(OSError):
        _message_path(workspace, key).unlink()


def take(workspace: Workspace) -> list[str]:
    """Return the waiting messages, oldest first, and delete them so that each is shown once."""
    records = {path: load_record(path) or {} for path in news_files(workspace)}
    # Read again, since the lock's holder may have finished and withdrawn it just before the lock was tried.
    due = {
        path: load_record(path) for path, record in records.items() if not _is_lock_held(workspace, record.get("lock"))
    }
    messages = list(dict.fromkeys(str(record["message"]) for record in due.values() if record and "message" in record))
    for path in due:
        with suppress(OSError):
            path.unlink()
    earlier = len(messages) - _MOST_SHOWN
    return messages[-_MOST_SHOWN:] + (
        [tr("Earlier interruptions, all repaired: {earlier}.", earlier=earlier)] if earlier > 0 else []
    )


def _is_lock_held(workspace: Workspace, lock: str | None) -> bool:
    if not lock:
        return False
    from filelock import FileLock

    try:
        with FileLock(workspace.data / lock, timeout=0):
            return False
    except OSError as error:
        return isinstance(error, TimeoutError)


def _message_path(workspace: Workspace, key: str) -> Path:
    return workspace.data / "news" / f"{key}.json"
