"""The change sets that connect and disconnect."""

import os
from collections.abc import Callable
from pathlib import Path

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.connect import settings, wiring
from lamina.core.connect.git_exclude import exclude, is_shared, pattern_for, remove_patterns
from lamina.core.connect.state import CONNECTION_TAG, originals
from lamina.core.connect.wiring import LOCAL_SETTINGS, MCP_FILE, SHARED_SETTINGS, SKILL_FILE, Choices
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.text.decoding import decode
from lamina.core.workspace import git
from lamina.core.workspace.storage import Record
from lamina.core.workspace.workspace import Workspace

Originals = dict[Path, bytes | None]


def plan_connect(memory: Memory, choices: Choices) -> ChangeSet:
    if memory.root / ".claude" == memory.workspace.homes.claude or memory.root == Path.home().resolve():
        raise UserError(
            f"{memory.root} holds your settings for every project, and Lamina connects one at a time.",
            hint="Run this in the project's folder.",
        )
    staging = Staging(memory.workspace)
    stage_wiring(staging, memory, choices)
    staging.tags[CONNECTION_TAG] = ["on"]
    return checked_change_set(staging, memory, "Connect to Claude Code")


def stage_wiring(staging: Staging, memory: Memory, choices: Choices) -> None:
    """Stage the hooks, the MCP entry and the wrap-up skill, and keep personal ones out of git."""
    before = originals(memory.workspace)
    command = wiring.hook_command(choices)
    wanted = {
        hook.event: {"type": "command", "command": command, "timeout": hook.seconds}
        for hook in wiring.hooks_for(choices)
    }
    if not choices.shared and is_wired_for_the_team(memory.workspace):
        raise UserError(
            f"{SHARED_SETTINGS} already has Lamina's hooks, and a second set would run too.",
            hint="Connect with the team's settings: --shared, or Share in the app.",
        )
    tracked = git.tracked_files(memory.root)
    if not choices.shared and LOCAL_SETTINGS in tracked:
        raise UserError(
            f"git tracks {LOCAL_SETTINGS}, and the hooks there would name a path of this machine.",
            hint=f"Run `git rm --cached {LOCAL_SETTINGS}`, or connect with --shared.",
        )
    for name in (LOCAL_SETTINGS, SHARED_SETTINGS):
        _set_hooks(staging, name, wanted if name == choices.settings else {}, before)
    personal = [LOCAL_SETTINGS, *_stage_server(staging, choices, before)]
    skill = memory.root / SKILL_FILE
    is_free = not staging.exists(skill) or wiring.is_our_skill(staging.text(skill))
    if is_free and (choices.shared or SKILL_FILE not in tracked):
        staging.write(skill, wiring.SKILL)
    if SKILL_FILE not in tracked:
        personal.append(SKILL_FILE)
    if choices.shared:
        _stop_excluding(staging, [MCP_FILE, SKILL_FILE], before)
    else:
        exclude(staging, personal)


def _stage_server(staging: Staging, choices: Choices, before: Originals) -> list[str]:
    """Add the MCP entry, unless the file is the team's and --shared was not asked. Return the files written."""
    workspace, path = staging.workspace, staging.workspace.root / MCP_FILE
    is_ours = before.get(path, b"") is None and MCP_FILE not in git.tracked_files(workspace.root)
    if choices.shared or is_ours or not is_shared(workspace, MCP_FILE):
        entry = wiring.mcp_entry(choices)
        _edit_settings_file(
            staging, MCP_FILE, before, lambda text, was: settings.with_server(text, MCP_FILE, entry, was)
        )
        return [MCP_FILE]
    if settings.server_entry(workspace) is None:
        staging.warn("setup", path, f"is shared through git, so it stays as it is. {wiring.how_to_add_the_server()}")
    return []


def plan_disconnect(memory: Memory) -> ChangeSet:
    """Plan to remove what connecting added on this machine. Wiring that came with a clone is the team's."""
    staging, before = Staging(memory.workspace), originals(memory.workspace)
    for name in (LOCAL_SETTINGS, SHARED_SETTINGS):
        if name == LOCAL_SETTINGS or memory.root / name in before:
            _set_hooks(staging, name, {}, before)
    if memory.root / MCP_FILE in before:
        _edit_settings_file(
            staging, MCP_FILE, before, lambda text, was: settings.with_server(text, MCP_FILE, None, was)
        )
    if (skill := memory.root / SKILL_FILE) in before and staging.exists(skill):
        if wiring.is_our_skill(staging.text(skill)):
            staging.delete(skill)
        else:
            staging.warn("setup", skill, "has been edited since it was written, so it stays")
    # While a file holds other settings of the user's, it must stay out of git.
    paths = {name: memory.root / name for name in (LOCAL_SETTINGS, MCP_FILE, SKILL_FILE)}
    as_before = [name for name, path in paths.items() if before.get(path) is not None or not staging.exists(path)]
    _stop_excluding(staging, as_before, before)
    if (ignore := memory.root / ".gitignore") in before and LOCAL_SETTINGS in as_before:  # as connected by 0.1
        remove_patterns(staging, ignore, [LOCAL_SETTINGS], before[ignore])
    if is_wired_for_the_team(memory.workspace):
        staging.warn("setup", memory.root / SHARED_SETTINGS, "keeps the team's hooks, which will do nothing for you")
    staging.tags[CONNECTION_TAG] = ["off"]
    return checked_change_set(staging, memory, "Disconnect from Claude Code")


def wired_in(workspace: Workspace) -> str:
    """Return the settings file that has Lamina's hooks, or ""."""
    return next((name for name in (LOCAL_SETTINGS, SHARED_SETTINGS) if _has_our_hooks(workspace, name)), "")


def is_wired_for_the_team(workspace: Workspace) -> bool:
    """True if the shared settings have Lamina's hooks, and someone else put them there."""
    return _has_our_hooks(workspace, SHARED_SETTINGS) and workspace.root / SHARED_SETTINGS not in originals(workspace)


def _set_hooks(staging: Staging, name: str, wanted: dict[str, Record], before: Originals) -> None:
    is_ours_to_fix = staging.workspace.root / name in before and os.path.lexists(staging.workspace.root / name)
    if wanted or is_ours_to_fix or _has_our_hooks(staging.workspace, name):
        _edit_settings_file(staging, name, before, lambda text, was: settings.with_hooks(text, name, wanted, was))


def _has_our_hooks(workspace: Workspace, name: str) -> bool:
    try:
        found = settings.handlers(settings.read(workspace, name))
    except UserError:
        return False
    return any(wiring.is_our_command(handler.get("command")) for *_, handler in found)


def _edit_settings_file(staging: Staging, name: str, before: Originals, edit: Callable[[str, Record], str]) -> None:
    """Stage an edit of a JSON settings file, restoring or deleting it if it ends up as it was before connecting."""
    path = staging.workspace.root / name
    text = staging.text(path)
    original = decode(before[path] or b"").text if path in before else text
    was = settings.parse(original, name)
    edited = edit(text, was)
    now = settings.parse(edited, name)
    if now == settings.parse(text, name):
        return
    if not now and before.get(path) is None:
        staging.delete(path)
    else:
        staging.write(path, original if now == was else edited)


def _stop_excluding(staging: Staging, names: list[str], before: Originals) -> None:
    """Take these files off git's local exclude list, if connecting put them there."""
    if (path := staging.workspace.git_excludes) and path in before:
        remove_patterns(staging, path, [pattern_for(staging.workspace, name) for name in names], before[path])
