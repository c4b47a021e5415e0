"""Logs one tool call. This runs after every call, so it imports next to nothing."""

import json
import os
import time

from lamina.core.privacy.credentials import mask
from lamina.core.workspace.replacing import replace_file

LOG, OLDER_LOG = "observations.jsonl", "observations.1.jsonl"
LOG_BYTES = 2_500_000
"""At this size the log takes the place of the older one."""
_LONGEST_SUBJECT = 300
_LONGEST_ERROR = 320
_MASKED = 8_000
_SUBJECT_KEYS = ("command", "file_path", "notebook_path", "skill", "subagent_type", "path")


def subject_of(given: object) -> str:
    """Return the command, file or name that a tool call is about, and never the content that it writes."""
    values = (given.get(key) for key in _SUBJECT_KEYS) if isinstance(given, dict) else ()
    return next((value for value in values if isinstance(value, str) and value), "")


def brief_error(output: str) -> str:
    """Mask an error's output and cut it to its start and its end, where programs say what went wrong."""
    text = mask(output if len(output) <= 2 * _MASKED else f"{output[:_MASKED]}\n{output[-_MASKED:]}").strip()
    half = _LONGEST_ERROR // 2
    return text if len(text) <= _LONGEST_ERROR else f"{text[:half]}\n{text[-half:]}"


def observe(folder: str, session: str, tool: str, subject: str, error: str | None) -> None:
    """Append a tool call to the log of observations, and rotate the log when it is full."""
    # Masked before it is cut, or half a key would be left.
    record = {
        "version": 1,
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "session": session,
        "tool": tool[:100],
        "subject": mask(subject[:_MASKED])[:_LONGEST_SUBJECT],
    }
    if error is not None:
        record["error"] = brief_error(error)
    line = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n").encode("utf-8", "replace")
    path = os.path.join(folder, LOG)
    # One appending write, so that hooks running at once do not split each other's lines.
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
        log.write(line)
        end = log.tell()
    # Of several writers, only the one that crosses the mark turns the log over; a later one, if that one died.
    if end - len(line) < LOG_BYTES <= end or end > LOG_BYTES * 1.1:
        replace_file(path, os.path.join(folder, OLDER_LOG))
