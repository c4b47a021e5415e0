"""What an interrupted write leaves in the data folder. Every start looks, so this module imports little."""

from pathlib import Path

from lamina.core.workspace.workspace import Workspace


def intent_file(workspace: Workspace) -> Path:
    """Exists from the first step of a write, and names the files that it may leave copies beside."""
    return workspace.data / "intent.json"


def pending_file(workspace: Workspace) -> Path:
    """Exists while the user's files are being replaced, and holds all that is needed to go on or back."""
    return workspace.data / "pending.json"


def news_files(workspace: Workspace) -> list[Path]:
    return sorted((workspace.data / "news").glob("*.json"))


def has_unfinished_write(workspace: Workspace) -> bool:
    return pending_file(workspace).exists() or intent_file(workspace).exists()


def is_pending(workspace: Workspace) -> bool:
    """Whether there is a write to settle, or news of one that the person has not had."""
    return has_unfinished_write(workspace) or bool(news_files(workspace))
