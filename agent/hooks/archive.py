"""Before a compaction and at the end: the transcript is queued, then copied and read for the next start."""

import os
import time
from contextlib import suppress

from lamina.agent.hooks import event_session_id, event_transcript_path, is_doctor_check
from lamina.agent.hooks.deadline import deadline
from lamina.core.work.closed import note_closed
from lamina.core.workspace.connection import QUEUE_FOLDER, Connection, write_small

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lamina.agent.hooks import Event
    from lamina.core.workspace.workspace import Workspace

# All of a session's end hooks share 1.5 s.
_SECONDS = {"SessionEnd": 1.0, "PreCompact": 10}


def handle(event: "Event", connection: Connection) -> None:
    """Queue the session's transcript. If there is time, copy it and read what the next start needs."""
    transcript, session, name = event_transcript_path(event), event_session_id(event), event["hook_event_name"]
    if has_work := bool(transcript and session and not is_doctor_check()):
        job = os.path.join(connection.data, QUEUE_FOLDER, "transcripts", f"{session}.json")
        write_small(job, {"path": os.path.abspath(transcript)})
        if name == "SessionEnd":
            note_closed(connection.data, session, time.time())
    with suppress(TimeoutError), deadline(_SECONDS[name]):
        from pathlib import Path

        from lamina.core.sessions.queue import archive_queued
        from lamina.core.workspace.workspace import Workspace

        if has_work:
            archive_queued(workspace := Workspace.at(Path(connection.root)), only=session)
            _prepare_the_next_start(
                workspace, session, transcript, connection.agent, is_compacting=name == "PreCompact"
            )


def _prepare_the_next_start(
    workspace: "Workspace", session: str, transcript: str, agent: str, *, is_compacting: bool
) -> None:
    """Build the text that the next start will send, which leaves its parts in the cache."""
    from lamina.core.context.for_hook import RecentMemory, briefing, prepare_next_start
    from lamina.core.work.known_endings import KnownEndings

    if not is_compacting:
        prepare_next_start(workspace, agent)
        return
    with KnownEndings((memory := RecentMemory(workspace)).whole) as known:
        briefing(memory, "", known.recap(session, transcript), agent)
