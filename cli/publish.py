import sys
from dataclasses import asdict, replace
from pathlib import Path

import click

from lamina.cli import completers
from lamina.cli.common import current_workspace, given_path
from lamina.cli.declaring import CliCommand
from lamina.cli.output import note, say_json
from lamina.cli.progress import working
from lamina.cli.writing import Approval, NotApproved, change_set_as_json, credential_refusal_message, show, writes
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.publish.api import check_push, plan_publication, publish, remembered_destination
from lamina.core.workspace.workspace import Workspace


@click.command("publish", cls=CliCommand)
@click.argument("folder", metavar="[DIR]", required=False, shell_complete=completers.folders)
@click.option("--check-push", "pushing_to", hidden=True)
@click.option("--project", type=click.Path(path_type=Path), hidden=True)
@writes
def command(approval: Approval, folder: str | None, pushing_to: str | None, project: Path | None) -> None:
    """Keep a separate git repository that has only the PUBLIC files. DIR defaults to the last one.

    It commits there and installs a pre-push check; you push. Exits 1 if a credential holds a file back.

    $ lamina publish ~/public-memory
    $ lamina publish --dry-run
    """
    if pushing_to is not None:
        _run_pre_push_check(Path(folder or "."), pushing_to, project, approval)
        return
    workspace = current_workspace()
    if (destination := given_path(folder) if folder else remembered_destination(workspace)) is None:
        raise click.UsageError(tr("Name the folder of the public repository."))
    with working(tr("Planning")):
        publication = plan_publication(Memory(workspace), destination)
    show(publication.change_set, approval, asking=approval.asks)
    if publication.needs_hook and not approval.as_json:
        note(tr("A pre-push check goes into {folder}.", folder=publication.folder / ".git" / "hooks"))
    applied = publication.has_effect and not approval.dry_run
    applied = applied and (
        approval.yes
        or (approval.asks and click.confirm(tr("Publish to {folder}?", folder=publication.folder), err=True))
    )
    if applied:
        publish(workspace, publication)
    refusal = credential_refusal_message(publication.credentials) if publication.credentials else ""
    if approval.as_json:
        record = change_set_as_json(replace(publication.change_set, root=workspace.root), applied)
        say_json(record | {"folder": str(publication.folder)} | ({"error": refusal} if refusal else {}))
    if applied:
        note(publication.outcome)
    elif not publication.has_effect:
        note(tr("Nothing to change."))
    if refusal:
        note(f"lamina: {refusal}")
    if publication.has_effect and not applied and not approval.dry_run:
        raise NotApproved
    if refusal:
        raise SystemExit(1)


def _run_pre_push_check(folder: Path, remote: str, project: Path | None, approval: Approval) -> None:
    """Check the commits being pushed for leaks, and exit 1 if there is one. The pre-push hook runs this."""
    memory = Memory(Workspace.at(project)) if project and project.is_dir() else None
    leaks = check_push(folder, remote, sys.stdin.buffer.read().decode("utf-8", "replace"), memory)
    if approval.as_json:
        say_json([asdict(leak.notice) | {"commit": leak.commit} for leak in leaks])
    for leak in leaks:
        note(f"{leak.commit[:8]}  {leak.notice}")
    if leaks:
        note(
            tr(
                "lamina: Nothing was pushed. A later commit does not take these back, so rewrite the commits "
                "that have them: `git rebase -i`, or `git reset --soft @{upstream}` and commit again. If "
                "nothing was ever pushed, delete this folder and publish again."
            )
        )
        raise SystemExit(1)
