"""Finds the git checkout that holds a folder, without running git."""

import os
from pathlib import Path


def checkout_top(folder: Path) -> Path | None:
    """Return the nearest folder, this one or above, that has a `.git`."""
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)
