"""One module per event, and here what all read from it. The busy ones import little until there is work."""

import os

from lamina.core.workspace.connection import CHECKING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Event = dict[str, Any]


def is_a_check() -> bool:
    return bool(os.environ.get(CHECKING))


def text_of(event: "Event", key: str) -> str:
    value = event.get(key)
    return value if isinstance(value, str) else ""


def session_of(event: "Event") -> str:
    """Safe as a file name."""
    return "".join(
        each for each in text_of(event, "session_id")[:80] if each.isascii() and (each.isalnum() or each in "-_")
    )


def transcript_of(event: "Event") -> str:
    """Empty where there is none, as under `--no-session-persistence`."""
    path = os.path.expanduser(text_of(event, "transcript_path"))
    return path if os.path.isfile(path) else ""
