"""Where the user keeps memory of their own."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lamina.core.limits import CONFIG_BYTES
from lamina.core.workspace.checkout import checkout_top
from lamina.core.workspace.homes import Homes, real_path

_PROJECT_SETTINGS = (".claude/settings.local.json", ".claude/settings.json")


class MovedAutoMemory(NamedTuple):
    """Where a project's Claude Code settings put the auto memory. They are untrusted, so the user must allow it."""

    settings: str
    folder: Path

    @property
    def entry(self) -> str:
        """Its line in the list of what the user allowed, which no git-ignored file can have."""
        return f"//auto memory/{self.folder.as_posix()}"


def carried_places(homes: Homes, root: Path, moved: MovedAutoMemory | None) -> dict[str, Path]:
    """Return the places that a sync may carry, each by a name that is the same on every machine.

    `moved` is a folder that the user has allowed. A remote can write in it, so it is carried only if it stands apart.
    """
    apart = moved.folder if moved and _stands_apart(moved.folder, homes, root) else None
    places = {"auto-memory": apart or usual_auto_memory(homes, root)}
    for prefix, homunculus in (("", homes.claude / "homunculus"), ("ecc-", ecc_homunculus())):
        places[f"{prefix}instincts"] = homunculus / "instincts"
        places |= {f"{prefix}project-instincts": each for each in project_instincts(homunculus, root)[:1]}
    return places | {"lessons.md": homes.global_lessons}


def _stands_apart(folder: Path, homes: Homes, root: Path) -> bool:
    """True if a folder is not in the project, and holds neither the project nor a folder of Lamina's or an agent's."""
    return not folder.is_relative_to(root) and not any(each.is_relative_to(folder) for each in (root, *homes))


def project_instincts(homunculus: Path, root: Path) -> list[Path]:
    """Return the folders in which Homunculus keeps the instincts of this project alone."""
    cards = sorted(homunculus.glob("projects/*/project.json"))
    return [card.parent / "instincts" for card in cards if setting_in(card, "root") == str(root)]


def moved_auto_memory(homes: Homes, root: Path, may_read: Callable[[Path], bool]) -> MovedAutoMemory | None:
    """Return where the project's settings move the auto memory, if that is not where the user has it anyway."""
    for name in _PROJECT_SETTINGS:
        path = root / name
        if os.path.isfile(path) and may_read(path) and (named := auto_memory_set_in(path)):
            folder, usual = real_path(str(named)), real_path(str(usual_auto_memory(homes, root)))
            return None if folder == usual else MovedAutoMemory(name, folder)
    return None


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
