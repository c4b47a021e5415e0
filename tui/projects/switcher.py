"""The dialogs that attach stored data, and pick a bare repository's worktree."""

from pathlib import Path

from lamina.core.messages import tr
from lamina.core.projects.api import (
    Project,
    attach,
    pick_memory_worktree,
    project_named,
    worktrees_to_pick_from,
)
from lamina.core.workspace.checkouts import branch_of
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.services import Services


def offer_to_attach(services: Services, name: str) -> None:
    """Ask whether to give this project the data stored for another, and do it."""
    workspace = services.workspace

    def confirm_attaching(project: Project) -> None:
        def attach_if_wanted(is_wanted: bool | None) -> None:
            if is_wanted:
                done = tr("Attached {contents}.", contents=project.contents)
                in_background(
                    services.app, lambda: attach(workspace, name), lambda _: _reopen_workspace(services, done)
                )

        intro = f"{project.contents.capitalize()}. {describe_origin(project)}. " + tr(
            "Nothing that {name} has is replaced, and there is no undo.", name=workspace.root.name
        )
        options = [
            Option(tr("Move it to this project") if project.missing else tr("Copy it to this project"), True),
            Option(tr("Leave it"), False),
        ]
        services.push_screen(Picker(tr("Attach stored data"), options, intro=intro), attach_if_wanted)

    in_background(services.app, lambda: project_named(workspace, name), confirm_attaching)


def ask_for_the_worktree(services: Services) -> None:
    """Ask which worktree of a bare repository holds the memory."""
    workspace = services.workspace

    def use_worktree(worktree: Path | None) -> None:
        if worktree:
            done = tr("The memory is in {worktree}.", worktree=worktree)
            in_background(
                services.app,
                lambda: pick_memory_worktree(workspace, worktree),
                lambda _: _reopen_workspace(services, done),
            )

    def show_picker(options: list[Option[Path]]) -> None:
        intro = tr(
            "This repository is bare. One worktree holds the memory for all of them, so pick one that will stay."
        )
        services.push_screen(Picker(tr("Where the memory lives"), options, intro=intro), use_worktree)

    def worktree_options() -> list[Option[Path]]:
        return [
            Option(top.name, top, branch_of(top), below=str(top.parent)) for top in worktrees_to_pick_from(workspace)
        ]

    in_background(services.app, worktree_options, show_picker)


def _reopen_workspace(services: Services, message: str) -> None:
    services.switch_workspace(services.workspace.checkout, message=message)


def describe_origin(project: Project) -> str:
    return (
        tr("Its project was at {root}", root=project.root)
        if project.missing
        else tr("It belongs to the original, {root}", root=project.root)
    )
