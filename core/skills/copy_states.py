"""Tells whether each of a skill's three copies is current."""

from typing import Literal, NamedTuple

from lamina.core.checks.outgoing import saved_rulings
from lamina.core.errors import UserError
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.skills.install import copy_folder, differences, is_foreign_skill_copy
from lamina.core.skills.pack import Package

State = Literal["current", "behind", "edited", "none"]
_FOREIGN = to_translate("a skill of this name that was not synced from here")
_STATES: dict[State, str] = {
    "current": to_translate("current"),
    "behind": to_translate("behind"),
    "edited": to_translate("edited"),
    "none": to_translate("none"),
}


class Copy(NamedTuple):
    """One copy of a skill: where it is, and whether it is current."""

    name: str
    state: State
    place: str
    detail: str = ""

    @property
    def state_label(self) -> str:
        return tr(_STATES[self.state])


class Copies(NamedTuple):
    workspace: Copy
    claude_code: Copy
    package: Copy


def copies_of(package: Package) -> Copies:
    """Return the state of the skill's copies: in the workspace, in Claude Code, and in the ZIP."""
    skill, theirs = package.skill, _state_of_claude_code_copy(package)
    if skill.file.outside:
        own = Copy(tr("Workspace"), "none", "")
    else:
        is_behind = theirs.state == "edited" and theirs.detail != tr(_FOREIGN)
        files = tr_count("{count:,} file", "{count:,} files", len(package.contents.files))
        own = Copy(tr("Workspace"), "behind" if is_behind else "current", skill.file.name, files)
    return Copies(own, theirs, _state_of_zip(package))


def _state_of_claude_code_copy(package: Package) -> Copy:
    try:
        folder = copy_folder(package.memory, package.skill)
        different = differences(package.memory, package.skill, package.contents) if folder.is_dir() else None
    except UserError as error:
        return Copy("Claude Code", "none", "", error.message)
    if different is None:
        return Copy("Claude Code", "none", str(folder))
    if edited := [each for each in different if each.is_edited_there]:
        detail = tr(_FOREIGN) if is_foreign_skill_copy(edited) else _short_list_of_names([each.name for each in edited])
        return Copy("Claude Code", "edited", str(folder), detail)
    detail = _short_list_of_names([each.name for each in different])
    return Copy("Claude Code", "behind" if different else "current", str(folder), detail)


def _state_of_zip(package: Package) -> Copy:
    place = package.memory.workspace.name_of(package.last or package.out)
    if package.last is None:
        return Copy("ZIP", "none", place)
    leaving = package.leaving(package.outgoing(saved_rulings(package.memory.workspace)))
    changed = [each.name for each in leaving if each.state != "same"]
    return Copy("ZIP", "behind" if changed else "current", place, _short_list_of_names(changed))


def _short_list_of_names(names: list[str]) -> str:
    return (
        ", ".join(names) if len(names) < 3 else tr("{names} and {number:,} more", names=names[0], number=len(names) - 1)
    )
