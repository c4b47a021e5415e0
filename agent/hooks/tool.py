"""After a tool call: one observation."""

import os

from lamina.agent.hooks import event_session_id, event_string, is_doctor_check
from lamina.core.sessions.observing import LOG, observe, subject_of
from lamina.core.workspace.connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lamina.agent.hooks import Event


def handle(event: "Event", connection: Connection) -> None:
    """Add a tool call to the observation log."""
    tool, subject = event_string(event, "tool_name"), subject_of(event.get("tool_input"))
    if not connection.observes or not tool or event.get("is_interrupt"):
        return
    if is_doctor_check():
        if os.path.exists(log := os.path.join(connection.data, LOG)):
            open(log, "ab").close()
        return
    tool = "Bash" if tool == "PowerShell" else tool
    subject = subject if tool == "Bash" else subject.removeprefix(connection.root + os.sep)
    observe(connection.data, event_session_id(event), tool, subject, _tool_error(event))


def _tool_error(event: "Event") -> str | None:
    """Return a failed tool call's error text, or None if it worked."""
    if event["hook_event_name"] == "PostToolUseFailure":
        return event_string(event, "error")
    response = event.get("tool_response")
    if isinstance(response, dict) and any(map(response.get, ("is_error", "exit_code", "exitCode"))):
        return event_string(response, "stderr") or event_string(response, "stdout")
    return None
