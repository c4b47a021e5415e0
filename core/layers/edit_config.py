"""Changes the workspace's config or the user's own, with its comments and order kept."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import tomlkit
from tomlkit.exceptions import TOMLKitError

from lamina.core.changes.apply import plan_and_apply
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.text.splice import carry_over, join_lines, splice, split_lines
from lamina.core.workspace.config import CONFIG_FILE, are_absolute_folders
from lamina.core.workspace.homes import real_path
from lamina.core.workspace.storage import FORMAT_VERSION, make_private_folder, require_known_version
from lamina.core.workspace.workspace import Workspace


def stage_settings(staging: Staging, settings: Mapping[str, str | int | None]) -> None:
    """Plan to set keys, such as `preset` or `status.mode`, in the workspace's config. None removes one."""
    path = staging.workspace.root / CONFIG_FILE
    original = staging.text(path)
    try:
        document = tomlkit.parse(join_lines(split_lines(original)) or f"version = {FORMAT_VERSION}\n")
        require_known_version(document.unwrap(), CONFIG_FILE)
        for name, value in settings.items():
            table, _, key = name.partition(".") if "." in name else ("", "", name)
            if value is not None:
                (document.setdefault(table, tomlkit.table()) if table else document)[key] = value
            elif key in document.get(table, ()):
                del document.setdefault(table)[key]
    except (TOMLKitError, TypeError) as error:
        raise UserError(
            tr("{config_file} cannot be updated: {error}.", config_file=CONFIG_FILE, error=error),
            hint=tr("Repair it first."),
        ) from None
    staging.write(path, carry_over(original, tomlkit.dumps(document)))


def stage_private_store(staging: Staging, is_on: bool) -> None:
    """Plan to add the workspace to `private_stores` in the user's config, or to take it off."""
    path, root = staging.workspace.homes.config_file, staging.workspace.root
    document = _user_config_with(staging, "private_stores", "[]")
    stores = document["private_stores"]
    if not are_absolute_folders(stores):
        raise UserError(
            tr("In {path}, private_stores is not a list of absolute folders.", path=path), hint=tr("Repair it first.")
        )
    for listed in [each for each in stores if real_path(each) == root]:
        stores.remove(listed)
    if is_on:
        stores.append(root.as_posix())
    staging.write(path, carry_over(staging.text(path), tomlkit.dumps(document)))


def stage_user_switch(staging: Staging, key: str, is_on: bool) -> None:
    """Plan to set a true-or-false setting in the user's config."""
    path, document = staging.workspace.homes.config_file, _user_config_with(staging, key, "true")
    document[key] = is_on
    staging.write(path, carry_over(staging.text(path), tomlkit.dumps(document)))


def _user_config_with(staging: Staging, key: str, default: str) -> tomlkit.TOMLDocument:
    """Return the user's config, parsed for editing, with a key added if it lacks that."""
    staging.reach(path := staging.workspace.homes.config_file)
    text = join_lines(split_lines(staging.text(path))) or f"version = {FORMAT_VERSION}\n"
    try:
        if key not in tomlkit.parse(text):  # at the top, for the same reason as a theme
            text = f"{key} = {default}\n{text}"
        document = tomlkit.parse(text)
    except (TOMLKitError, RecursionError) as error:
        raise UserError(
            tr("{path} is not valid TOML ({error}).", path=path, error=error), hint=tr("Repair it first.")
        ) from None
    require_known_version(document.unwrap(), str(path))
    return document


def remember_choice(workspace: Workspace, key: Literal["theme", "language"], name: str) -> None:
    """Save the theme or the language in the user's config. That has its own history, apart from a project's."""
    path = Path(os.path.realpath(workspace.homes.config_file))  # it is often a link into a folder of dotfiles
    make_private_folder(path.parent)
    folder = Workspace.exactly(path.parent, workspace.homes)

    def plan() -> ChangeSet:
        staging = Staging(folder)
        try:
            staging.write(path, _config_with(staging.text(path), key, name, path))
        except (TOMLKitError, RecursionError) as error:
            raise UserError(
                tr("{path} is not valid TOML ({error}).", path=path, error=error), hint=tr("Repair it first.")
            ) from None
        return staging.change_set(tr("Set {key} to {name}", key=key, name=name))

    plan_and_apply(folder, plan)


def _config_with(original: str, key: str, name: str, path: Path) -> str:
    if not original:
        return tomlkit.dumps({"version": FORMAT_VERSION, key: name})
    document = tomlkit.parse(original)
    require_known_version(document.unwrap(), str(path))
    if key not in document:  # anywhere lower, it could part a comment from the table that it is about
        return splice(original, 0, 0, [tomlkit.dumps({key: name}).rstrip()])
    if not isinstance(document[key], str):
        raise UserError(
            tr("In {path}, {key} is not a name in quotes.", path=path, key=key), hint=tr("Repair it first.")
        )
    document[key] = name
    return tomlkit.dumps(document)
