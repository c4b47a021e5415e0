"""Transcripts that a hook has asked to be copied. A request stays until the copy is made."""

from pathlib import Path

from lamina.core.sessions import sources
from lamina.core.sessions.codex_files import rollout_ids
from lamina.core.sessions.copies import write_copy
from lamina.core.sessions.library import Library, Listed
from lamina.core.sessions.model import Summary
from lamina.core.sessions.readers import session_id_of
from lamina.core.workspace.connection import QUEUE_FOLDER
from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace


def archive_queued(workspace: Workspace, *, only: str = "*", once: bool = False) -> None:
    """Copy the transcripts that hooks have queued. With `once`, skip any that such a call failed to finish."""
    for job in sorted((workspace.data / QUEUE_FOLDER / "transcripts").glob(f"{only}.json")):
        request = load_record(job) or {}
        if once and request.get("tried"):
            continue
        if once:
            save_record(job, request | {"tried": True}, durable=False)
        path = Path(request.get("path", ""))
        is_a_subagents = rollout_ids(path) and session_id_of(path) != job.stem
        if path.is_file() and not is_a_subagents and job.stem not in sources.forgotten(workspace):
            modified_ns = path.stat().st_mtime_ns
            listed = Listed(Summary(job.stem), str(path), "", is_copy=False)
            if (session := Library(workspace).session(listed)).blocks:
                write_copy(workspace, session, modified_ns)
        job.unlink(missing_ok=True)
