"""Connects a project to Codex. The hooks and the MCP entry are the user's for all projects, and idle in the others."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.shared_wiring import INSTALLS, UNINSTALLS
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.connect import settings
from lamina.core.connect.state import (
    connection_tag,
    originals,
    title_of_step,
    warn_of_missing_projects,
)
from lamina.core.connect.wiring import HOOKS, SERVER, is_our_command, program, refuse_a_home_folder
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr
from lamina.core.text.decoding import decode
from lamina.core.text.toml_splice import with_table, without_table
from lamina.core.workspace.connected_projects import is_another_connected
from lamina.core.workspace.connection import CODEX
from lamina.core.workspace.storage import Record
from lamina.core.workspace.workspace import Workspace

WHAT_CODEX_GETS = to_translate(
    "Codex will get this project's memory and its stopping points, and can search its sessions, "
    "those with Claude too. All that goes to the provider that Codex uses. Restricted text stays "
    "out."
)
_ARGUMENTS = ["mcp", "--codex"]
_SERVER_TABLE = ("mcp_servers", SERVER)
# Codex gives a server only the variables that its entry names.
_VARIABLES = ["LAMINA_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"]
# It allows an end hook 3 seconds, and would hand over only the ends of a context of over 2,500 tokens.
_LIMITS: dict[str, Record] = {"SessionEnd": {"timeout": 3}, "SessionStart": {"additionalContextLimit": 10_000}}


def plan_connect_codex(memory: Memory) -> ChangeSet:
    refuse_a_home_folder(memory.workspace)
    staging = Staging(memory.workspace)
    _stage_wiring(staging)
    staging.tags |= {connection_tag(CODEX): ["on"], INSTALLS: [CODEX]}
    return checked_change_set(staging, memory, title_of_step(CODEX, is_on=True))


def plan_disconnect_codex(memory: Memory) -> ChangeSet:
    """Plan to stop giving Codex this project. Its files lose Lamina's entries with the last one that is connected."""
    staging = Staging(memory.workspace)
    if not is_another_connected(memory.workspace, CODEX):
        _stage_removal(staging)
        staging.tags[UNINSTALLS] = [CODEX]
        warn_of_missing_projects(staging, CODEX)
    staging.tags[connection_tag(CODEX)] = ["off"]
    return checked_change_set(staging, memory, title_of_step(CODEX, is_on=False))


def codex_problem(workspace: Workspace) -> str:
    """Say why Codex gets nothing in a connected project, or return "" if no reason shows in its files."""
    staging = Staging(workspace)
    try:
        _stage_wiring(staging)
        if staging.change_set("").changes:
            return tr("Codex lacks Lamina's hooks or its MCP entry; `lamina connect --codex` adds them")
        config = _parse(staging, _config_file(staging))
    except UserError as error:
        return error.message.rstrip(".")
    if _table(config, "features").get("hooks") is False:
        return tr("Codex's config.toml switches hooks off")
    states = [_table(config, "hooks", "state", key) for key in _trust_keys(staging)]
    if not all(each.get("trusted_hash") and each.get("enabled", True) for each in states):
        return tr("Codex runs the hooks once you trust them, at its start or in /hooks")
    return ""


def _stage_wiring(staging: Staging) -> None:
    hooks, config = _hooks_file(staging), _config_file(staging)
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    handler = {"type": "command", "command": join([*program(), "hook", "--codex"])}
    # Codex does not tell a tool hook whether a command failed, so its calls are learned from the rollouts.
    wanted = {
        hook.event: handler | {"timeout": hook.seconds} | _LIMITS.get(hook.event, {})
        for hook in HOOKS
        if not hook.observes
    }
    staging.write(hooks, settings.with_hooks(staging.text(hooks), hooks.as_posix(), wanted, {}))
    command, *arguments = program()
    entry: Record = {"command": command, "args": [*arguments, *_ARGUMENTS]}
    present = _table(_parse(staging, config), *_SERVER_TABLE)
    if present and not _is_ours(present):
        staging.warn("setup", config, tr("has a server of your own called {server}, which is kept", server=SERVER))
    elif any(present.get(key) != value for key, value in entry.items()):
        entry |= {"env_vars": _VARIABLES, "startup_timeout_sec": 30}
        text = without_table(staging.text(config), _SERVER_TABLE, config.as_posix())
        staging.write(config, with_table(text, _SERVER_TABLE, entry, config.as_posix()))


def _stage_removal(staging: Staging) -> None:
    hooks, config, before = _hooks_file(staging), _config_file(staging), originals(staging.workspace, CODEX)
    text, name = staging.text(config), config.as_posix()
    tables: list[tuple[str, ...]] = [("hooks", "state", key) for key in _trust_keys(staging)]
    tables += [_SERVER_TABLE] if _is_ours(_table(_parse(staging, config), *_SERVER_TABLE)) else []
    for table in tables:
        text = without_table(text, table, name)
    if text != staging.text(config):
        text = text if _table(tomllib.loads(text), "hooks", "state") else without_table(text, ("hooks", "state"), name)
        was = decode(before.get(config) or b"").text
        if text.strip() or before.get(config) is not None:
            staging.write(config, was if was.strip() == text.strip() else text)
        else:
            staging.delete(config)
    if staging.exists(hooks):
        original = settings.original(before, hooks, hooks.as_posix())
        edited = settings.with_hooks(staging.text(hooks), hooks.as_posix(), {}, original)
        settings.stage_edit(staging, hooks, before, edited)


def _trust_keys(staging: Staging) -> list[str]:
    """Return the names under which Codex's config records the user's trust in each of Lamina's hooks."""
    path = _hooks_file(staging)
    return [
        f"{path}:{re.sub('(?<=.)(?=[A-Z])', '_', event).lower()}:{group}:{position}"
        for event, group, position, handler in settings.handlers(settings.parse(staging.text(path), path.as_posix()))
        if is_our_command(handler.get("command"))
    ]


def _hooks_file(staging: Staging) -> Path:
    staging.reach(path := staging.workspace.homes.codex / "hooks.json")
    return path


def _config_file(staging: Staging) -> Path:
    staging.reach(path := staging.workspace.homes.codex / "config.toml")
    return path


def _parse(staging: Staging, path: Path) -> Record:
    try:
        return tomllib.loads(staging.text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(
            tr("{path} is not valid TOML ({error}).", path=path, error=error), hint=tr("Repair it, then try again.")
        ) from None


def _table(config: Record, *route: str) -> Record:
    for key in route:
        config = inner if isinstance(inner := config.get(key), dict) else {}
    return config


def _is_ours(server: Record) -> bool:
    return isinstance(arguments := server.get("args"), list) and arguments[-2:] == _ARGUMENTS
