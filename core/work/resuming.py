"""How to take a branch's latest session up again in Claude Code."""

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from lamina.core import clock
from lamina.core.errors import UserError
from lamina.core.text.dates.parse import elapsed
from lamina.core.work.known_endings import branch_named
from lamina.core.work.rows import BranchRow
from lamina.core.workspace import git
from lamina.core.workspace.programs import installed


class Resumption(NamedTuple):
    arguments: list[str]
    """The program's full path and its arguments. Empty if it cannot be started from here."""
    folder: Path
    typed: str
    """The same, to paste into a shell."""
    obstacle: str
    """Why it cannot be started from here."""
    doubts: list[str]
    """What the user should know before it is started."""


def resumption(row: BranchRow) -> Resumption:
    """Return how to resume a row's session. Raises UserError once Claude Code no longer has it.

    It runs where the session began, since Claude Code finds a session only from there.
    """
    summary = row.latest.summary
    if row.latest.is_copy or not os.path.exists(row.latest.path):
        raise UserError("Claude Code no longer has this session, so it cannot be resumed.")
    folder, words = Path(summary.cwd), ["--resume", summary.id]
    typed = shlex.join(["claude", *words])
    if not (folder.is_absolute() and folder.is_dir()):
        return Resumption([], folder, typed, f"Its folder, {folder}, is gone.", [])
    typed = f"cd {shlex.quote(str(folder))} && {typed}"
    doubts, there = [], git.current_branch(folder)
    if row.may_be_running:
        doubts.append(f"It spoke {elapsed(row.updated, clock.now())} ago, and may still be open in another terminal.")
    if branch_named(summary.branch, there) != there:
        doubts.append(f"It worked on {row.branch}, and {folder.name} now has {there} checked out.")
    # A relative entry of PATH could name a program that came with the project.
    if not ((program := installed("claude")) and os.path.isabs(program)):
        return Resumption([], folder, typed, "`claude` is not on the PATH.", doubts)
    return Resumption([program, *words], folder, typed, "", doubts)
