"""The change sets that connect and disconnect."""

import os
from collections.abc import Callable
from pathlib import Path

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked
from lamina.core.errors import UserError
from lamina.core.flows.connect import settings, wiring
from lamina.core.flows.connect.state import CONNECTION_TAG, originals
from lamina.core.flows.connect.wiring import LOCAL_SETTINGS, MCP_FILE, SHARED_SETTINGS, SKILL_FILE, Choices
from lamina.core.flows.routing import keep_out_of_git
from lamina.core.layers.memory import Memory
from lamina.core.text.decoding import decode
from lamina.core.text.splice import splice, split_lines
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
    return checked(staging, memory, "Connect to Claude Code")


def stage_wiring(staging: Staging, memory: Memory, choices: Choices) -> None:
    before = originals(memory.workspace)
    command, entry = wiring.hook_command(choices), wiring.mcp_entry(choices)
    wanted = {
        hook.event: {"type": "command", "command": command, "timeout": hook.seconds}
        for hook in wiring.hooks_for(choices)
    }
    if not choices.shared and is_wired_for_the_team(memory.workspace):
        raise UserError(
            f"{SHARED_SETTINGS} already has Lamina's hooks, and a second set would run too.",
            hint="Connect with the team's settings: --shared, or Share in the app.",
        )
    for name in (LOCAL_SETTINGS, SHARED_SETTINGS):
        _set_hooks(staging, name, wanted if name == choices.settings else {}, before)
    _edit(staging, MCP_FILE, before, lambda text, was: settings.with_server(text, MCP_FILE, entry, was))
    if not staging.exists(memory.root / SKILL_FILE):
        staging.write(memory.root / SKILL_FILE, wiring.SKILL)
    if not choices.shared:
        keep_out_of_git(staging, memory, LOCAL_SETTINGS)
    if entry["command"] != "lamina" and entry == _server(staging) and MCP_FILE in git.tracked_files(memory.root):
        message = "is tracked by git, and names a path of this machine; --shared writes an entry for the team"
        staging.warn("setup", memory.root / MCP_FILE, message)


def plan_disconnect(memory: Memory) -> ChangeSet:
    """Only what connecting added here: wiring that came with a clone is the team's."""
    staging, before = Staging(memory.workspace), originals(memory.workspace)
    for name in (LOCAL_SETTINGS, SHARED_SETTINGS):
        if name == LOCAL_SETTINGS or memory.root / name in before:
            _set_hooks(staging, name, {}, before)
    if memory.root / MCP_FILE in before:
        _edit(staging, MCP_FILE, before, lambda text, was: settings.with_server(text, MCP_FILE, None, was))
    if (skill := memory.root / SKILL_FILE) in before and staging.exists(skill):
        if split_lines(staging.text(skill)) == split_lines(wiring.SKILL):
            staging.delete(skill)
        else:
            staging.warn("setup", skill, "has been edited since it was written, so it stays")
    # While the file holds other settings of the user's, it must stay out of git.
    local = memory.root / LOCAL_SETTINGS
    is_as_before = before.get(local) is not None or not staging.exists(local)
    if (ignore := memory.root / ".gitignore") in before and is_as_before:
        _stop_ignoring(staging, ignore, before[ignore])
    if is_wired_for_the_team(memory.workspace):
        staging.warn("setup", memory.root / SHARED_SETTINGS, "keeps the team's hooks, which will do nothing for you")
    staging.tags[CONNECTION_TAG] = ["off"]
    return checked(staging, memory, "Disconnect from Claude Code")


def wired_in(workspace: Workspace) -> str:
    """The settings file that has Lamina's hooks, if one does."""
    return next((name for name in (LOCAL_SETTINGS, SHARED_SETTINGS) if _has_our_hooks(workspace, name)), "")


def is_wired_for_the_team(workspace: Workspace) -> bool:
    """By someone else."""
    return _has_our_hooks(workspace, SHARED_SETTINGS) and workspace.root / SHARED_SETTINGS not in originals(workspace)


def _set_hooks(staging: Staging, name: str, wanted: dict[str, Record], before: Originals) -> None:
    is_ours_to_mend = staging.workspace.root / name in before and os.path.lexists(staging.workspace.root / name)
    if wanted or is_ours_to_mend or _has_our_hooks(staging.workspace, name):
        _edit(staging, name, before, lambda text, was: settings.with_hooks(text, name, wanted, was))


def _has_our_hooks(workspace: Workspace, name: str) -> bool:
    try:
        found = settings.handlers(settings.read(workspace, name))
    except UserError:
        return False
    return any(wiring.is_our_command(handler.get("command")) for *_, handler in found)


def _server(staging: Staging) -> object:
    return settings.parse(staging.text(staging.workspace.root / MCP_FILE), MCP_FILE)["mcpServers"][wiring.SERVER]


def _edit(staging: Staging, name: str, before: Originals, edit: Callable[[str, Record], str]) -> None:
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


def _stop_ignoring(staging: Staging, path: Path, original: bytes | None) -> None:
    text, was = staging.text(path), decode(original or b"").text
    if LOCAL_SETTINGS not in (lines := split_lines(text)):
        return
    text = splice(text, lines.index(LOCAL_SETTINGS), lines.index(LOCAL_SETTINGS) + 1, [])
    if not text and original is None:
        staging.delete(path)
    else:
        staging.write(path, was if split_lines(text) == split_lines(was) else text)
