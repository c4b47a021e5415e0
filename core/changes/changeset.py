"""A change set: what each file holds now, and what it will hold."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from lamina.core.errors import Notice
from lamina.core.messages import tr
from lamina.core.privacy.credentials import MASK, find_credentials
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of_text
from lamina.core.text.decoding import Decoded, decode
from lamina.core.text.diff import unified

Action = Literal["create", "edit", "delete", "move"]


@dataclass(frozen=True)
class Change:
    """One file's bytes before and after. `None` stands for a file that does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None
    mode: int | None = None
    """The permissions to give the file if it has to be created."""
    partner: Path | None = None
    """The other end of a move, which is a deletion and a creation."""

    @cached_property
    def texts(self) -> tuple[Decoded, Decoded]:
        """The text before and after, which is empty where there is no file."""
        return decode(self.before or b""), decode(self.after or b"")

    @cached_property
    def sensitivities(self) -> list[Sensitivity]:
        """The tag of each version that exists, the earlier first."""
        sides = zip((self.before, self.after), self.texts, strict=True)
        return [sensitivity_of_text(decoded.text) for content, decoded in sides if content is not None]

    @property
    def sensitivity(self) -> Sensitivity:
        """The sensitivity tag that the file will have; if it is deleted, the one that it had."""
        return self.sensitivities[-1] if self.sensitivities else Sensitivity.INTERNAL

    def reversed(self) -> "Change":
        """Return the change that undoes this one."""
        return Change(self.path, self.after, self.before, self.mode, self.partner)


@dataclass(frozen=True)
class FileDiff:
    """One file's change, as the diff that the user sees."""

    path: str
    action: Action
    lines: tuple[str, ...]
    moved_from: str | None = None

    @property
    def added(self) -> int:
        """The number of added lines."""
        return sum(line.startswith("+") for line in self.lines)

    @property
    def removed(self) -> int:
        """The number of removed lines."""
        return sum(line.startswith("-") for line in self.lines)

    @property
    def diff(self) -> str:
        if self.moved_from:
            edit = (f"--- a/{self.moved_from}", f"+++ b/{self.path}", *self.lines) if self.lines else ()
            return "".join(f"{line}\n" for line in (f"rename from {self.moved_from}", f"rename to {self.path}", *edit))
        old = "/dev/null" if self.action == "create" else f"a/{self.path}"
        new = "/dev/null" if self.action == "delete" else f"b/{self.path}"
        return "\n".join((f"--- {old}", f"+++ {new}", *self.lines, ""))


@dataclass(frozen=True)
class ChangeSet:
    title: str
    root: Path
    changes: tuple[Change, ...] = ()
    warnings: tuple[Notice, ...] = ()
    tags: Mapping[str, list[str]] = field(default_factory=dict)
    """What later flows need to know about this one. Kept in the history."""
    reverses: str | None = None
    """The history entry that this undoes, or redoes."""
    undoing: bool = False

    @cached_property
    def diffs(self) -> tuple[FileDiff, ...]:
        paths = {change.path: change for change in self.changes}
        diffs = []
        for change in self.changes:
            if change.partner is None or change.partner not in paths:
                diffs.append(FileDiff(self.name_of(change.path), _create_edit_or_delete(change), _diff_lines(change)))
            elif change.after is not None:
                edit = Change(change.path, paths[change.partner].before, change.after)
                lines = () if edit.before == edit.after else _diff_lines(edit)
                diffs.append(FileDiff(self.name_of(change.path), "move", lines, self.name_of(change.partner)))
        return tuple(diffs)

    @property
    def place(self) -> Path:
        """The folder that the changes are in: the workspace, or their common parent if all are outside it."""
        inside = not self.changes or any(change.path.is_relative_to(self.root) for change in self.changes)
        return self.root if inside else Path(os.path.commonpath([each.path.parent for each in self.changes]))

    def name_of(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()


def _create_edit_or_delete(change: Change) -> Action:
    return "create" if change.before is None else "delete" if change.after is None else "edit"


def _diff_lines(change: Change) -> tuple[str, ...]:
    """Return a change's diff lines, hiding SECRET text and masking credentials that the file already had."""
    before, after = change.texts
    if before.binary or after.binary:
        return (tr("(binary, {number:,} bytes)", number=len(change.after or change.before or b"")),)
    if Sensitivity.SECRET in change.sensitivities:
        return (tr("(tagged SECRET, so its text is not shown)"),)
    lines = tuple(unified(before.text, after.text))
    # Diffs end up in logs. A credential that is being added is shown, since nothing is stored unseen.
    is_being_masked = after.text.count(MASK) > before.text.count(MASK)
    for found in find_credentials(before.text):
        for secret in filter(str.strip, before.text[found.start : found.stop].splitlines()):
            lines = tuple(line.replace(secret, "[credential]" if is_being_masked else MASK) for line in lines)
    return lines
