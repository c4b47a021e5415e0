"""Reads and edits Lamina's entries in Claude Code's JSON files. Everything else in them stays byte for byte."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lamina.core.changes import disk
from lamina.core.changes.staging import Staging
from lamina.core.connect.state import Originals
from lamina.core.connect.wiring import LOCAL_SETTINGS, MCP_FILE, SERVER, SHARED_SETTINGS, is_our_command, is_our_entry
from lamina.core.errors import UserError
from lamina.core.messages import to_translate, tr
from lamina.core.text.decoding import decode
from lamina.core.text.json_splice import Route, with_value, without_value
from lamina.core.workspace.storage import Record
from lamina.core.workspace.workspace import Workspace

_REPAIR = to_translate("Repair it, then try again.")
_ALLOW = ("permissions", "allow")


def parse(text: str, name: str) -> Record:
    """Parse a Claude Code settings file, or raise if it has the wrong shape."""
    try:
        settings = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise UserError(tr("{name} is not valid JSON ({error}).", name=name, error=error), hint=tr(_REPAIR)) from None
    if not isinstance(settings, dict):
        raise UserError(tr("{name} is not a JSON object.", name=name), hint=tr(_REPAIR))
    for key in ("hooks", "mcpServers"):
        if not isinstance(settings.get(key, {}), dict):
            raise UserError(tr("In {name}, “{key}” is not an object.", name=name, key=key), hint=tr(_REPAIR))
    return settings


def read(workspace: Workspace, name: str) -> Record:
    """Read one of the project's Claude Code settings files."""
    return parse(decode(disk.read(workspace.writable(workspace.root / name), name) or b"").text, name)


def own_file(workspace: Workspace) -> Path:
    """Return the path of the user's settings for every project."""
    return workspace.homes.claude / "settings.json"


def read_own(workspace: Workspace) -> Record:
    """Read the user's settings for every project."""
    return _read_outside(own_file(workspace))


def original(before: Originals, path: Path, name: str) -> Record:
    """Return a file's settings as they were before connecting. They are empty if that is not known."""
    return parse(decode(before.get(path) or b"").text, name)


def stage_edit(staging: Staging, path: Path, before: Originals, edited: str) -> None:
    """Stage a settings file's new text, restoring or deleting the file if it ends up as it was before connecting."""
    name = staging.workspace.name_of(path)
    if (now := parse(edited, name)) == parse(staging.text(path), name):
        return
    if not now and before.get(path) is None and not path.is_symlink():
        staging.delete(path)
    else:
        is_as_before = before.get(path) is not None and now == original(before, path, name)
        staging.write(path, decode(before[path] or b"").text if is_as_before else edited)


def server_entry(workspace: Workspace) -> Record | None:
    """Return an MCP entry for Lamina: the user's for this project, else the checkout's, else the user's for all."""
    claude, own = workspace.homes.claude, {}
    with suppress(UserError):
        path = claude / ".claude.json" if os.environ.get("CLAUDE_CONFIG_DIR") else claude.with_name(".claude.json")
        own = _read_outside(path)
    of_the_checkout = _read_outside(workspace.checkout / MCP_FILE)
    scopes = (_value_at_route(own, ["projects", workspace.root.as_posix()]), of_the_checkout, own)
    return next(filter(is_our_entry, (_value_at_route(scope, ["mcpServers", SERVER]) for scope in scopes)), None)


def settings_in_force(workspace: Workspace) -> Iterator[tuple[str, Record]]:
    """Yield (name, settings) for each settings file that applies and can be read, the strongest first."""
    for name in (LOCAL_SETTINGS, SHARED_SETTINGS):
        with suppress(UserError):
            yield name, read(workspace, name)
    with suppress(UserError):
        yield own_file(workspace).as_posix(), read_own(workspace)


def handlers(settings: Record) -> Iterator[tuple[str, int, int, Record]]:
    """Yield (event, group position, own position, fields) for each hook handler in the settings."""
    for event, groups in settings.get("hooks", {}).items():
        for at, group in enumerate(groups if isinstance(groups, list) else ()):
            listed = group.get("hooks") if isinstance(group, dict) else None
            for position, handler in enumerate(listed if isinstance(listed, list) else ()):
                if isinstance(handler, dict):
                    yield event, at, position, handler


def with_hooks(text: str, name: str, wanted: Mapping[str, Record], original: Record) -> str:
    """Return the settings text with exactly these hooks of Lamina's. `original` is the file before connecting."""
    settings = parse(text, name)
    text, kept = text if text.strip() else "{}\n", set()
    for event, at, position, handler in reversed(list(handlers(settings))):
        if not is_our_command(handler.get("command")):
            continue
        if event not in kept and handler["command"] == wanted.get(event, {}).get("command"):
            kept.add(event)  # with any timeout or matcher that the user has given it
            continue
        text = without_value(text, ["hooks", event, at, "hooks", position])
        if not _value_at_route(json.loads(text), ["hooks", event, at, "hooks"]):
            text = _without_empty_containers(without_value(text, ["hooks", event, at]), ["hooks", event], original)
    for event in (event for event in wanted if event not in kept):
        if not isinstance(settings.get("hooks", {}).get(event, []), list):
            raise UserError(tr("In {name}, “hooks.{event}” is not a list.", name=name, event=event), hint=tr(_REPAIR))
        text = _with_container_at(_with_container_at(text, ["hooks"], {}), ["hooks", event], [])
        text = with_value(text, ["hooks", event], {"hooks": [wanted[event]]})
    return text


def without_server(text: str, name: str, original: Record) -> str:
    """Return the text without Lamina's MCP entry. One that was there before connecting stays."""
    present = parse(text, name).get("mcpServers", {}).get(SERVER)
    if not is_our_entry(present) or present == original.get("mcpServers", {}).get(SERVER):
        return text
    return _without_empty_containers(without_value(text, ["mcpServers", SERVER]), ["mcpServers"], original)


def with_permissions(text: str, name: str, rules: Sequence[str]) -> str:
    """Return the settings text with these tools allowed."""
    allowed = _allowed(parse(text, name), name)
    for rule in (rule for rule in rules if rule not in allowed):
        text = _with_container_at(text if text.strip() else "{}\n", _ALLOW[:1], {})
        text = with_value(_with_container_at(text, _ALLOW, []), _ALLOW, rule)
    return text


def without_permissions(text: str, name: str, rules: Sequence[str], original: Record) -> str:
    """Return the settings text without these rules, except those that it had before connecting."""
    for at, rule in reversed(list(enumerate(_allowed(parse(text, name), name)))):
        if rule in rules and rule not in _allowed(original, name):
            text = _without_empty_containers(without_value(text, [*_ALLOW, at]), _ALLOW, original)
    return text


def _allowed(settings: Record, name: str) -> list[object]:
    permissions = settings.get("permissions", {})
    if not isinstance(permissions, dict) or not isinstance(allowed := permissions.get("allow", []), list):
        raise UserError(tr("In {name}, “permissions.allow” is not a list.", name=name), hint=tr(_REPAIR))
    return allowed


def _read_outside(path: Path) -> Record:
    return parse(decode(disk.read(path, path.name) or b"").text, path.name)


def _with_container_at(text: str, route: Route, empty: object) -> str:
    is_there = _value_at_route(json.loads(text), route) is not None
    return text if is_there else with_value(text, route[:-1], empty, str(route[-1]))


def _without_empty_containers(text: str, route: Route, original: Record) -> str:
    """Remove the containers on this route that are now empty, unless they were so to begin with."""
    while (
        route
        and _value_at_route(json.loads(text), route) in ([], {})
        and _value_at_route(original, route) not in ([], {})
    ):
        text, route = without_value(text, route), route[:-1]
    return text


def _value_at_route(value: Any, route: Route) -> Any:
    try:
        for name in route:
            value = value[name]
    except (LookupError, TypeError):
        return None
    return value
