"""Doing what the hooks have queued. The app and the MCP server do so when they start, since they have the time."""

from contextlib import suppress

from lamina.core.errors import UserError
from lamina.core.workspace.connection import QUEUE_FOLDER
from lamina.core.workspace.workspace import Workspace


def catch_up(workspace: Workspace) -> None:
    """Save the lessons and copy the transcripts that the hooks have queued."""
    if not any((workspace.data / QUEUE_FOLDER).glob("*/*.json")):
        return
    from lamina.core.connect.capture_lessons import store_queued
    from lamina.core.sessions.queue import archive_queued

    for work in (store_queued, archive_queued):
        with suppress(OSError, UserError):  # it stays queued, and the hook that meets it next tells the doctor
            work(workspace)
