"""Finding a connected project the slow way: after it was moved, or from one of its git worktrees."""

import os
from pathlib import Path

from lamina.core.errors import UserError
from lamina.core.flows.connect.state import connected_workspace, connection, put_up_signpost
from lamina.core.workspace.connection import Connection
from lamina.core.workspace.workspace import find_root


def relinked(folder: str) -> Connection | None:
    if not os.path.isdir(folder):
        return None
    try:
        workspace = connected_workspace(Path(folder))
    except UserError:
        return None
    if found := connection(workspace):
        put_up_signpost(workspace, find_root(Path(folder)))
    return found
