"""Before a compaction and at the end: the transcript is queued first, then copied if there is time."""

import os
from contextlib import suppress

from lamina.agent.hooks import event_session_id, event_transcript_path, is_doctor_check
from lamina.agent.hooks.deadline import deadline
from lamina.core.workspace.connection import QUEUE_FOLDER, Connection, write_small

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lamina.agent.hooks import Event

# All of a session's end hooks share 1.5 s.
_SECONDS = {"SessionEnd": 0.6, "PreCompact": 10}


def handle(event: "Event", connection: Connection) -> None:
    """Queue the session's transcript, and copy it now if there is time."""
    transcript, session = event_transcript_path(event), event_session_id(event)
    if transcript and session and not is_doctor_check():
        job = os.path.join(connection.data, QUEUE_FOLDER, "transcripts", f"{session}.json")
        write_small(job, {"path": os.path.abspath(transcript)})
    with suppress(TimeoutError), deadline(_SECONDS[event["hook_event_name"]]):
        from pathlib import Path

        from lamina.core.sessions.queue import archive_queued
        from lamina.core.workspace.workspace import Workspace

        if transcript and session and not is_doctor_check():
            archive_queued(Workspace.at(Path(connection.root)), only=session)
