"""Checks whether the wiring works. Each hook is run for real, but only by a command known to be Lamina's own."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from typing import NamedTuple

from lamina.core import clock
from lamina.core.connect import settings, wiring
from lamina.core.connect.git_exclude import is_shared
from lamina.core.connect.state import connection, current_choices, put_up_signpost
from lamina.core.connect.wiring import MCP_FILE, SKILL_FILE, Choices, Hook
from lamina.core.errors import UserError, cause
from lamina.core.privacy.credentials import mask
from lamina.core.text.words import shorten
from lamina.core.workspace.connection import CHECKING, FAULTS_FOLDER, SILENCED, connection_at, data_home, read_small
from lamina.core.workspace.programs import full_path, installed
from lamina.core.workspace.workspace import Workspace

_REMEMBERED = timedelta(days=7)


class WiringPart(NamedTuple):
    """A part of the wiring. It works if it has no `problem`."""

    name: str
    path: str
    purpose: str
    problem: str = ""


class HookFault(NamedTuple):
    """A hook's last error in a real session."""

    event: str
    time: datetime
    message: str

    @property
    def told(self) -> str:
        """The fault as a sentence for the user."""
        hook = "a hook" if self.event == "input" else f"the {self.event} hook"
        return f"{hook} last failed on {self.time:%Y-%m-%d at %H:%M}: {self.message.rstrip('.')}"


def wiring_to_write(choices: Choices) -> list[WiringPart]:
    """Return the parts of the wiring that connecting with these choices writes."""
    return [
        *(WiringPart(f"{hook.event} hook", choices.settings, hook.purpose) for hook in wiring.hooks_for(choices)),
        WiringPart("MCP server", MCP_FILE, "lets Claude search and propose"),
        WiringPart("Wrap-up skill", SKILL_FILE, "has Claude draft the wrap-up"),
    ]


def check_wiring(workspace: Workspace) -> list[WiringPart]:
    """Test each part of a connected project's wiring, and return them with their problems."""
    if connection_at(str(workspace.root)) is None:  # it was moved, and no session has started since
        put_up_signpost(workspace)
    choices = current_choices(workspace)
    with ThreadPoolExecutor(3) as pool:
        problems = list(pool.map(lambda hook: _hook_problem(workspace, hook), wiring.hooks_for(choices)))
    problems += [_server_problem(workspace), "" if (workspace.root / SKILL_FILE).is_file() else "is missing"]
    return [piece._replace(problem=each) for piece, each in zip(wiring_to_write(choices), problems, strict=True)]


def recent_hook_faults(workspace: Workspace) -> list[HookFault]:
    """Return each hook's last error in a session, if it is recent."""
    records = ((path.stem, read_small(str(path))) for path in sorted((workspace.data / FAULTS_FOLDER).glob("*.json")))
    found = (
        HookFault(event, datetime.fromtimestamp(r["time"]).astimezone(), r["message"]) for event, r in records if r
    )
    return [fault for fault in found if clock.now() - fault.time < _REMEMBERED]


def switched_off_in(workspace: Workspace) -> str:
    """Return the settings file that disables every hook, or ""."""
    for name, values in settings.settings_in_force(workspace):
        if "disableAllHooks" in values:
            return name if values["disableAllHooks"] else ""
    return ""


def _hook_problem(workspace: Workspace, hook: Hook) -> str:
    """Return what is wrong with this hook, or "" if it is installed and runs."""
    choices, known = current_choices(workspace), connection(workspace)
    try:
        found = settings.handlers(settings.read(workspace, choices.settings))
    except UserError as error:
        return f"cannot be read: {error.message.rstrip('.')}"
    commands = (each.get("command") for event, *_, each in found if event == hook.event)
    if (command := next(filter(wiring.is_our_command, commands), None)) is None:
        return "is missing"
    # The settings are the workspace's, and may have come with a pull.
    if command not in (known and known.command, wiring.hook_command(choices)):
        return f"has a command that Lamina did not write, so it was not run: {shorten(mask(command), 120)}"
    return _try_hook(workspace, hook, command)


def _try_hook(workspace: Workspace, hook: Hook, command: str) -> str:
    """Run a hook's command with a test event, and return what went wrong, or ""."""
    root = str(workspace.root)
    event = {"hook_event_name": hook.event, "session_id": "check", "cwd": root, "tool_name": "Bash"}
    environment = os.environ | {CHECKING: "1", SILENCED: "", "CLAUDE_PROJECT_DIR": root}
    if data_home() != str(workspace.homes.data):  # the demo has a home of its own
        environment["LAMINA_HOME"] = str(workspace.homes.data.parent)
    try:
        # Not in the project, where a relative PATH would find the workspace's own programs.
        result = subprocess.run(
            [installed("sh") or full_path("bash"), "-c", command], input=json.dumps(event).encode(),
            capture_output=True, env=environment, cwd=workspace.data, timeout=hook.seconds + 5,
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        return f"did not end within {hook.seconds} seconds"
    except OSError as error:
        return f"did not start: {cause(error)}"
    said = (result.stderr.decode("utf-8", "replace").strip().splitlines() or [""])[-1]
    if said == "lamina: ok" and not result.returncode:
        return ""
    if said or result.returncode:
        why = shorten(mask(said.removeprefix("lamina: ")), 200).rstrip(".")
        return f"fails: {why or f'exit code {result.returncode}'}"
    return "runs, but does not find this project connected"


def _server_problem(workspace: Workspace) -> str:
    """Return what is wrong with the MCP server's entry, or ""."""
    try:
        entry = settings.server_entry(workspace)
    except UserError as error:
        return f"cannot be read: {error.message.rstrip('.')}"
    if entry is None:
        is_the_teams = is_shared(workspace, MCP_FILE) and not current_choices(workspace).shared
        return f"is not set up. {wiring.how_to_add_the_server()}" if is_the_teams else "is missing"
    program = str(entry["command"])
    return "" if installed(program) else f"names {shorten(program, 120)}, which is not installed"
