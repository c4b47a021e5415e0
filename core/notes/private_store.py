"""Declares a repository as the user's private store, in which restricted notes stay."""

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.layers.edit_config import stage_private_store
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr

_ON = to_translate(
    "Restricted notes will stay in this repository. Lamina still holds them back, but git can push "
    "them, and an agent's own tools can open them."
)
_OFF = to_translate("Restricted notes that are in the repository stay until the doctor moves them out.")


def plan_private_store(memory: Memory, is_on: bool) -> ChangeSet:
    """Plan to list this repository among the private stores in the user's own config, or to take it off."""
    staging, name = Staging(memory.workspace), memory.root.name
    if is_on != memory.workspace.is_private_store:
        stage_private_store(staging, is_on)
        staging.warn("sensitivity", None, tr(_ON if is_on else _OFF))
    return staging.change_set(
        tr("Make {name} a private store", name=name) if is_on else tr("Stop using {name} as a private store", name=name)
    )
