"""The other projects on this machine that are connected to an agent."""

import os

from lamina.core.workspace.connection import CLAUDE_CODE, connection_of
from lamina.core.workspace.identity import cards
from lamina.core.workspace.workspace import Workspace


def is_another_connected(workspace: Workspace, agent: str = CLAUDE_CODE) -> bool:
    """True if another project on this machine is connected, and is still there."""
    return any(map(os.path.isdir, other_connected_roots(workspace, agent)))


def other_connected_roots(workspace: Workspace, agent: str) -> list[str]:
    registry = workspace.data.parent
    others = {name: card["path"] for name, card in cards(registry).items() if name != workspace.id}
    return [root for name, root in others.items() if connection_of(root, str(registry / name), agent)]
