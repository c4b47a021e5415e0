"""Where the user keeps memory of their own, whatever a project says."""

import json
import os
from pathlib import Path

from lamina.core.limits import CONFIG_BYTES
from lamina.core.workspace.checkout import checkout_top
from lamina.core.workspace.homes import Homes


def carried_places(homes: Homes, root: Path) -> dict[str, Path]:
    """Return the places that a sync may carry, each by a name that is the same on every machine."""
    return {
        "auto-memory": usual_auto_memory(homes, root),
        "instincts": homes.claude / "homunculus" / "instincts",
        "ecc-instincts": ecc_homunculus() / "instincts",
        "lessons.md": homes.global_lessons,
    }


def usual_auto_memory(homes: Homes, root: Path) -> Path:
    """Return the folder of a project's auto memory, by the user's own settings."""
    repository = checkout_top(root) or root  # all its folders share one
    return auto_memory_set_in(homes.claude / "settings.json") or homes.claude_project(repository) / "memory"


def auto_memory_set_in(settings: Path) -> Path | None:
    value = setting_in(settings, "autoMemoryDirectory") or ""
    folder = os.path.expanduser(value) if value.isprintable() else ""
    return Path(folder) if os.path.isabs(folder) else None  # Claude Code takes no other


def ecc_homunculus() -> Path:
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    return Path(os.environ.get("CLV2_HOMUNCULUS_DIR") or Path(data) / "ecc-homunculus")


def setting_in(path: Path, key: str) -> str | None:
    """Return a text value from another program's JSON settings, or None if there is none to be read."""
    try:
        with path.open("rb") as file:
            value = json.loads(file.read(CONFIG_BYTES)).get(key)
    except (OSError, ValueError, AttributeError, RecursionError):
        return None
    return value if isinstance(value, str) else None
