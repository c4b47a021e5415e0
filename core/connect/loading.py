"""Reads and edits settings by which Claude Code leaves rules, its auto memory, a skill or a plugin out of a start."""

import glob
import json
import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple, TypeVar

from lamina.core.changes.staging import Staging
from lamina.core.connect import settings
from lamina.core.connect.git_exclude import exclude
from lamina.core.connect.wiring import LOCAL_SETTINGS
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.text.json_splice import with_value, without_value
from lamina.core.workspace import git
from lamina.core.workspace.storage import Record
from lamina.core.workspace.workspace import Workspace

T = TypeVar("T")
_EXCLUDES, _AUTO_MEMORY, _SKILLS = "claudeMdExcludes", "autoMemoryEnabled", "skillOverrides"
_PLUGINS = "enabledPlugins"
_NO_AUTO_MEMORY = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
# Unlike "off", this leaves the skill's slash command working.
_UNLISTED = "user-invocable-only"


class Loading(NamedTuple):
    """What Claude Code's settings say about a start."""

    excludes: list[tuple[str, str]]
    """Each glob of files that are skipped, with the settings file that has it."""
    has_auto_memory: bool
    skills: dict[str, object]
    plugins: dict[str, object]

    def skips(self, path: Path) -> bool:
        return any(_matches(pattern, path) for pattern, _ in self.excludes)

    def lists(self, skill: str) -> bool:
        return self.skills.get(skill) not in ("off", _UNLISTED)

    def lists_only_the_name(self, skill: str) -> bool:
        return self.skills.get(skill) == "name-only"


def loading_in_force(workspace: Workspace) -> Loading:
    """Merge the settings as Claude Code does: lists add up, and otherwise the strongest file wins."""
    excludes, has_auto_memory, skills = list[tuple[str, str]](), True, dict[str, object]()
    plugins: dict[str, object] = {}
    for name, values in reversed(list(settings.settings_in_force(workspace))):
        if isinstance(patterns := values.get(_EXCLUDES), list):
            excludes += [(each, name) for each in patterns if isinstance(each, str)]
        if isinstance(overrides := values.get(_SKILLS), dict):
            skills |= overrides
        if isinstance(enabled := values.get(_PLUGINS), dict):
            plugins |= enabled
        has_auto_memory = values.get(_AUTO_MEMORY, has_auto_memory) is not False
    return Loading(excludes, has_auto_memory and not _environment_has_no_auto_memory(), skills, plugins)


def stage_file_switch(staging: Staging, path: Path, is_on: bool) -> None:
    """Plan that Claude Code loads or skips an instructions file, in every checkout of this project."""
    workspace = staging.workspace
    is_inside = path.is_relative_to(workspace.root)
    copies = [top / path.relative_to(workspace.root) for top in workspace.place.checkouts()] if is_inside else [path]
    patterns = [glob.escape(each.as_posix()).replace("(", "[(]").replace(")", "[)]") for each in copies]
    for pattern, name in loading_in_force(workspace).excludes if is_on else ():
        if _matches(pattern, path) and (name != LOCAL_SETTINGS or pattern not in patterns):
            raise UserError(
                tr("“{pattern}” in {name} switches it off.", pattern=pattern, name=name),
                hint=tr("Take that out of {excludes} there.", excludes=_EXCLUDES),
            )
    others = [each for each in _local(staging, _EXCLUDES, list) if each not in patterns]
    _stage_setting(staging, _EXCLUDES, (others if is_on else [*others, *patterns]) or None)


def stage_auto_memory_switch(staging: Staging, is_on: bool) -> None:
    """Plan that Claude Code uses its auto memory in this project, or neither reads nor writes it."""
    if is_on and _environment_has_no_auto_memory():
        raise UserError(
            tr("{no_auto_memory} switches it off.", no_auto_memory=_NO_AUTO_MEMORY),
            hint=tr("Unset that in your shell."),
        )
    inherited = next((each[_AUTO_MEMORY] for each in _weaker_settings(staging) if _AUTO_MEMORY in each), True)
    _stage_setting(staging, _AUTO_MEMORY, None if inherited is is_on else is_on)


def stage_skill_switch(staging: Staging, skill: str, is_on: bool) -> None:
    """Plan that Claude is told of a skill in this project, or is not."""
    overrides = {name: value for name, value in _local(staging, _SKILLS, dict).items() if name != skill}
    is_inherited = any(
        isinstance(own := each.get(_SKILLS), dict) and skill in own for each in _weaker_settings(staging)
    )
    if is_inherited or not is_on:
        overrides[skill] = "on" if is_on else _UNLISTED
    _stage_setting(staging, _SKILLS, overrides or None)


def stage_plugin_switch(staging: Staging, plugin: str, is_on: bool) -> None:
    """Plan that Claude Code loads a whole plugin in this project, or none of it."""
    enabled = {name: value for name, value in _local(staging, _PLUGINS, dict).items() if name != plugin}
    weaker = (own for each in _weaker_settings(staging) if isinstance(own := each.get(_PLUGINS), dict))
    if bool(next((own[plugin] for own in weaker if plugin in own), False)) is not is_on:
        enabled[plugin] = is_on
    _stage_setting(staging, _PLUGINS, enabled or None)


def _environment_has_no_auto_memory() -> bool:
    return os.environ.get(_NO_AUTO_MEMORY, "").lower() in ("1", "true")


def _weaker_settings(staging: Staging) -> list[Record]:
    return [values for name, values in settings.settings_in_force(staging.workspace) if name != LOCAL_SETTINGS]


def _local(staging: Staging, key: str, kind: type[T]) -> T:
    """Return a list or an object from the user's settings for this project. A missing one is empty."""
    value = settings.parse(staging.text(staging.workspace.root / LOCAL_SETTINGS), LOCAL_SETTINGS).get(key, kind())
    if not isinstance(value, kind):
        raise UserError(
            tr("In {local_settings}, “{key}” has the wrong shape.", local_settings=LOCAL_SETTINGS, key=key),
            hint=tr("Repair it, then try again."),
        )
    return value


def _stage_setting(staging: Staging, key: str, value: object) -> None:
    """Set a key in the user's settings for this project, which are kept out of git. None removes it."""
    workspace = staging.workspace
    if workspace.root / ".claude" == workspace.homes.claude:
        raise UserError(
            tr("{root} holds your settings for every project.", root=workspace.root),
            hint=tr("Open the project itself."),
        )
    if LOCAL_SETTINGS in git.tracked_files(workspace.root):
        staging.warn(
            "setup", workspace.root / LOCAL_SETTINGS, tr("git tracks it, so a commit would share this setting")
        )
    text = staging.text(path := workspace.root / LOCAL_SETTINGS)
    if settings.parse(text, LOCAL_SETTINGS).get(key) == value:
        return
    text = text if text.strip() else "{}\n"
    text = without_value(text, [key]) if key in json.loads(text) else text
    if value is None and not json.loads(text):
        staging.delete(path)
        return
    staging.write(path, text if value is None else with_value(text, [], value, key))
    exclude(staging, [LOCAL_SETTINGS])


def _matches(pattern: str, path: Path) -> bool:
    """True if a glob fits the whole path. Only `**` stands for more than one folder."""
    names = path.as_posix().split("/")
    reached = {0}
    for part in pattern.split("/"):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1)) if reached else reached
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
    return len(names) in reached
