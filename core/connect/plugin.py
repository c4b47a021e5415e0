"""Installs and removes the Claude Code plugin, which is the user's for all their projects, with its permissions."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from lamina.core.changes import disk
from lamina.core.changes.staging import Staging
from lamina.core.connect import settings
from lamina.core.connect.state import Originals
from lamina.core.connect.wiring import SERVER, program
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace.storage import Record
from lamina.core.workspace.workspace import Workspace

SOURCE = Path(__file__).resolve().parents[2] / "plugin"
MANIFEST = ".claude-plugin/plugin.json"
READING_TOOLS = ("search", "read", "context", "wrap_up_request", "review_request")
PERMISSIONS = tuple(f"mcp__plugin_lamina_{SERVER}__{tool}" for tool in READING_TOOLS)
_FILES_THAT_START_LAMINA = ("hooks/hooks.json", ".mcp.json")
# Claude Code's names for the plugin. It loads only the first that is installed.
_FROM_THE_MARKETPLACE, _FROM_THE_FOLDER = "lamina@lamina", "lamina@skills-dir"


def folder(workspace: Workspace) -> Path:
    """Return where the plugin is installed. Claude Code loads it from there with no marketplace."""
    return workspace.homes.claude / "skills" / "lamina"


def files() -> dict[str, str]:
    """Return the plugin's files as they are installed. They name Lamina by its path, as Claude's PATH may differ."""
    paths = sorted(path for path in SOURCE.rglob("*") if path.suffix in (".json", ".md"))
    texts = {path.relative_to(SOURCE).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    for name in _FILES_THAT_START_LAMINA:
        texts[name] = json.dumps(json.loads(texts[name], object_hook=_by_full_path), indent=2) + "\n"
    return texts


def is_installed(workspace: Workspace) -> bool:
    return is_from_the_marketplace(workspace) or (folder(workspace) / MANIFEST).is_file()


def is_from_the_marketplace(workspace: Workspace) -> bool:
    """True if the user has installed the plugin with `claude plugin install`, for all their projects."""
    with suppress(UserError):
        return _FROM_THE_MARKETPLACE in _switches(settings.read_own(workspace))
    return False


def is_up_to_date(workspace: Workspace) -> bool:
    """True if the plugin's folder holds what this Lamina would install."""
    with suppress(UserError):
        return all(disk.read(folder(workspace) / name, name) == text.encode() for name, text in files().items())
    return False


def disabled_in(workspace: Workspace) -> str:
    """Return the settings file that disables the plugin for this project, or ""."""
    plugin = _FROM_THE_MARKETPLACE if is_from_the_marketplace(workspace) else _FROM_THE_FOLDER
    for name, values in settings.settings_in_force(workspace):
        if plugin in (switches := _switches(values)):
            return "" if switches[plugin] else name
    return ""


def stage_installation(staging: Staging) -> None:
    """Plan to install the plugin or bring it up to date, and to let its reading tools run with no prompt."""
    top = folder(staging.workspace)
    staging.reach(top)
    if is_from_the_marketplace(staging.workspace):
        _stage_deleting_the_files(staging)
    elif (top / "SKILL.md").exists():
        raise UserError(
            tr("{top} holds a skill, and the plugin goes there.", top=top),
            hint=tr("Rename that folder, then try again."),
        )
    else:
        for name, text in files().items():
            staging.put(top / name, text.encode())
    staging.reach(path := settings.own_file(staging.workspace))
    staging.write(path, settings.with_permissions(staging.text(path), path.as_posix(), PERMISSIONS))


def stage_removal(staging: Staging, before: Originals) -> None:
    """Plan to remove the plugin's folder, and the permissions that connecting added."""
    staging.reach(folder(staging.workspace))
    _stage_deleting_the_files(staging)
    staging.reach(path := settings.own_file(staging.workspace))
    name = path.as_posix()
    if path not in before and not is_installed(staging.workspace):
        return  # any such permission is the user's own
    was = settings.original(before, path, name)
    settings.stage_edit(staging, path, before, settings.without_permissions(staging.text(path), name, PERMISSIONS, was))
    if is_from_the_marketplace(staging.workspace):
        staging.warn(
            "setup",
            path,
            tr(
                "keeps the plugin; `claude plugin uninstall {from_the_marketplace}` removes it",
                from_the_marketplace=_FROM_THE_MARKETPLACE,
            ),
        )


def remove_empty_folders(workspace: Workspace) -> None:
    """Remove the folders that a removed plugin leaves, and the one that Claude Code made for its data."""
    if not (folder(workspace) / MANIFEST).exists():
        inner = [path for path in folder(workspace).rglob("*") if path.is_dir()]
        data = workspace.homes.claude / "plugins" / "data" / _FROM_THE_FOLDER.replace("@", "-")
        disk.remove_empty_folders([*inner, folder(workspace), folder(workspace).parent, data])


def _stage_deleting_the_files(staging: Staging) -> None:
    for name in files():
        if staging.exists(path := folder(staging.workspace) / name):
            staging.delete(path)


def _by_full_path(entry: Record) -> Record:
    command, *arguments = program()
    return entry | {"command": command, "args": [*arguments, *entry["args"]]} if "command" in entry else entry


def _switches(values: Record) -> dict[str, Any]:
    return switches if isinstance(switches := values.get("enabledPlugins"), dict) else {}
