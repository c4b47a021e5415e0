"""Keeps the stored index up to date in a process of its own, for which no hook waits."""

import os
from contextlib import suppress

from lamina.core.recall.index import RecallIndex
from lamina.core.workspace.cache_names import RECALL_FAILURE, RECALL_INDEX
from lamina.core.workspace.detached import start_detached


def usable_index(root: str, cache: str) -> RecallIndex | None:
    """Return the stored index, unless a setting has changed since. If it is behind, start making the next.

    Raises ValueError if the last try at that failed.
    """
    index = RecallIndex.at(os.path.join(cache, RECALL_INDEX))
    if index and index.basis.is_current:
        return index
    failure = _last_failure(cache)
    _start_building(root, cache)
    if index and index.basis.is_trusted and not failure:
        return index
    if index:
        index.close()
    if failure:
        raise ValueError(f"the index for recall could not be made ({failure})")
    return None


def refresh_index(root: str, cache: str) -> None:
    """Start making the index again if there is one and it is behind, so that it is ready for the first prompt."""
    if index := RecallIndex.at(os.path.join(cache, RECALL_INDEX)):
        index.close()
        if not index.basis.is_current:
            _start_building(root, cache)


def _last_failure(cache: str) -> str:
    with suppress(OSError), open(os.path.join(cache, RECALL_FAILURE), encoding="utf-8", errors="replace") as file:
        return file.read().strip().rpartition("\n")[2]
    return ""


def _start_building(root: str, cache: str) -> None:
    start_detached("lamina.core.recall.building", root, os.path.join(cache, RECALL_FAILURE))
