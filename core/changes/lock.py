"""One writer per workspace. The system drops the lock when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from lamina.core.errors import UserError, explain
from lamina.core.messages import tr
from lamina.core.workspace.storage import make_private_folder
from lamina.core.workspace.workspace import Workspace

_PATIENCE_SECONDS = 120
_held: ContextVar[frozenset[Path]] = ContextVar("held", default=frozenset())


@contextmanager
def locked(workspace: Workspace, patience: float = _PATIENCE_SECONDS) -> Iterator[None]:
    """Hold the workspace's write lock, waiting for other writers. A caller that already has it goes straight on."""
    path = workspace.data / "lock"
    if path in _held.get():
        yield
        return
    from filelock import FileLock, Timeout

    lock = FileLock(path, timeout=patience)
    try:
        make_private_folder(workspace.data)
        lock.acquire(poll_interval=0.02)
    except Timeout:
        raise UserError(
            tr("Another Lamina has been writing here for {patience:g} s. Nothing was written.", patience=patience)
        ) from None
    except OSError as error:
        raise UserError(
            tr("Lamina cannot use its data folder, so nothing was written. {cause}", cause=explain(error))
        ) from None
    token = _held.set(_held.get() | {path})
    try:
        yield
    finally:
        _held.reset(token)
        lock.release()
