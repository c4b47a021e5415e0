"""The write-ahead record. It exists only while a change set is being applied, or after its writer was killed."""

from pathlib import Path

from lamina.core.workspace.workspace import Workspace


def pending_file(workspace: Workspace) -> Path:
    return workspace.data / "pending.json"


def is_pending(workspace: Workspace) -> bool:
    return pending_file(workspace).exists()
