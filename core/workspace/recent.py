"""The workspaces that Lamina has opened on this machine. The list is in the user's data folder."""

import hashlib
import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from lamina.core import clock
from lamina.core.errors import UserError
from lamina.core.workspace.place import place_of
from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace


class Opened(NamedTuple):
    root: Path
    last: datetime


def note_opened(workspace: Workspace) -> None:
    """Record that this workspace was opened just now. Each has its own file, so that no lock is needed."""
    path = workspace.homes.data / "opened" / f"{hashlib.sha256(os.fsencode(workspace.root)).hexdigest()[:16]}.json"
    with suppress(OSError, UserError):
        if load_record(path) is None:
            save_record(path, {"path": str(workspace.root)}, durable=False)
        os.utime(path, (clock.now().timestamp(),) * 2)


def is_new_to_show(workspace: Workspace) -> bool:
    """True the first time that it is asked for this workspace: the user has not yet been shown what was found."""
    path = workspace.homes.data / "shown" / f"{workspace.id}.json"
    with suppress(OSError, UserError):
        if load_record(path) is None:
            save_record(path, {}, durable=False)
            return True
    return False


def other_workspaces(workspace: Workspace) -> list[Opened]:
    """Return the other workspaces that were opened and are still in place, the last opened first."""
    found = []
    for path in (workspace.homes.data / "opened").glob("*.json"):
        with suppress(OSError, UserError, ValueError):
            root = Path(str((load_record(path) or {}).get("path", "")))
            if root.is_absolute() and root != workspace.root and place_of(root).root == root:
                found.append(Opened(root, datetime.fromtimestamp(path.stat().st_mtime).astimezone()))
    return sorted(found, key=lambda each: (-each.last.timestamp(), each.root))
