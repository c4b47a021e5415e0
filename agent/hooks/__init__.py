"""One module per Claude Code event, and helpers to read an event. The busy ones import little until there is work."""

import os

from lamina.core.workspace.connection import CHECKING, Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Event = dict[str, Any]


def is_doctor_check() -> bool:
    """True if the doctor is test-running the hook, which must then change nothing."""
    return bool(os.environ.get(CHECKING))


def cache_folder(connection: Connection) -> str:
    """Return the project's folder in the cache, without opening the project."""
    from lamina.core.workspace.homes import Homes

    return os.path.join(Homes.from_environment().cache, os.path.basename(connection.data))


def event_string(event: "Event", key: str) -> str:
    """Return an event's field, or "" if it is not a string."""
    value = event.get(key)
    return value if isinstance(value, str) else ""


def event_session_id(event: "Event") -> str:
    """Return the event's session ID, made safe as a file name."""
    given = event_string(event, "session_id")[:80]
    return "".join(each for each in given if each.isascii() and (each.isalnum() or each in "-_"))


def event_transcript_path(event: "Event") -> str:
    """Return the path of the event's transcript, or "" if there is none, as under `--no-session-persistence`."""
    path = os.path.expanduser(event_string(event, "transcript_path"))
    return path if os.path.isfile(path) else ""
