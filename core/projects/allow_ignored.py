"""Lets the user say that a git-ignored file is memory or part of a skill, and where the auto memory may be."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.workspace.records import parse_record, record_text
from lamina.core.workspace.storage import names_in
from lamina.core.workspace.user_places import MovedAutoMemory


def plan_allow(memory: Memory, paths: Collection[Path], *, take_back: bool = False) -> ChangeSet:
    """Plan to allow git-ignored paths as memory, or to take that back.

    A folder stands for the files in it that are passed over now, and for the Markdown that it gains later. The
    folder that the project's settings name for the auto memory is allowed as that.
    """
    workspace, staging, names = memory.workspace, Staging(memory.workspace), []
    moved = workspace.moved_auto_memory()
    what = tr_count("{count:,} git-ignored path", "{count:,} git-ignored paths", len(paths))
    for path in paths:
        name = workspace.name_of(real := Path(os.path.realpath(path)))
        if take_back:  # whatever the settings say by now
            names.append(MovedAutoMemory("", real).entry)
        if moved and real == moved.folder:
            stage_auto_memory(staging, moved, take_back=take_back)
            what = (
                tr_count("{count:,} path", "{count:,} paths", len(paths))
                if len(paths) > 1
                else tr("the auto memory's folder")
            )
            continue
        if not take_back and not path.exists():
            raise UserError(tr("{name} does not exist.", name=workspace.name_of(path)))
        if name == ".":
            raise UserError(tr("That is the whole workspace."), hint=tr("Name a file or a folder in it."))
        if take_back or not path.is_dir():
            names.append(name)
        else:
            names += [f"{name}/", *(each for each in memory.discovery.passed_over if each.startswith(f"{name}/"))]
    stage_allowed(staging, names, take_back=take_back)
    return staging.change_set(tr("Stop allowing {what}", what=what) if take_back else tr("Allow {what}", what=what))


def stage_auto_memory(staging: Staging, moved: MovedAutoMemory, *, take_back: bool = False) -> None:
    """Allow the folder that the project's settings name for the auto memory, or take that back."""
    workspace = staging.workspace
    if not take_back and workspace.root.is_relative_to(moved.folder):
        raise UserError(
            tr("{folder} holds the whole project.", folder=moved.folder),
            hint=tr("Name a folder of its own in {settings}.", settings=moved.settings),
        )
    # In the project, git may well ignore it.
    inside = [f"{workspace.name_of(moved.folder)}/"] if moved.folder.is_relative_to(workspace.root) else []
    stage_allowed(staging, [moved.entry, *inside], take_back=take_back)


def stage_allowed(staging: Staging, names: Iterable[str], *, take_back: bool = False) -> None:
    """Add these names to the list of allowed git-ignored files, or take them off it."""
    path, named = staging.workspace.allowed_list, set(names)
    before = names_in(parse_record(staging.text(path), str(path)))
    folders = tuple(f"{name}/" for name in named)
    after = {each for each in before - named if not each.startswith(folders)} if take_back else before | named
    if after != before:
        staging.write(path, record_text({"files": sorted(after)}))
