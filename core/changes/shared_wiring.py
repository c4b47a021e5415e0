"""Keeps an undo or a redo in one project from removing the hooks that other connected projects rely on."""

from dataclasses import replace

from lamina.core.changes.changeset import ChangeSet
from lamina.core.errors import Notice
from lamina.core.messages import tr
from lamina.core.workspace.connected_projects import is_another_connected
from lamina.core.workspace.storage import Record
from lamina.core.workspace.workspace import Workspace

INSTALLS, UNINSTALLS = "installs", "uninstalls"
"""Tags that name the agent whose wiring for all projects a change set puts in, or takes out."""
_SPARED = "spared-wiring"


def spare_shared_wiring(workspace: Workspace, reversal: ChangeSet, original: ChangeSet) -> ChangeSet:
    """Return an undo or a redo without its changes to the agent's own files, if another project needs those."""
    agents = original.tags.get(INSTALLS if reversal.undoing else UNINSTALLS, ())
    if not any(is_another_connected(workspace, agent) for agent in agents):
        return reversal
    changes = tuple(change for change in reversal.changes if not workspace.is_beyond(change.path))
    notice = Notice("setup", "", 1, tr("Lamina's hooks stay installed, since another project is connected."))
    return replace(reversal, changes=changes, warnings=(notice,), tags={_SPARED: list(agents)})


def is_wiring_in_effect(entry: Record) -> bool:
    """True if what this history entry did to the agent's own files has not been taken back."""
    is_done, was_spared = entry.get("undone_at") is None, _SPARED in entry.get("reversal_tags", {})
    return is_done != was_spared
