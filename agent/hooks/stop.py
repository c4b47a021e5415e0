"""At the end of an exchange: new `[LEARN]` lines. Nearly always there are none, and finding that out must be quick."""

import json
import os

from lamina.agent.hooks import event_session_id, event_string, event_transcript_path, is_doctor_check
from lamina.core import limits
from lamina.core.workspace.connection import QUEUE_FOLDER, Connection, read_small, write_small

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lamina.agent.hooks import Event

_CLUE = b"[learn"
_CHUNK = 1 << 18
_LOOK_BACK = 1_000_000
_LONGEST_EXCHANGE = 32_000_000
_SECONDS = 7
_KEPT_PRIVATE = (
    "This session read a personal or restricted file, so Lamina keeps what it learned as a private note, "
    "not in the team's learnings. `lamina ls --layer notes` lists it."
)


def handle(event: "Event", connection: Connection) -> None:
    """Store any new `[LEARN]` lines, from both the transcript (which can lag) and the event's last message."""
    transcript, said = event_transcript_path(event), event_string(event, "last_assistant_message")
    bookmark = os.path.join(connection.data, "bookmarks", f"{event_session_id(event) or 'unnamed'}.json")
    start = end = 0
    found = _CLUE.decode() in said.lower()
    if transcript:
        size, known = os.path.getsize(transcript), read_small(bookmark)
        is_known = known.get("path") == transcript and known["offset"] <= size
        start = known["offset"] if is_known else min(exchange_start(transcript, size), max(0, size - _LOOK_BACK))
        has_clue, end = _scan_for_lessons(transcript, start)
        found |= has_clue
    if found or is_doctor_check():
        private = _queue_lessons(connection, event_session_id(event), transcript, start, said)
        if private and not is_doctor_check():
            print(json.dumps({"systemMessage": _KEPT_PRIVATE}), flush=True)
    if end != start and not is_doctor_check():
        write_small(bookmark, {"path": transcript, "offset": end})
    if os.path.exists(os.path.join(connection.data, QUEUE_FOLDER, "lessons")) and not is_doctor_check():
        _store_queued_lessons(connection)


def exchange_start(transcript: str, before: int) -> int:
    """Return an offset in the transcript at or before the last prompt that precedes `before`."""
    with open(transcript, "rb") as stream:
        at, step = before, _CHUNK
        while at > 0 and before - at < _LONGEST_EXCHANGE:
            at, step = max(0, before - step), step * 4
            stream.seek(at)
            whole_lines = stream.read(before - at).split(b"\n")[1:]
            if any(_is_a_prompt(line) for line in reversed(whole_lines)):
                break
    return at


def _is_a_prompt(line: bytes) -> bool:
    is_the_users = b'"type":"user"' in line or b'"type": "user"' in line
    not_typed = (b'"tool_result"', b'"isMeta":true', b'"isSidechain":true')
    return (is_the_users and not any(mark in line for mark in not_typed)) or b'"type":"task_started"' in line


def _scan_for_lessons(transcript: str, start: int) -> tuple[bool, int]:
    """Return whether Claude may have written a lesson after this offset, and where the last whole line ends."""
    found, end = False, start
    with open(transcript, "rb", buffering=_CHUNK) as stream:
        stream.seek(start)
        while line := stream.readline(limits.RECORD_BYTES):
            found = found or (b'"assistant"' in line and _CLUE in line.lower())
            end = stream.tell() if line.endswith(b"\n") else end
    return found, end


def _queue_lessons(connection: Connection, session: str, transcript: str, start: int, said: str) -> int:
    """Queue the exchange's `[LEARN]` lines for storing, and return how many were kept private."""
    from pathlib import Path

    from lamina.agent.hooks.deadline import deadline
    from lamina.core.connect.capture_lessons import queue_lessons, worclaude_captures
    from lamina.core.recall.ledger import note_said
    from lamina.core.workspace.workspace import Workspace

    with deadline(_SECONDS):
        workspace = Workspace.at(Path(connection.root))
        note_said(str(workspace.cache), session, said)
        if worclaude_captures(workspace):
            return 0
        # From the start of the exchange, since what Claude read in it decides whether it may be quoted.
        return queue_lessons(
            workspace, (Path(transcript), exchange_start(transcript, start)) if transcript else None, said
        )


def _store_queued_lessons(connection: Connection) -> None:
    from pathlib import Path

    from lamina.agent.hooks.deadline import deadline
    from lamina.core.connect.capture_lessons import store_queued
    from lamina.core.workspace.workspace import Workspace

    with deadline(_SECONDS):
        store_queued(Workspace.at(Path(connection.root)))
