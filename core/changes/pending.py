"""What an interrupted write leaves in the data folder. Every start looks, so this module imports little."""

from pathlib import Path

from lamina.core.workspace.workspace import Workspace


def intent_file(workspace: Workspace) -> Path:
    """Return the path of `intent.json`, which names a write's files from its first step on."""
    return workspace.data / "intent.json"


def pending_file(workspace: Workspace) -> Path:
    """Return the path of `pending.json`, which holds all that is needed to finish or roll back a write."""
    return workspace.data / "pending.json"


def news_files(workspace: Workspace) -> list[Path]:
    return sorted((workspace.data / "news").glob("*.json"))


def has_unfinished_write(workspace: Workspace) -> bool:
    return pending_file(workspace).exists() or intent_file(workspace).exists()


def is_pending(workspace: Workspace) -> bool:
    """True if there is an interrupted write to recover, or unread news of one."""
    return has_unfinished_write(workspace) or bool(news_files(workspace))
