"""Checking and remembering the public repository's folder, which only the user can name."""

import os
from pathlib import Path

from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace

_RECORD = "publish.json"


def remembered_destination(workspace: Workspace) -> Path | None:
    folder = (load_record(workspace.data / _RECORD) or {}).get("folder")
    return Path(folder) if isinstance(folder, str) else None


def remember_destination(workspace: Workspace, folder: Path) -> None:
    workspace.register()
    save_record(workspace.data / _RECORD, {"folder": str(folder)})


def checked_destination(workspace: Workspace, given: Path) -> Path:
    """Return the real path of this folder, or raise if it cannot be the public repository."""
    folder, homes = Path(os.path.realpath(os.path.expanduser(given))), workspace.homes
    beside = tr("Name a folder of its own, such as {root}-public.", root=workspace.root)
    if folder.is_relative_to(workspace.root) or workspace.root.is_relative_to(folder):
        if workspace.root in folder.parents:
            message = tr("{folder} is inside the workspace, and the public repository must be separate.", folder=folder)
        elif folder == workspace.root:
            message = tr("{folder} is the workspace, and the public repository must be separate.", folder=folder)
        else:
            message = tr("{folder} holds the workspace, and the public repository must be separate.", folder=folder)
        raise UserError(message, hint=beside)
    if any(folder.is_relative_to(own) or own.is_relative_to(folder) for own in (homes.data, homes.claude)):
        raise UserError(
            tr("{folder} would mix the public files with Lamina's or Claude's own.", folder=folder), hint=beside
        )
    if not next(each for each in (folder, *folder.parents) if os.path.lexists(each)).is_dir():
        raise UserError(tr("{folder} is not a folder.", folder=folder), hint=beside)
    if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
        raise UserError(
            tr("{folder} is a bare repository.", folder=folder),
            hint=tr("Publish into a clone of it, and push from there."),
        )
    if os.path.lexists(folder / ".git") and (not (folder / ".git").is_dir() or (folder / ".git").is_symlink()):
        raise UserError(tr("{folder} shares its history with another checkout.", folder=folder), hint=beside)
    return folder
