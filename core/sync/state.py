"""The stored state of syncing. Each step is written down before it is taken, so any can be interrupted."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from lamina.core.changes import news
from lamina.core.errors import UserError
from lamina.core.layers.shareable import sync_home
from lamina.core.messages import tr
from lamina.core.workspace.storage import load_as, make_private_folder, save_record
from lamina.core.workspace.workspace import Workspace

_PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Ledger:
    """What this machine and the remote had in common at the last sync."""

    commit: str | None = None
    """The remote's latest, when this was written."""
    base: Mapping[str, str] = field(default_factory=dict)
    """For each file, the blob that both this machine's version and the remote's descend from."""
    withdrew: list[str] = field(default_factory=list)
    """Files that this machine took off the remote, each `hashed`."""
    kept: list[str] = field(default_factory=list)
    """Files that another machine took off it. They stay here, and are not sent."""
    offered_again: list[str] = field(default_factory=list)
    """Syncs that were undone, and have been made up for."""
    folder: int = 0
    """The workspace's inode. A fresh clone in the same place has not deleted what it lacks."""
    tags: Mapping[str, str] = field(default_factory=dict)
    """For those of `withdrew` that left because of their tag, that tag."""
    behind: Mapping[str, str] = field(default_factory=dict)
    """For each file of which git has put another version in place, that version's blob, or "" for no file."""
    head: str = ""
    """The project's HEAD. With the length of its reflog and its latest stash, it shows what git has done since."""
    moves: int = 0
    stash: str = ""


@dataclass(frozen=True)
class State:
    """The stored sync state: the remote, the ledger, and any step that was under way."""

    remote: str = ""
    branch: str = ""
    ledger: Ledger = field(default_factory=Ledger)
    arriving: Ledger | None = None
    """It holds if the change set that is tagged `token` is in the history."""
    token: str = ""
    sending: Ledger | None = None
    """It holds if its commit reached the remote."""
    synced: str = ""
    has_erased: bool = False
    """A note was purged here, so the copy of the remote is kept without its history."""
    personal: bool = False
    """The user has chosen to have their own memory travel through this remote."""


def load_state(workspace: Workspace) -> State:
    """Read the sync state. A damaged record counts as none, which makes the next sync a first one."""
    return load_as(sync_home(workspace) / "state.json", State) or State()


def save_state(workspace: Workspace, state: State) -> None:
    workspace.register()
    rewrite_state(workspace, state)


def rewrite_state(workspace: Workspace, state: State) -> None:
    """Store the state in a data folder that exists. It may be another project's, so nothing is registered."""
    save_record(sync_home(workspace) / "state.json", asdict(state))


@contextmanager
def sync_lock(workspace: Workspace) -> Iterator[None]:
    """Hold the sync's lock. It is not the writers' lock, so that a slow network holds up no wrap-up."""
    from filelock import FileLock, Timeout

    make_private_folder(sync_home(workspace))
    try:
        with FileLock(_lock_file(workspace), timeout=_PATIENCE_SECONDS):
            yield
    except Timeout:
        raise UserError(tr("Another sync of this workspace has been running for five minutes.")) from None


@contextmanager
def message_if_killed(workspace: Workspace) -> Iterator[Callable[[str], None]]:
    """Yield a function that sets the message which the user gets if this process is killed. Needs the sync's lock."""
    try:
        yield lambda message: news.leave(workspace, "sync", message, unless_held=_lock_file(workspace))
    finally:
        news.withdraw(workspace, "sync")


def _lock_file(workspace: Workspace) -> Path:
    return sync_home(workspace) / "lock"
