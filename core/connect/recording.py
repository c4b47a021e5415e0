"""Records that a project was connected or disconnected, as a step that undo takes back."""

import shutil

from lamina.core.changes import disk
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.history import History
from lamina.core.changes.lock import locked
from lamina.core.changes.transaction import Transaction
from lamina.core.connect import plugin
from lamina.core.connect.state import (
    changes_since_disconnect,
    connection,
    connection_tag,
    current_choices,
    put_up_signpost,
    recorded_steps,
    title_of_step,
)
from lamina.core.connect.wiring import Choices
from lamina.core.workspace.connection import CLAUDE_CODE, CONNECTION_FILE, FAULTS_FOLDER, FIRED_FOLDER
from lamina.core.workspace.storage import save_record
from lamina.core.workspace.workspace import Workspace


def record(workspace: Workspace, choices: Choices | None, agent: str = CLAUDE_CODE) -> None:
    """Record that the project is connected with these choices, or disconnected (None). Apply the change set first."""
    with locked(workspace):
        history, steps = History(workspace), recorded_steps(workspace)
        latest = next((entry for entry in history.entries() if connection_tag(agent) in entry.tags), None)
        is_new = latest and not latest.undone and latest.id not in (step.get("change") for step in steps)
        number = latest.id if latest and is_new else None
        if number is None and choices != (current_choices(workspace, agent) if connection(workspace, agent) else None):
            number = _add_to_the_history(workspace, choices, agent)
        for each in changes_since_disconnect(workspace, agent):
            disk.remove_empty_folders([history.locate(name) for name in history.record(each)["new_folders"]])
        plugin.remove_empty_folders(workspace)
        if number:
            step = {"on": choices is not None, "change": number, **(choices._asdict() if choices else {})}
            step |= {} if agent == CLAUDE_CODE else {"agent": agent}
            save_record(workspace.data / CONNECTION_FILE, {"steps": [*steps, step]})
        workspace.register()
        put_up_signpost(workspace)
        shutil.rmtree(workspace.data / FAULTS_FOLDER, ignore_errors=True)
        if connection(workspace) is None:
            shutil.rmtree(workspace.data / FIRED_FOLDER, ignore_errors=True)


def _add_to_the_history(workspace: Workspace, choices: Choices | None, agent: str) -> str:
    """Give a step that changed no file an entry, so that an undo takes back this step and not the one before."""
    title, state = title_of_step(agent, is_on=bool(choices)), "on" if choices else "off"
    transaction = Transaction.of(workspace, ChangeSet(title, workspace.root, tags={connection_tag(agent): [state]}))
    transaction.carry_out()
    return transaction.number
