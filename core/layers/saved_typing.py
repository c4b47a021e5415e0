"""Typing that has not been applied yet, kept in the user's data folder so that it survives a crash."""

from lamina.core.layers.memory import Memory
from lamina.core.workspace.storage import Record, discard_record, load_record, save_record
from lamina.core.workspace.workspace import Workspace


def keep_unsent(memory: Memory, name: str, content: Record) -> None:
    """Save typing that has not been applied yet, under this name."""
    workspace = memory.workspace
    if not (path := workspace.data / "drafts" / f"{name}.json").exists():
        workspace.register(looking=True)
    save_record(path, content)


def unsent(workspace: Workspace, name: str) -> Record | None:
    """Return the typing that was saved under this name, or None."""
    return load_record(workspace.data / "drafts" / f"{name}.json")


def discard_unsent(workspace: Workspace, name: str) -> None:
    """Delete the typing that was saved under this name."""
    discard_record(workspace.data / "drafts" / f"{name}.json")
