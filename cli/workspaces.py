"""`lamina workspaces`: the known projects, and stored data whose project is gone."""

import click

from lamina.cli.common import current_workspace
from lamina.cli.declaring import CliGroup
from lamina.cli.flags import reads
from lamina.cli.output import note, say_json, say_table
from lamina.cli.writing import Approval, approves, writes
from lamina.core.messages import tr
from lamina.core.projects.api import (
    Project,
    attach,
    attachable,
    known_projects,
    pick_memory_worktree,
    project_named,
    require_pickable_worktree,
)


@click.group("workspaces", cls=CliGroup, invoke_without_command=True)
@reads
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """List the known projects, and stored data whose project is gone.

    $ lamina workspaces
    """
    if ctx.invoked_subcommand:
        return
    workspace = current_workspace()
    projects = known_projects(workspace)
    if as_json:
        say_json([_project_as_json(each) for each in projects])
        return
    states = [tr("this one") if each.id == workspace.id else tr("gone") if each.missing else "" for each in projects]
    say_table([[each.id, state, str(each.root), each.contents] for each, state in zip(projects, states, strict=True)])
    if attachable(workspace):
        note(tr("`lamina workspaces attach ID` gives stored data to this project."))


@command.command("attach")
@click.argument("name", metavar="ID")
@writes
def attach_command(approval: Approval, name: str) -> None:
    """Give this project the private notes, sessions and history stored under an ID.

    Nothing that it has is replaced. Data whose project is gone moves here; any other is copied.

    $ lamina workspaces attach 3fa9c2e1
    """
    workspace = current_workspace()
    project = project_named(workspace, name)
    note(tr("Stored for {root}: {contents}.", root=project.root, contents=project.contents or tr("settings only")))
    question = (
        tr("Move it to {root}? There is no undo.", root=workspace.root)
        if project.missing
        else tr("Copy it to {root}? There is no undo.", root=workspace.root)
    )
    with approves(approval, question) as approved:
        if approved:
            attach(workspace, project.id)
            note(tr("Attached to {root}.", root=workspace.root))
        if approval.as_json:
            say_json({"applied": approved, "changes": [], "warnings": [], "workspace": _project_as_json(project)})


@command.command("pick")
@writes
def pick_command(approval: Approval) -> None:
    """Make this worktree of a bare repository the one that holds the memory for all.

    $ lamina workspaces pick
    """
    workspace = current_workspace()
    worktree = require_pickable_worktree(workspace)
    with approves(approval, tr("Keep the memory of every worktree in {worktree}?", worktree=worktree)) as approved:
        if approved:
            pick_memory_worktree(workspace, worktree)
            note(tr("The memory is in {worktree}.", worktree=worktree))
        if approval.as_json:
            say_json({"applied": approved, "changes": [], "warnings": []})


def _project_as_json(project: Project) -> dict[str, object]:
    fields = {name: getattr(project, name) for name in ("missing", "private_notes", "sessions")}
    return {"id": project.id, "root": str(project.root), **fields}
