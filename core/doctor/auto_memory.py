"""Reports an auto memory that the project's settings move, and offers to follow it."""

import shlex
from collections.abc import Iterator
from functools import partial

from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.projects.allow_ignored import stage_auto_memory


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding if `autoMemoryDirectory` names a folder that the user has not allowed."""
    if (moved := memory.workspace.moved_auto_memory()) and not memory.workspace.follows(moved):
        folder = str(moved.folder)
        message = tr(
            "moves Claude's auto memory, which Lamina follows if you allow it: `lamina allow {folder}`",
            folder=shlex.quote(folder),
        )
        fix = Fix(tr("Read the auto memory in {folder}", folder=folder), partial(stage_auto_memory, moved=moved))
        yield Finding("setup", Severity.WARNING, moved.settings, 1, message, folder, fixes=(fix,))
