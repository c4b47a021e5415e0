"""Checking and remembering the public repository's folder, which only the user can name."""

import os
from pathlib import Path

from lamina.core.errors import UserError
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
    beside = f"Name a folder of its own, such as {workspace.root}-public."
    if folder.is_relative_to(workspace.root) or workspace.root.is_relative_to(folder):
        how = "is inside" if workspace.root in folder.parents else "is" if folder == workspace.root else "holds"
        raise UserError(f"{folder} {how} the workspace, and the public repository must be separate.", hint=beside)
    if any(folder.is_relative_to(own) or own.is_relative_to(folder) for own in (homes.data, homes.claude)):
        raise UserError(f"{folder} would mix the public files with Lamina's or Claude's own.", hint=beside)
    if not next(each for each in (folder, *folder.parents) if os.path.lexists(each)).is_dir():
        raise UserError(f"{folder} is not a folder.", hint=beside)
    if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
        raise UserError(f"{folder} is a bare repository.", hint="Publish into a clone of it, and push from there.")
    if os.path.lexists(folder / ".git") and (not (folder / ".git").is_dir() or (folder / ".git").is_symlink()):
        raise UserError(f"{folder} shares its history with another checkout.", hint=beside)
    return folder
