"""At the start of a session: the context, and then whatever earlier hooks had no time for."""

import gc
import sys
from contextlib import suppress
from pathlib import Path

from lamina.agent.hooks import event_session_id, event_transcript_path, is_doctor_check
from lamina.agent.hooks.deadline import deadline
from lamina.core.workspace.connection import QUEUE_FOLDER, Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lamina.agent.hooks import Event
    from lamina.core.layers.memory import Memory
    from lamina.core.workspace.workspace import Workspace

_SECONDS = 8
_CATCH_UP_SECONDS = 3
_LOCK_SECONDS = 1


def handle(event: "Event", connection: Connection) -> None:
    """Print the context for a starting session, with the garbage collector off."""
    gc.disable()  # this process only allocates, and is about to end
    try:
        _print_context(event, connection)
    finally:
        gc.enable()


def _print_context(event: "Event", connection: Connection) -> None:
    """Print the session's context for Claude Code, then copy any transcripts that are still queued."""
    from lamina.core.context.for_hook import RecentMemory, briefing, hook_output
    from lamina.core.workspace.workspace import Workspace

    with deadline(_SECONDS):
        workspace = Workspace.at(Path(connection.root))
        _finish_any_interrupted_write(workspace)
        memory = RecentMemory(workspace)
        recap = _recap_of_session(event, memory) if event.get("source") == "compact" else ""
        text = briefing(memory, recap)
    sys.stdout.buffer.write(hook_output(text).encode("utf-8", "replace") + b"\n")
    sys.stdout.buffer.flush()
    if not is_doctor_check() and any((workspace.data / QUEUE_FOLDER).glob("transcripts/*.json")):
        from lamina.core.sessions.queue import archive_queued

        with suppress(TimeoutError), deadline(_CATCH_UP_SECONDS):
            archive_queued(workspace, once=True)


def _finish_any_interrupted_write(workspace: "Workspace") -> None:
    from lamina.core.changes.pending import has_unfinished_write

    if has_unfinished_write(workspace):
        from lamina.core.changes.apply import finish_interrupted_write
        from lamina.core.changes.lock import locked
        from lamina.core.errors import UserError

        with suppress(UserError), locked(workspace, _LOCK_SECONDS):  # a writer that is alive finishes by itself
            finish_interrupted_write(workspace)


def _recap_of_session(event: "Event", memory: "Memory") -> str:
    from lamina.core.drafting.after_compaction import recap

    transcript = event_transcript_path(event)
    return recap(memory, event_session_id(event), Path(transcript) if transcript else None)
