"""Lamina's entries in a project's own files: the team's hooks, and what was written before there was a plugin."""

import hashlib
import os
from contextlib import suppress

from lamina.core.changes.staging import Staging
from lamina.core.connect import settings, wiring
from lamina.core.connect.git_exclude import pattern_for, remove_patterns
from lamina.core.connect.state import Originals
from lamina.core.connect.wiring import LOCAL_SETTINGS, MCP_FILE, SERVER, SHARED_SETTINGS, Choices
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.text.splice import join_lines, split_lines
from lamina.core.workspace import git
from lamina.core.workspace.programs import installed
from lamina.core.workspace.storage import Record
from lamina.core.workspace.walk import WRAP_UP_SKILL
from lamina.core.workspace.workspace import Workspace

_SKILL_FILE = f"{WRAP_UP_SKILL}/SKILL.md"
_IGNORE_FILE = ".gitignore"
_SKILL_HASHES = ("c9424f075bdc4c39", "a76074a9d971b87d")
"""How the SHA-256 starts of each wrap-up skill that was written into projects."""
# A teammate without Lamina must not get an error at every exchange.
_TEAMS_COMMAND = "lamina hook || true"


def wired_in(workspace: Workspace) -> str:
    """Return the project's settings file that has Lamina's hooks, or ""."""
    return next((name for name in (LOCAL_SETTINGS, SHARED_SETTINGS) if hook_commands(workspace, name)), "")


def hook_commands(workspace: Workspace, name: str) -> dict[str, str]:
    """Return the commands that run Lamina in one of the project's settings files, by event."""
    try:
        found = settings.handlers(settings.read(workspace, name))
    except UserError:
        return {}
    return {event: each["command"] for event, *_, each in found if wiring.is_our_command(each.get("command"))}


def has_its_own_server(workspace: Workspace) -> bool:
    """True if Claude Code starts Lamina's MCP server here by an entry that is not the plugin's."""
    refused = (values.get("disabledMcpjsonServers") for _, values in settings.settings_in_force(workspace))
    if any(isinstance(names, list) and SERVER in names for names in refused):
        return False
    with suppress(UserError):
        entry = settings.server_entry(workspace)
        return entry is not None and installed(str(entry["command"])) is not None
    return False


def stage_project_wiring(staging: Staging, choices: Choices | None, before: Originals) -> None:
    """Plan that the project's files have only what these choices ask for. None stands for disconnecting.

    What came with a clone is the team's, and stays.
    """
    workspace = staging.workspace
    _stage_hooks(staging, LOCAL_SETTINGS, {}, before)
    if choices and choices.shared:
        handler = {"type": "command", "command": _TEAMS_COMMAND}
        wanted = {hook.event: handler | {"timeout": hook.seconds} for hook in wiring.hooks_for(choices)}
        _stage_hooks(staging, SHARED_SETTINGS, wanted, before)
    elif workspace.root / SHARED_SETTINGS in before:
        _stage_hooks(staging, SHARED_SETTINGS, {}, before)
    written = {name for name in (MCP_FILE, _SKILL_FILE, _IGNORE_FILE) if workspace.root / name in before}
    if written and choices:  # the team may count on what git tracks
        written = {name for name in written if name not in git.tracked_files(workspace.root)}
    if MCP_FILE in written and staging.exists(path := workspace.root / MCP_FILE):
        was = settings.original(before, path, MCP_FILE)
        settings.stage_edit(staging, path, before, settings.without_server(staging.text(path), MCP_FILE, was))
    if _SKILL_FILE in written and staging.exists(skill := workspace.root / _SKILL_FILE):
        if _is_unedited_skill(staging.text(skill)):
            staging.delete(skill)
        else:
            staging.warn("setup", skill, tr("has been edited since it was written, so it stays"))
    if _IGNORE_FILE in written and _is_as_before(staging, LOCAL_SETTINGS, before):
        remove_patterns(staging, ignore := workspace.root / _IGNORE_FILE, [LOCAL_SETTINGS], before[ignore])
    if (excludes := workspace.git_excludes) and excludes in before:
        names = [name for name in (LOCAL_SETTINGS, MCP_FILE, _SKILL_FILE) if _is_as_before(staging, name, before)]
        remove_patterns(staging, excludes, [pattern_for(workspace, name) for name in names], before[excludes])


def _stage_hooks(staging: Staging, name: str, wanted: dict[str, Record], before: Originals) -> None:
    path = staging.workspace.root / name
    if wanted or (os.path.lexists(path) and hook_commands(staging.workspace, name)):
        edited = settings.with_hooks(staging.text(path), name, wanted, settings.original(before, path, name))
        settings.stage_edit(staging, path, before, edited)


def _is_as_before(staging: Staging, name: str, before: Originals) -> bool:
    """False for a file that connecting made and that has gained other settings, which must stay out of git."""
    return before.get(path := staging.workspace.root / name) is not None or not staging.exists(path)


def _is_unedited_skill(text: str) -> bool:
    digest = hashlib.sha256(join_lines(split_lines(text)).encode("utf-8", "replace")).hexdigest()
    return digest.startswith(_SKILL_HASHES)
