"""How to take a branch's latest session up again, in the agent that held it."""

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from lamina.core import clock
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.sessions.codex_files import is_archived
from lamina.core.sessions.library import Listed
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
    client: str


def resume_command(listed: Listed) -> str | None:
    """Return the shell command that resumes a session, or None once its agent no longer has its transcript.

    It changes folder first, since Claude Code finds a session only from where that was started.
    """
    if listed.is_copy:
        return None
    return f"cd {shlex.quote(listed.summary.cwd)} && " * bool(listed.summary.cwd) + _command_for(listed)


def _command_for(listed: Listed) -> str:
    agent, name = listed.summary.agent, listed.summary.id
    first = f"{shlex.join([agent.program, 'unarchive', name])} && " if is_archived(listed.path) else ""
    return first + shlex.join([agent.program, agent.resume, name])


def resumption(row: BranchRow) -> Resumption:
    """Return how to resume a row's session. Raises UserError once its agent no longer has it.

    It runs where the session began, since Claude Code finds a session only from there.
    """
    summary, agent = row.latest.summary, row.latest.summary.agent
    if row.latest.is_copy or not os.path.exists(row.latest.path):
        raise UserError(tr("{client} no longer has this session, so it cannot be resumed.", client=agent.client))
    folder, words = Path(summary.cwd), [agent.resume, summary.id]
    typed = _command_for(row.latest)
    if not (folder.is_absolute() and folder.is_dir()):
        return Resumption([], folder, typed, tr("Its folder, {folder}, is gone.", folder=folder), [], agent.client)
    typed = f"cd {shlex.quote(str(folder))} && {typed}"
    doubts, there = [], git.current_branch(folder)
    if row.may_be_running:
        doubts.append(
            tr(
                "It spoke {time} ago, and may still be open in another terminal.",
                time=elapsed(row.updated, clock.now()),
            )
        )
    if branch_named(summary.branch, there) != there:
        doubts.append(
            tr(
                "Switch to {branch} first: {name} now has {there} checked out.",
                branch=row.branch,
                name=folder.name,
                there=there,
            )
        )
    if is_archived(row.latest.path):
        return Resumption([], folder, typed, tr("{client} has archived it.", client=agent.client), doubts, agent.client)
    # A relative entry of PATH could name a program that came with the project.
    if not ((program := installed(agent.program)) and os.path.isabs(program)):
        return Resumption(
            [], folder, typed, tr("`{program}` is not on the PATH.", program=agent.program), doubts, agent.client
        )
    return Resumption([program, *words], folder, typed, "", doubts, agent.client)
