"""At the start of a session: the context, and then whatever earlier hooks had no time for."""

import gc
import sys
from contextlib import suppress
from pathlib import Path

from lamina.agent.hooks import cache_folder, event_session_id, event_transcript_path, is_doctor_check
from lamina.agent.hooks.deadline import deadline
from lamina.core.recall.ledger import note_fork, note_start
from lamina.core.workspace.connection import CODEX, QUEUE_FOLDER, Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lamina.agent.hooks import Event
    from lamina.core.context.for_hook import RecentMemory
    from lamina.core.workspace.workspace import Workspace

# With the catching up, all these steps must end within the 15 seconds that the hook is given.
_SECONDS = 4
_READING_SECONDS = _CATCH_UP_SECONDS = 3
_LOCK_SECONDS = 1


def handle(event: "Event", connection: Connection) -> None:
    """Print the context for a starting session, with the garbage collector off."""
    gc.disable()  # this process only allocates, and is about to end
    try:
        _print_context(event, connection)
    finally:
        gc.freeze()  # or the collector would first go through all that it has missed
        gc.enable()


def _print_context(event: "Event", connection: Connection) -> None:
    """Print the session's context for its agent, then copy any transcripts that are still queued."""
    if event.get("source") == "fork" and (session := event_session_id(event)):
        note_fork(cache_folder(connection), session)
    if event.get("source") in ("resume", "fork"):
        return  # its transcript has the context already
    from lamina.core.context.for_hook import RecentMemory, briefing, hook_output
    from lamina.core.workspace.workspace import Workspace

    with deadline(_SECONDS):
        workspace = Workspace.at(Path(connection.root))
        _finish_any_interrupted_write(workspace)
        memory = RecentMemory(workspace)
    stopped, recap = _from_the_transcripts(event, memory)
    with deadline(_SECONDS):
        text = briefing(memory, stopped, recap, connection.agent)
    sys.stdout.buffer.write(hook_output(text).encode("utf-8", "replace") + b"\n")
    sys.stdout.buffer.flush()
    if (session := event_session_id(event)) and not is_doctor_check():
        note_start(
            str(workspace.cache), session, text + _loaded_by_codex(memory) if connection.agent == CODEX else text
        )
        from lamina.core.recall.refreshing import refresh_index

        refresh_index(connection.root, str(workspace.cache))
    if not is_doctor_check() and any((workspace.data / QUEUE_FOLDER).glob("transcripts/*.json")):
        from lamina.core.sessions.queue import archive_queued

        with suppress(TimeoutError), deadline(_CATCH_UP_SECONDS):
            archive_queued(workspace, once=True)


def _loaded_by_codex(memory: "RecentMemory") -> str:
    """Return the text that Codex has by itself, and that a prompt need not recall."""
    from lamina.core.context.loaded import loaded_by_codex

    return "".join(f"\n\n{each.page.text}" for each in loaded_by_codex(memory))


def _finish_any_interrupted_write(workspace: "Workspace") -> None:
    from lamina.core.changes.pending import has_unfinished_write

    if has_unfinished_write(workspace):
        from lamina.core.changes.apply import finish_interrupted_write
        from lamina.core.changes.lock import locked
        from lamina.core.errors import UserError

        with suppress(UserError), locked(workspace, _LOCK_SECONDS):  # a writer that is alive finishes by itself
            finish_interrupted_write(workspace)


def _from_the_transcripts(event: "Event", memory: "RecentMemory") -> tuple[str, str]:
    """Return the stopping point for a new session, and the recap for one that was compacted."""
    from lamina.core.context.for_hook import stopping_point_for_hook
    from lamina.core.work.known_endings import KnownEndings
    from lamina.core.work.stopping_point import NOT_READ

    session, is_compacted = event_session_id(event), event.get("source") == "compact"
    with suppress(TimeoutError), deadline(_READING_SECONDS):
        if not is_compacted:
            return stopping_point_for_hook(memory, session), ""
        with KnownEndings(memory.whole) as known:
            return "", known.recap(session, event_transcript_path(event))
    return "" if is_compacted else NOT_READ, ""
