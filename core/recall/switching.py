"""The one setting that turns recall off."""

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.layers.edit_config import stage_user_switch
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.workspace.config import read_user_config
from lamina.core.workspace.workspace import Workspace


def is_switched_on(workspace: Workspace) -> bool:
    """True unless the user's config, as it is now, switches recall off."""
    return read_user_config(workspace.homes.config_file, workspace.root).recall


def plan_switch(memory: Memory, is_on: bool) -> ChangeSet:
    """Plan to switch recall on or off, for this user in every project."""
    stage_user_switch(staging := Staging(memory.workspace), "recall", is_on)
    return checked_change_set(staging, memory, tr("Switch recall on") if is_on else tr("Switch recall off"))
