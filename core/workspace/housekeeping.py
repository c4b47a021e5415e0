"""Clearing out files in the data and cache folders that have no more use. None holds the only copy of anything."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lamina.core import clock
from lamina.core.workspace.workspace import Workspace

_DAY = 86_400
_TEMPORARY_DAYS, _BOOKMARK_DAYS, _CACHE_DAYS = 1, 90, 180
_A_WORKSPACE_ID = "[0-9a-f]" * 16 + "*"


def tidy(workspace: Workspace) -> None:
    homes, data = workspace.homes, workspace.data
    own = [each for each in data.iterdir() if each != workspace.private_notes]
    folders = [data, *own, *data.glob("queue/*"), homes.data, homes.data / "opened", homes.data / "connected"]
    folders += [workspace.cache, *workspace.cache.glob("sessions-*"), workspace.cache / "converted"]
    _remove((path for folder in folders for path in folder.glob("*.tmp")), _TEMPORARY_DAYS)  # left by a kill
    _remove(data.glob("bookmarks/*.json"), _BOOKMARK_DAYS)
    _remove((cache for cache in homes.cache.glob(_A_WORKSPACE_ID) if cache != workspace.cache), _CACHE_DAYS)


def _remove(paths: Iterable[Path], days: int) -> None:
    oldest = clock.now().timestamp() - days * _DAY
    for path in paths:
        with suppress(OSError):
            if not path.is_symlink() and _last_change(path) < oldest:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _last_change(path: Path) -> float:
    return max(os.lstat(each).st_mtime for each in (path, *path.glob("*")))
