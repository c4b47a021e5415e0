"""Finding a connected project the slow way: after it was moved, or from one of its git worktrees."""

import os
from pathlib import Path

from lamina.core.connect.state import connection, put_up_signpost
from lamina.core.errors import UserError
from lamina.core.projects.open import open_project
from lamina.core.workspace.connection import Connection


def relink_project(folder: str, agent: str) -> Connection | None:
    """Return the connection of the project at this folder, if any, and leave a pointer for the next hook."""
    if not os.path.isdir(folder):
        return None
    try:
        workspace = open_project(Path(folder))
    except UserError:
        return None
    if found := connection(workspace, agent):
        put_up_signpost(workspace)
    return found
