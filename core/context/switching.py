"""Plans that switch a part of a session's start off or on, or cut it down, for every session from then on."""

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.connect import loading
from lamina.core.context.by_the_client import ClientPart, Source
from lamina.core.errors import UserError
from lamina.core.layers.edit_config import stage_settings
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.workspace.config import START_PARTS


def plan_start_part(memory: Memory, key: str, title: str, tokens: int | None) -> ChangeSet:
    """Plan to give a part of the start text at most these tokens. 0 switches it off, and None lifts the limit."""
    name = next(name for name, section in START_PARTS.items() if section == key)
    staging = Staging(memory.workspace)
    stage_settings(staging, {f"start.{name}": False if tokens == 0 else tokens})
    if tokens:
        return checked_change_set(
            staging, memory, tr("Trim “{title}” to {tokens:,} tokens", title=title, tokens=tokens)
        )
    return checked_change_set(
        staging,
        memory,
        tr("Switch off “{title}”", title=title) if tokens == 0 else tr("Send “{title}” as usual", title=title),
    )


def plan_client_switch(memory: Memory, part: ClientPart) -> ChangeSet:
    """Plan to switch something that Claude Code loads by itself, for this user in this project. Its file stays."""
    staging, is_on, path = Staging(memory.workspace), not part.switched_on, part.document.path
    if part.source is Source.SKILL:
        loading.stage_skill_switch(staging, path.parent.name, is_on)
    elif part.source is Source.PLUGIN:
        loading.stage_plugin_switch(staging, part.plugin, is_on)
        staging.warn("setup", path, tr("the whole plugin is switched, with its hooks, commands and servers"))
    elif part.source is Source.AUTO_MEMORY:
        loading.stage_auto_memory_switch(staging, is_on)
    elif is_on and part.importer and not loading.loading_in_force(memory.workspace).skips(path):
        raise UserError(
            tr("It is off because {name} is, which imports it.", name=part.importer.name), hint=tr("Switch that on.")
        )
    else:
        loading.stage_file_switch(staging, path, is_on)
    return checked_change_set(
        staging,
        memory,
        tr("Switch on “{title}”", title=part.title) if is_on else tr("Switch off “{title}”", title=part.title),
    )
