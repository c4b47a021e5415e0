"""Counts a project's unwrapped work and waiting reviews for the status line, in a process of its own."""

import sys
from pathlib import Path

from lamina.core.layers.memory import Memory
from lamina.core.privacy.policy import Exit
from lamina.core.review.find import INSTINCTS_SECONDS, find_candidates
from lamina.core.sessions.library import Library
from lamina.core.statusline.line import counts_file, last_change
from lamina.core.work.waiting import waiting_sessions
from lamina.core.workspace.connection import read_small, write_small
from lamina.core.workspace.workspace import Workspace


def count_what_waits(workspace: Workspace) -> None:
    """Store each waiting branch's sessions, and the number of candidates for review."""
    data = str(workspace.data)
    change, memory = last_change(data), Memory(workspace)
    waiting = waiting_sessions(memory, Library(workspace), Exit.SCREEN)
    counts = {
        "counted_after": change,
        "unwrapped": [[] if each.has_a_draft else each.sessions for each in waiting.values()],
        "reviews": len(find_candidates(memory, max_age=INSTINCTS_SECONDS)),
    }
    write_small(counts_file(data), read_small(counts_file(data)) | counts)


if __name__ == "__main__":
    count_what_waits(Workspace.at(Path(sys.argv[1])))
