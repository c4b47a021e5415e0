"""Syncing a skill to Claude Code's folder. An edit made there is never overwritten unasked."""

import hashlib
import os
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes import disk
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.history import History
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.errors import Notice, Refusal, UserError
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill, skill_name
from lamina.core.messages import tr, tr_count
from lamina.core.skills.contents import MAIN, SkillContents, files_under, shipped_parts
from lamina.core.skills.header_rules import header_faults
from lamina.core.skills.validate import STAYS_BEHIND, left_behind
from lamina.core.text.decoding import decode
from lamina.core.text.merge import merge
from lamina.core.text.safe_names import is_safe


class CopyEdits(StrEnum):
    """What to do with edits that were made in Claude Code's copy."""

    BRING_BACK = "bring-back"
    OVERWRITE = "overwrite"


class Difference(NamedTuple):
    """A file that differs between the project's skill and Claude Code's copy."""

    name: str
    ours: bytes | None
    theirs: bytes | None
    base: str | None
    """The digest of what the last sync left."""

    @property
    def is_edited_there(self) -> bool:
        """True if the file was changed in Claude Code's copy since the last sync."""
        return self.theirs is not None and _short_hash(self.theirs) != self.base


class EditedThere(Refusal):
    """The refusal to sync over a copy that was edited in Claude Code's folder."""

    def __init__(self, folder: Path, edited: list[Difference]) -> None:
        notices = [
            Notice("conflict", str(folder / each.name), 1, tr("was edited since the last sync")) for each in edited
        ]
        names = ", ".join(each.name for each in edited[:5]) + (
            tr(" and {number} more", number=len(edited) - 5) if len(edited) > 5 else ""
        )
        what = tr("Claude Code's copy in {folder} was edited: {names}", folder=folder, names=names)
        if is_foreign_skill_copy(edited):
            what = tr(
                "{folder} holds a skill that was not synced from here, and it differs: {names}",
                folder=folder,
                names=names,
            )
        super().__init__(tr("{what}. Nothing was written.", what=what), notices)


def is_foreign_skill_copy(edited: list[Difference]) -> bool:
    """True if the copy was never synced from here: it was made by hand, or is another project's skill."""
    return any(each.name == MAIN and each.base is None for each in edited)


def copy_folder(memory: Memory, skill: Skill) -> Path:
    """Return the folder of this skill's copy in Claude Code."""
    name = skill_name(memory.read(skill.file)) if skill.folder == memory.root else skill.folder.name
    if "/" in name or name.startswith(".") or not is_safe(name) or name in ("synced", "learned", "lamina"):
        raise UserError(
            tr("“{name}” cannot be the name of a skill's folder.", name=name),
            hint=tr("Rename it in {name}.", name=skill.file.name),
        )
    return memory.workspace.homes.claude / "skills" / name


def differences(memory: Memory, skill: Skill, contents: SkillContents) -> list[Difference]:
    """Return the files that differ between the project's skill and Claude Code's copy."""
    folder = copy_folder(memory, skill)
    if os.path.realpath(folder) == os.path.realpath(skill.folder):
        return []
    ours, base = {file.name: file.content for file in contents.files}, _digests_at_last_sync(memory, folder)
    tops = shipped_parts(memory, skill, folder)
    there = (path.relative_to(folder).as_posix() for top in tops for path in files_under(top) if not path.is_symlink())
    every = (
        Difference(name, ours.get(name), disk.read(folder / name, str(folder / name)), base.get(name))
        for name in dict.fromkeys([*ours, *there, *base])
    )
    return [each for each in every if each.ours != each.theirs]


def plan_sync(memory: Memory, skill: Skill, contents: SkillContents, edits: CopyEdits | None = None) -> ChangeSet:
    """Plan to make Claude Code's copy match the skill. `edits` says what to do with edits made there."""
    staging, folder = Staging(memory.workspace), copy_folder(memory, skill)
    if skill.file.outside:
        raise UserError(tr("{name} is Claude Code's own copy, and this project has no other.", name=skill.file.name))
    for notice in contents.left_out:
        if notice.path == skill.file.name:
            raise UserError(f"{notice}.")
        staging.warn(notice.check, memory.workspace.locate(notice.path), notice.message)
    for remark in (each for each in left_behind(memory, skill) if each.subject == STAYS_BEHIND):
        staging.warn(remark.check, memory.workspace.locate(remark.path), remark.message)
    staging.reach(folder)
    different = differences(memory, skill, contents)
    edited = [each for each in different if each.is_edited_there]
    if edited and edits is None:
        raise EditedThere(folder, edited)
    programs, result = {f.name for f in contents.files if f.is_a_program}, {f.name: f.content for f in contents.files}
    for each in different:
        content, own = each.ours, skill.file.path if each.name == MAIN else skill.folder / each.name
        if each.is_edited_there and edits is CopyEdits.BRING_BACK:
            if each.ours is None and staging.exists(own):
                staging.warn("conflict", folder / each.name, tr("is not brought back over a file that stays here"))
                continue
            result[each.name] = content = _merge_copy_edits(staging, memory, folder, each)
            staging.put(own, content)
        if content is None:
            staging.delete(folder / each.name)
        else:
            staging.put(folder / each.name, content, 0o755 if each.name in programs else None)
    staging.tags[_history_tag(folder)] = [f"{_short_hash(content)} {name}" for name, content in result.items()]
    title = tr("Sync {name} to Claude Code", name=folder.name)
    if edited and edits is CopyEdits.BRING_BACK:
        title = tr_count(
            "Sync {name} to Claude Code, bringing back {count:,} file",
            "Sync {name} to Claude Code, bringing back {count:,} files",
            len(edited),
            name=folder.name,
        )
    return checked_change_set(staging, memory, title)


def _merge_copy_edits(staging: Staging, memory: Memory, folder: Path, each: Difference) -> bytes:
    """Return a file with the edits from Claude Code's copy. If both sides changed it, the text of both is kept."""
    assert each.theirs is not None
    if each.ours is None or _short_hash(each.ours) == each.base:
        return each.theirs
    ours, theirs = decode(each.ours), decode(each.theirs)
    if ours.binary or theirs.binary:
        raise UserError(
            tr("{name} was changed in both places, and is not text.", name=each.name), hint=tr("Delete one of the two.")
        )
    base = _text_at_last_sync(memory, folder, each)
    if base is None:  # the lines that they have in common
        shared = set(theirs.text.splitlines(keepends=True))
        base = "".join(line for line in ours.text.splitlines(keepends=True) if line in shared)
    merged = merge(base, ours.text, theirs.text)
    if each.name == MAIN and any(fault.is_a_repeated_key for fault in header_faults(merged.text(), None)):
        hint = tr("Make those lines the same in both, or overwrite the copy.")
        raise UserError(
            tr("The frontmatter of {folder} was changed both there and here.", folder=folder / MAIN), hint=hint
        )
    if merged.disputes:
        staging.warn(
            "conflict", folder / each.name, tr("was changed in the same place here and there; both texts are kept")
        )
    return ours.encoding.encode(merged.text())


def _digests_at_last_sync(memory: Memory, folder: Path) -> dict[str, str]:
    """Return each file's hash at the last sync. The undo history keeps them, so undoing a sync takes them back."""
    entries = History(memory.workspace).tagged(_history_tag(folder))
    listed = next((entry.tags[_history_tag(folder)] for entry in entries if not entry.undone), [])
    return {name: digest for digest, _, name in (line.partition(" ") for line in listed)}


def _text_at_last_sync(memory: Memory, folder: Path, each: Difference) -> str | None:
    history, name = History(memory.workspace), memory.workspace.name_of(folder / each.name)
    for entry in (entry for entry in history.entries() if name in entry.paths):
        for change in history.change_set(entry.id).changes:
            if change.after is not None and _short_hash(change.after) == each.base:
                return decode(change.after).text
    return None


def _history_tag(folder: Path) -> str:
    return f"skill copy {folder.name}"


def _short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
