"""Checks whether the wiring works. Each hook is run for real, by this Lamina and never by a command from a file."""

import json
import os
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from lamina.core import clock
from lamina.core.connect import plugin, settings, wiring
from lamina.core.connect.project_wiring import hook_commands, wired_in
from lamina.core.connect.state import current_choices, put_up_signpost
from lamina.core.connect.wiring import Choices, Hook
from lamina.core.errors import cause
from lamina.core.messages import to_translate, tr
from lamina.core.privacy.credentials import mask
from lamina.core.text.words import shorten
from lamina.core.workspace.connection import (
    CHECKING,
    FAULTS_FOLDER,
    FIRED_FOLDER,
    SILENCED,
    connection_at,
    read_small,
)
from lamina.core.workspace.programs import installed
from lamina.core.workspace.workspace import Workspace

_REMEMBERED = timedelta(days=7)


class WiringPart(NamedTuple):
    """A part of the wiring. It works if it has no `problem`."""

    name: str
    purpose: str
    is_hook: bool = False
    problem: str = ""
    is_fixable: bool = False
    """Connecting again mends the problem."""
    last_fired: datetime | None = None
    """When a hook last ran in a real session, which is the only proof that Claude Code runs it."""


_PLUGIN = WiringPart("Plugin", to_translate("the hooks, the MCP server and two skills"))


class HookFault(NamedTuple):
    """A hook's last error in a real session."""

    event: str
    time: datetime
    message: str

    @property
    def told(self) -> str:
        """The fault as a sentence for the user."""
        facts = {"day": f"{self.time:%Y-%m-%d}", "time": f"{self.time:%H:%M}", "message": self.message.rstrip(".")}
        if self.event == "input":
            return tr("a hook last failed on {day} at {time}: {message}", **facts)
        return tr("the {event} hook last failed on {day} at {time}: {message}", event=self.event, **facts)


def wiring_to_write(choices: Choices) -> list[WiringPart]:
    """Return the parts of the wiring that connecting with these choices sets up."""
    return [_PLUGIN, *(WiringPart(hook.event, hook.purpose, is_hook=True) for hook in wiring.hooks_for(choices))]


def check_wiring(workspace: Workspace) -> list[WiringPart]:
    """Test each part of a connected project's wiring, and return them with their problems."""
    if connection_at(str(workspace.root)) is None:  # it was moved, and no session has started since
        put_up_signpost(workspace)
    with ThreadPoolExecutor(3) as pool:
        hooks = pool.map(lambda hook: _check_hook(workspace, hook), wiring.hooks_for(current_choices(workspace)))
        return [_check_plugin(workspace), *hooks]


def works_without_the_plugin(workspace: Workspace) -> bool:
    """True if there is no plugin, but the project's own settings have hooks whose program is installed."""
    if plugin.is_installed(workspace) or not (name := wired_in(workspace)):
        return False
    with suppress(ValueError):
        return all(installed(shlex.split(command)[0]) for command in hook_commands(workspace, name).values())
    return False


def recent_hook_faults(workspace: Workspace) -> list[HookFault]:
    """Return each hook's last error in a session, if it is recent."""
    records = ((path.stem, read_small(str(path))) for path in sorted((workspace.data / FAULTS_FOLDER).glob("*.json")))
    found = (
        HookFault(event, datetime.fromtimestamp(r["time"]).astimezone(), r["message"]) for event, r in records if r
    )
    return [fault for fault in found if clock.now() - fault.time < _REMEMBERED]


def switched_off(workspace: Workspace) -> list[tuple[str, str]]:
    """Return each settings file that keeps the hooks from running, with how it does so."""
    found = [(name, tr("disables Lamina's plugin"))] if (name := plugin.disabled_in(workspace)) else []
    for name, values in settings.settings_in_force(workspace):
        if "disableAllHooks" in values:
            found += (
                [(name, tr("sets disableAllHooks, so Lamina's hooks never run"))] if values["disableAllHooks"] else []
            )
            break
    return found


def _check_plugin(workspace: Workspace) -> WiringPart:
    if plugin.is_from_the_marketplace(workspace):
        return _PLUGIN if installed("lamina") else _PLUGIN._replace(problem=tr("needs `lamina` on the PATH"))
    if plugin.is_up_to_date(workspace):
        return _PLUGIN
    if plugin.is_installed(workspace):
        return _PLUGIN._replace(problem=tr("is out of date, or names another copy of Lamina"), is_fixable=True)
    if works_without_the_plugin(workspace):
        return _PLUGIN._replace(problem=tr("is not installed, so only the project's own hooks run"), is_fixable=True)
    return _PLUGIN._replace(problem=tr("is not installed"), is_fixable=True)


def _check_hook(workspace: Workspace, hook: Hook) -> WiringPart:
    part = WiringPart(hook.event, hook.purpose, is_hook=True, problem=_try_hook(workspace, hook))
    return part._replace(last_fired=last_fired(workspace, hook.event))


def last_fired(workspace: Workspace, name: str) -> datetime | None:
    """Return when a real session last ran this hook of Claude Code's, or any hook of this other agent's."""
    with suppress(OSError):
        return datetime.fromtimestamp((workspace.data / FIRED_FOLDER / name).stat().st_mtime).astimezone()
    return None


def _try_hook(workspace: Workspace, hook: Hook) -> str:
    """Run a hook with a test event, and return what went wrong, or ""."""
    root = str(workspace.root)
    event = {"hook_event_name": hook.event, "session_id": "check", "cwd": root, "tool_name": "Bash"}
    environment = os.environ | {CHECKING: "1", SILENCED: "", "CLAUDE_PROJECT_DIR": root}
    try:
        result = subprocess.run(
            [*wiring.program(), "hook"], input=json.dumps(event).encode(),
            capture_output=True, env=environment, cwd=workspace.data, timeout=hook.seconds + 5,
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        return tr("did not end within {seconds} seconds", seconds=hook.seconds)
    except OSError as error:
        return tr("did not start: {cause}", cause=cause(error))
    said = (result.stderr.decode("utf-8", "replace").strip().splitlines() or [""])[-1]
    if said == "lamina: ok" and not result.returncode:
        return ""
    if said or result.returncode:
        why = shorten(mask(said.removeprefix("lamina: ")), 200).rstrip(".")
        return tr("fails: {why}", why=why or tr("exit code {code}", code=result.returncode))
    return tr("runs, but does not find this project connected")
