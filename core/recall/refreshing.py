"""Gets a hook the newest index that can be had without holding up the session."""

import sys
from contextlib import suppress

from lamina.core.recall.index import RecallIndex

WAIT_SECONDS = 3.0
QUICK_SECONDS = 1.5


def newest_index(root: str, path: str) -> RecallIndex | None:
    """Return the index at this path, made again first if the memory has changed.

    One that is slow to make is not waited for: the old one serves meanwhile, unless a setting has changed.
    """
    if index := RecallIndex.at(path):
        if index.basis.is_current:
            return index
        index.close()  # Windows replaces no file that is open
    _rebuild(root, WAIT_SECONDS if index is None or index.basis.seconds < QUICK_SECONDS else 0)
    if (index := RecallIndex.at(path)) and not index.basis.is_trusted:
        index.close()
        return None
    return index


def _rebuild(root: str, seconds: float) -> None:
    """Start the process that makes the index, and wait so long for it. If it fails in that time, raise its error."""
    import subprocess

    # Without -P, a module in the project's folder could be run in place of one of Python's.
    command = [sys.executable, "-P", "-m", "lamina.core.recall.building", root]
    nowhere = subprocess.DEVNULL
    process = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=subprocess.PIPE, start_new_session=True)
    with suppress(subprocess.TimeoutExpired):
        complaint = process.communicate(timeout=seconds)[1].decode("utf-8", "replace").strip()
        if process.returncode:
            raise ValueError(f"the index for recall could not be made ({complaint.rpartition(chr(10))[2]})")
