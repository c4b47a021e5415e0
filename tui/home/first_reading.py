"""What the first frame shows: everything, or in a large workspace only the status."""

from functools import partial
from typing import NamedTuple

from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import current_status
from lamina.core.workspace.discovery import discover, discover_status
from lamina.core.workspace.walk import TooManyFiles
from lamina.core.workspace.workspace import Workspace
from lamina.tui.home.content import DocumentPaneContent, Overview, overview, status_content

# Reading more files than this would hold the first frame up noticeably.
QUICK_TO_READ = 400


class Glance(NamedTuple):
    status: DocumentPaneContent | None


def first_reading(workspace: Workspace) -> Overview | Glance:
    try:
        return overview(Memory(workspace, find=partial(discover, at_most=QUICK_TO_READ)), None)
    except TooManyFiles:
        memory = Memory(workspace, find=discover_status)
        return Glance(status_content(memory) if current_status(memory) else None)
