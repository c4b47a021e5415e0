"""Plans `export agents`, which copies the rules into AGENTS.md."""

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.layers.agents_export import stage_export
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import agents_file
from lamina.core.messages import tr


def plan_export_agents(memory: Memory) -> ChangeSet:
    staging = Staging(memory.workspace)
    stage_export(staging, memory)
    return checked_change_set(staging, memory, tr("Export the rules to {memory}", memory=agents_file(memory)))
