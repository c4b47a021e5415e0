"""Recording that a project was connected or disconnected, and what its files were before."""

import shutil
from contextlib import suppress
from pathlib import Path

from lamina.core.changes import disk
from lamina.core.changes.history import History
from lamina.core.changes.lock import locked
from lamina.core.connect.wiring import Choices, hook_command
from lamina.core.errors import UserError
from lamina.core.workspace.connection import (
    CONNECTION_FILE,
    FAULTS_FOLDER,
    Connection,
    connection_of,
    signpost,
    stamp_of,
    write_small,
)
from lamina.core.workspace.storage import Record, load_record, save_record
from lamina.core.workspace.workspace import Workspace

CONNECTION_TAG = "connection"


def connection(workspace: Workspace) -> Connection | None:
    """Return the project's connection to Claude Code, or None if it is not connected."""
    return connection_of(str(workspace.checkout), str(workspace.data))


def current_choices(workspace: Workspace) -> Choices:
    """Return the options that the project was connected with, or the defaults."""
    known = connection(workspace)
    return Choices(known.shared, known.observes) if known else Choices()


def record(workspace: Workspace, choices: Choices | None) -> None:
    """Record that the project is connected with these choices, or disconnected (None). Apply the change set first."""
    with locked(workspace):
        history, steps = History(workspace), _recorded_connection_steps(workspace)
        latest = next((entry for entry in history.entries() if CONNECTION_TAG in entry.tags), None)
        is_new = latest and not latest.undone and latest.id not in (step.get("change") for step in steps)
        step: Record = {"on": choices is not None, "change": latest.id if latest and is_new else None}
        if choices:
            step |= {**choices._asdict(), "command": hook_command(choices)}
        else:
            for number in _changes_since_disconnect(workspace):
                disk.remove_empty_folders([history.locate(name) for name in history.record(number)["new_folders"]])
        if (
            step["change"]
            or step != (steps[-1] | {"change": None} if steps else None)
            or _differs_from_recorded_choices(workspace, choices)
        ):
            save_record(workspace.data / CONNECTION_FILE, {"steps": [*steps, step]})
        workspace.register()
        put_up_signpost(workspace)
        shutil.rmtree(workspace.data / FAULTS_FOLDER, ignore_errors=True)


def put_up_signpost(workspace: Workspace) -> None:
    """Write the small file by which a hook in the user's checkout, or the main one, finds the workspace at once."""
    for folder in {workspace.root, workspace.checkout}:
        links = [folder / ".git"] if (folder / ".git").is_file() else []
        # Without an ID, any change to the folder sends the next hook the slow way.
        proofs = [path for path in workspace.place.id_files if path.exists()] or [workspace.root]
        post = {"path": str(folder), "id": workspace.id, "stamps": {str(p): stamp_of(p) for p in (*proofs, *links)}}
        write_small(signpost(str(workspace.homes.data), str(folder)), post)


def originals(workspace: Workspace) -> dict[Path, bytes | None]:
    """Return each file that connecting changed, as it was before. None stands for a file that did not exist."""
    found: dict[Path, bytes | None] = {}
    for number in _changes_since_disconnect(workspace):
        with suppress(UserError):  # without the history, only empty leftovers are harder to tell
            found |= {change.path: change.before for change in History(workspace).change_set(number).changes}
    return found


def _differs_from_recorded_choices(workspace: Workspace, choices: Choices | None) -> bool:
    return (current_choices(workspace) if connection(workspace) else None) != choices


def _changes_since_disconnect(workspace: Workspace) -> list[str]:
    """Return the IDs of the connecting changes since the project was last disconnected, the newest first."""
    undone = {entry.id for entry in History(workspace).entries() if entry.undone}
    numbers = []
    for step in reversed(_recorded_connection_steps(workspace)):
        if step.get("change") in undone:
            continue
        if not step.get("on"):
            break
        numbers += [step["change"]] if step.get("change") else []
    return numbers


def _recorded_connection_steps(workspace: Workspace) -> list[Record]:
    return list((load_record(workspace.data / CONNECTION_FILE) or {}).get("steps", []))
