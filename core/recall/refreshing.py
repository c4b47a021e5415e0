"""Gets a hook the newest index that can be had without holding up the session."""

import os
import sys
from contextlib import suppress

from lamina.core.recall.index import RecallIndex
from lamina.core.workspace.cache_names import RECALL_INDEX
from lamina.core.workspace.connection import Connection
from lamina.core.workspace.homes import Homes

WAIT_SECONDS = 3.0
QUICK_SECONDS = 1.5


def newest_index(connection: Connection) -> RecallIndex | None:
    """Return the index, made again first if the memory has changed.

    One that is slow to make is not waited for: the old one serves meanwhile, unless a setting has changed.
    """
    path = index_path(connection)
    if index := RecallIndex.at(path):
        if index.basis.is_current:
            return index
        index.close()  # Windows replaces no file that is open
    _rebuild(connection, WAIT_SECONDS if index is None or index.basis.seconds < QUICK_SECONDS else 0)
    if (index := RecallIndex.at(path)) and not index.basis.is_trusted:
        index.close()
        return None
    return index


def index_path(connection: Connection) -> str:
    return os.path.join(Homes.from_environment().cache, os.path.basename(connection.data), RECALL_INDEX)


def _rebuild(connection: Connection, seconds: float) -> None:
    """Start the process that makes the index, and wait so long for it. If it fails in that time, raise its error."""
    import subprocess

    # Without -P, a module in the project's folder could be run in place of one of Python's.
    command = [sys.executable, "-P", "-m", "lamina.core.recall.building", connection.root]
    nowhere = subprocess.DEVNULL
    process = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=subprocess.PIPE, start_new_session=True)
    with suppress(subprocess.TimeoutExpired):
        complaint = process.communicate(timeout=seconds)[1].decode("utf-8", "replace").strip()
        if process.returncode:
            raise ValueError(f"the index for recall could not be made ({complaint.rpartition(chr(10))[2]})")
