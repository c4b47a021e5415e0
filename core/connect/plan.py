"""The change sets that connect and disconnect."""

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.shared_wiring import INSTALLS, UNINSTALLS
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.connect import plugin
from lamina.core.connect.project_wiring import hook_commands, stage_project_wiring
from lamina.core.connect.state import (
    connection_tag,
    originals,
    title_of_step,
    warn_of_missing_projects,
)
from lamina.core.connect.status_line import stage_status_line
from lamina.core.connect.wiring import SHARED_SETTINGS, Choices, refuse_a_home_folder
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.workspace.connected_projects import is_another_connected
from lamina.core.workspace.connection import CLAUDE_CODE


def plan_connect(memory: Memory, choices: Choices, status_line: bool | None = None) -> ChangeSet:
    """Plan to connect the project. `status_line` adds Lamina to the user's status line, or takes it out."""
    refuse_a_home_folder(memory.workspace)
    staging = Staging(memory.workspace)
    stage_wiring(staging, choices)
    stage_status_line(staging, status_line, originals(memory.workspace))
    staging.tags[connection_tag()] = ["on"]
    return checked_change_set(staging, memory, title_of_step(is_on=True))


def stage_wiring(staging: Staging, choices: Choices) -> None:
    """Stage all that a connected project needs. Once the plugin is installed, that is usually nothing."""
    plugin.stage_installation(staging)
    if any(staging.workspace.is_beyond(change.path) for change in staging.change_set("").changes):
        staging.tags[INSTALLS] = [CLAUDE_CODE]
    stage_project_wiring(staging, choices, originals(staging.workspace))


def plan_disconnect(memory: Memory) -> ChangeSet:
    """Plan to remove what connecting added on this machine. The plugin goes with the last connected project."""
    workspace = memory.workspace
    staging, before = Staging(workspace), originals(workspace)
    stage_project_wiring(staging, None, before)
    if not is_another_connected(workspace):
        plugin.stage_removal(staging, before)
        stage_status_line(staging, False, before)
        staging.tags[UNINSTALLS] = [CLAUDE_CODE]
        warn_of_missing_projects(staging)
    if workspace.root / SHARED_SETTINGS not in before and hook_commands(workspace, SHARED_SETTINGS):
        staging.warn(
            "setup", workspace.root / SHARED_SETTINGS, tr("keeps the team's hooks, which will do nothing for you")
        )
    staging.tags[connection_tag()] = ["off"]
    return checked_change_set(staging, memory, title_of_step(is_on=False))
