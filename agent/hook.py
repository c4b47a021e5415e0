"""`lamina hook`. Whatever goes wrong, the session goes on: the error is kept for the doctor."""

import os
import sys
import time

from lamina.agent.hooks import event_string, is_doctor_check
from lamina.core import limits
from lamina.core.workspace.connection import (
    CLAUDE_CODE,
    CODEX,
    FAULTS_FOLDER,
    SILENCED,
    Connection,
    connection_at,
    write_small,
)
from lamina.core.workspace.quick_json import parse_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lamina.agent.hooks import Event

_MODULES = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "PostToolUse": "tool",
    "PostToolUseFailure": "tool",
    "PreCompact": "archive",
    "SessionEnd": "archive",
}
_FROM_THE_PLUGIN, _FROM_CODEX = "--plugin", "--codex"
_HARMLESS_FLAGS = ("-C", "--yes", "-y", "--json", _FROM_THE_PLUGIN, _FROM_CODEX)


def run(arguments: list[str]) -> None:
    """Read the event on stdin and call its handler. It never raises: an error is recorded for the doctor."""
    if os.environ.get(SILENCED):
        return
    name, connection = "input", None
    try:
        content = _read_input()
        event, problem = _parse_event(content)
        name = event_string(event, "hook_event_name") or name
        if (connection := _find_connection(event, arguments)) is None:
            return
        if problem:
            raise ValueError(problem)
        if name in _MODULES and _is_ours_to_handle(connection, name, content, arguments):
            __import__(f"lamina.agent.hooks.{_MODULES[name]}", fromlist=["handle"]).handle(event, connection)
        if wrong := [word for word in arguments if word.startswith("-") and word not in _HARMLESS_FLAGS]:
            raise ValueError(f"`lamina hook` has no option {wrong[0]}")
        if is_doctor_check():
            sys.stderr.write("lamina: ok\n")
    except BaseException as error:
        _record_error_for_doctor(connection, name if name in _MODULES else "input", error)


def _read_input() -> bytes:
    """Read stdin to its end, and keep no more than shows that it is too long."""
    content = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read(limits.RECORD_BYTES + 1)
    while len(content) > limits.RECORD_BYTES and sys.stdin.buffer.read(limits.MB):
        pass  # the writer must not meet a closed pipe
    return content


def _parse_event(content: bytes) -> "tuple[Event, str]":
    """Parse an event in UTF-8 JSON. Returns it, and what was wrong with the input, if anything."""
    if len(content) > limits.RECORD_BYTES:
        return {}, f"its input was over {limits.in_megabytes(limits.RECORD_BYTES)}"
    if not content.strip():
        return {}, "its input was empty"
    try:
        event = parse_json(content.decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        return {}, f"its input was not valid JSON ({error})"
    if not isinstance(event, dict):
        return {}, "its input was not a JSON object"
    return event, "" if event_string(event, "hook_event_name") else "its input had no hook_event_name"


def _find_connection(event: "Event", arguments: list[str]) -> Connection | None:
    """Return the connected project that an event belongs to, even if Claude has left its folder, or None."""
    given = arguments[arguments.index("-C") + 1 :][:1] if "-C" in arguments else []
    # Codex can import Claude Code's hooks, which lack the flag.
    is_a_rollout = os.path.basename(event_string(event, "transcript_path")).startswith("rollout-")
    agent = CODEX if _FROM_CODEX in arguments or is_a_rollout else CLAUDE_CODE
    named = given or [event_string(event, "cwd"), os.environ.get("CLAUDE_PROJECT_DIR", "") * (agent == CLAUDE_CODE)]
    folders = [folder for folder in named if folder and "\0" not in folder] or ["."]
    for folder in folders:
        if connection := connection_at(folder, agent):
            return connection
    has_a_lesson = "[learn" in event_string(event, "last_assistant_message").lower()
    if event.get("hook_event_name") != "SessionStart" and not has_a_lesson:
        return None
    from lamina.core.workspace.connection_traces import may_be_connected

    if not (folders := [each for each in dict.fromkeys(folders) if may_be_connected(each, agent)]):
        return None
    from lamina.agent.hooks.relink import relink_project

    return next(filter(None, (relink_project(folder, agent) for folder in folders)), None)


def _is_ours_to_handle(connection: Connection, name: str, content: bytes, arguments: list[str]) -> bool:
    """Note that the hook fired. True unless another of Lamina's hooks has the same event."""
    if is_doctor_check():
        return True
    from lamina.agent.hooks.firing import claim, note_fired

    is_first = claim(connection, content, "user" if {_FROM_THE_PLUGIN, _FROM_CODEX} & {*arguments} else "settings")
    note_fired(connection, name if connection.agent == CLAUDE_CODE else connection.agent)
    return is_first


def _record_error_for_doctor(connection: Connection | None, name: str, error: BaseException) -> None:
    try:
        from lamina.core.errors import UserError, explain
        from lamina.core.privacy.credentials import mask

        has_a_message = type(error) is ValueError or isinstance(error, UserError | TimeoutError)
        message = explain(error) if isinstance(error, OSError) and not has_a_message else str(error)
        message = mask(message if has_a_message or isinstance(error, OSError) else f"{type(error).__name__}: {error}")[
            :500
        ]
        if is_doctor_check():
            sys.stderr.write(f"lamina: {message}\n")
        elif connection:
            path = os.path.join(connection.data, FAULTS_FOLDER, f"{name}.json")
            write_small(path, {"time": time.time(), "message": message})
    except Exception:
        return  # there is nowhere left to say it
