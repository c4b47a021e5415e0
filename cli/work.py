"""`lamina work`: where the work on each branch stands."""

import click

from lamina.cli.audience import output_exit
from lamina.cli.common import current_workspace
from lamina.cli.declaring import CliCommand
from lamina.cli.flags import private_flag, reads
from lamina.cli.output import note, note_held_back, say, say_json
from lamina.cli.progress import working
from lamina.core import clock
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.projects.api import known_projects
from lamina.core.sessions.library import Library
from lamina.core.text.dates.parse import elapsed
from lamina.core.text.words import shorten
from lamina.core.work.api import BranchRow, branch_rows, last_words
from lamina.core.workspace.workspace import Workspace

_STATES = {
    "live": to_translate("live"),
    "draft": to_translate("draft"),
    "unwrapped": to_translate("unwrapped"),
    "wrapped": to_translate("wrapped"),
}


@click.command("work", cls=CliCommand)
@click.option("--all", "everywhere", is_flag=True, help="Every project that you have opened.")
@private_flag
@reads
def command(everywhere: bool, as_json: bool) -> None:
    """List each branch with recent or unwrapped work, and where its last session stopped.

    $ lamina work
    $ lamina work --all --json
    """
    here, found = current_workspace(), list[tuple[Workspace, BranchRow]]()
    others = [each.root for each in known_projects(here)[1:] if not each.missing] if everywhere else []
    with working(tr("Reading sessions")):
        found += _rows_of(here)
        for root in others:
            try:
                found += _rows_of(Workspace.at(root))
            except UserError as error:
                note(tr("warning: {root} is left out. {error}", root=root, error=error))
    if as_json:
        say_json([_as_json(workspace, row) for workspace, row in found])
    elif found:
        say("\n\n".join(_as_text(workspace.root.name * everywhere, row) for workspace, row in found))
    else:
        note(tr("No branch has a recent session, or one that waits for a wrap-up."))
    note_held_back((sum(row.ending.held_back for _, row in found), "exchange"))


def _rows_of(workspace: Workspace) -> list[tuple[Workspace, BranchRow]]:
    return [(workspace, row) for row in branch_rows(Memory(workspace), Library(workspace), output_exit())]


def _as_text(project: str, row: BranchRow) -> str:
    ending, name = row.ending, " · ".join(filter(None, [project, row.branch])) or tr("This folder")
    details = {
        tr("goal"): ending.goal,
        tr("failing"): ending.failing,
        tr("uncommitted"): shorten(", ".join(row.uncommitted), 200),
        tr("links"): " ".join(ending.links),
        tr("last words"): last_words(ending, 300),
    }
    about = [
        tr(_STATES[row.state]),
        tr("{time} ago", time=elapsed(row.updated, clock.now())),
        tr_count("{count:,} session", "{count:,} sessions", len(row.sessions)),
    ]
    first, width = f"{name}  {', '.join(about)}", max(map(len, details)) + 1
    return "\n".join([first, *(f"  {label:{width}}{text}" for label, text in details.items() if text)])


def _as_json(workspace: Workspace, row: BranchRow) -> dict[str, object]:
    return {
        "workspace": str(workspace.root),
        "branch": row.branch or None,
        "worktree": row.worktree and str(row.worktree),
        "state": row.state,
        "updated": row.updated.isoformat(timespec="seconds"),
        "sessions": row.sessions,
        "goal": row.ending.goal,
        "last_prompt": row.ending.last_prompt,
        "last_reply": row.ending.last_reply,
        "failing": row.ending.failing or None,
        "uncommitted": row.uncommitted,
        "links": row.ending.links,
    }
