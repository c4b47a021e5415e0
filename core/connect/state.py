"""Whether a project is connected, with which choices, and what its files were before."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from lamina.core.changes.history import History
from lamina.core.changes.shared_wiring import is_wiring_in_effect
from lamina.core.changes.staging import Staging
from lamina.core.connect.wiring import Choices
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.sessions.agents import AGENTS
from lamina.core.workspace.connected_projects import other_connected_roots
from lamina.core.workspace.connection import (
    CLAUDE_CODE,
    CONNECTION_FILE,
    Connection,
    connection_of,
    signpost,
    stamp_of,
    write_small,
)
from lamina.core.workspace.storage import Record, load_record
from lamina.core.workspace.workspace import Workspace

Originals = dict[Path, bytes | None]


def connection(workspace: Workspace, agent: str = CLAUDE_CODE) -> Connection | None:
    """Return the project's connection to an agent, or None if it is not connected."""
    return connection_of(str(workspace.checkout), str(workspace.data), agent)


def is_connected_at_all(workspace: Workspace) -> bool:
    return any(connection(workspace, agent) for agent in AGENTS)


def connection_tag(agent: str = CLAUDE_CODE) -> str:
    """Return the tag of the changes that connect an agent or disconnect it."""
    return "connection" if agent == CLAUDE_CODE else f"{agent}-connection"


def title_of_step(agent: str = CLAUDE_CODE, *, is_on: bool) -> str:
    client = AGENTS[agent].client
    return tr("Connect to {client}", client=client) if is_on else tr("Disconnect from {client}", client=client)


def current_choices(workspace: Workspace, agent: str = CLAUDE_CODE) -> Choices:
    """Return the options that the project was connected with, or the defaults."""
    known = connection(workspace, agent)
    return Choices(known.shared, known.observes) if known else Choices()


def warn_of_missing_projects(staging: Staging, agent: str = CLAUDE_CODE) -> None:
    """Name the connected projects that are not where they were. One that was only moved loses its hooks."""
    for root in other_connected_roots(staging.workspace, agent):
        staging.warn(
            "setup",
            None,
            tr("{root} was connected too, and is gone. If you moved it, connect it again there.", root=root),
        )


def put_up_signpost(workspace: Workspace) -> None:
    """Write the small file by which a hook in the user's checkout, or the main one, finds the workspace at once."""
    for folder in {workspace.root, workspace.checkout}:
        links = [folder / ".git"] if (folder / ".git").is_file() else []
        # Without an ID, any change to the folder sends the next hook the slow way.
        proofs = [path for path in workspace.place.id_files if path.exists()] or [workspace.root]
        post = {"path": str(folder), "id": workspace.id, "stamps": {str(p): stamp_of(p) for p in (*proofs, *links)}}
        write_small(signpost(str(workspace.homes.data), str(folder)), post)


def originals(workspace: Workspace, agent: str = CLAUDE_CODE) -> Originals:
    """Return each file that connecting changed, as it was before. None stands for a file that did not exist."""
    found: Originals = {}
    for number in changes_since_disconnect(workspace, agent):
        with suppress(UserError):  # without the history, only empty leftovers are harder to tell
            found |= {change.path: change.before for change in History(workspace).change_set(number).changes}
    return found | _originals_of_the_user(workspace, agent)


def _originals_of_the_user(workspace: Workspace, agent: str) -> Originals:
    """Return the files in the agent's own folder as they were before Lamina came, whichever project brought it."""
    home = workspace.homes.claude if agent == CLAUDE_CODE else workspace.homes.codex
    edits = []
    for each in workspace.with_the_data_of_each_project():
        history = History(each)
        for step in (step for step in recorded_steps(each) if step.get("agent", CLAUDE_CODE) == agent):
            with suppress(UserError):
                record = history.record(step.get("change") or "")
                own = [change for change in record["changes"] if history.locate(change["path"]).is_relative_to(home)]
                if own and is_wiring_in_effect(record):
                    edits.append((datetime.fromisoformat(record["time"]), step.get("on"), history.unpack(own)))
    found: Originals = {}
    for _, is_on, changes in sorted(edits, key=lambda edit: edit[0]):
        found = {change.path: change.before for change in changes} | found if is_on else {}
    return found


def changes_since_disconnect(workspace: Workspace, agent: str = CLAUDE_CODE) -> list[str]:
    """Return the IDs of the connecting changes since the project was last disconnected, the newest first."""
    undone = {entry.id for entry in History(workspace).entries() if entry.undone}
    numbers = []
    for step in reversed(recorded_steps(workspace)):
        if step.get("change") in undone or step.get("agent", CLAUDE_CODE) != agent:
            continue
        if not step.get("on"):
            break
        numbers += [step["change"]] if step.get("change") else []
    return numbers


def recorded_steps(workspace: Workspace) -> list[Record]:
    return list((load_record(workspace.data / CONNECTION_FILE) or {}).get("steps", []))
