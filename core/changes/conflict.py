"""Files that changed after a change set was planned, and merging the two versions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes import disk
from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.merge import Choice, Dispute, Keep, Merged, merge
from lamina.core.text.splice import lines_with_ends
from lamina.core.workspace.workspace import Workspace


class MergeQuestion(NamedTuple):
    """The places in one file where two versions disagree, as a person is asked about them."""

    name: str
    disputes: Sequence[Dispute]
    sides: tuple[str, str]
    """What to call the version on disk, and the other."""
    missing: tuple[bool, bool] = (False, False)
    """Whether each has no such file."""
    by_line: bool = True
    """False where only whole versions can be chosen, or the text may not be shown."""


def is_hidden(*versions: bytes | None) -> bool:
    """True if any version is binary or SECRET, so that its text must not be shown."""
    texts = (decode(version or b"") for version in versions)
    return any(each.binary or sensitivity_of(Markdown(each.text)) is Sensitivity.SECRET for each in texts)


@dataclass(frozen=True)
class FileConflict:
    """A planned change, and what its file holds instead of what the plan expected."""

    change: Change
    current: bytes | None
    name: str

    @cached_property
    def merged(self) -> Merged | None:
        """The three-way merge of the file and the plan. None if the file is gone, to be deleted or not text."""
        if self.current is None or self.change.after is None:
            return None
        base, theirs, ours = (decode(side) for side in (self.change.before or b"", self.current, self.change.after))
        if theirs.binary or ours.binary or theirs.encoding.encode(theirs.text) != self.current:
            return None
        return merge(base.text, theirs.text, ours.text)

    @cached_property
    def disputes(self) -> list[Dispute]:
        """The places where the file and the plan disagree. Binary and SECRET text is left out."""
        if self.current == self.change.after:
            return []
        sides = (self.change.before, self.current, self.change.after)
        hidden = is_hidden(*sides)
        if self.merged is not None:
            return [Dispute((), (), ()) if hidden else dispute for dispute in self.merged.disputes]
        return [Dispute(*(() if hidden else tuple(lines_with_ends(decode(side or b"").text)) for side in sides))]

    @property
    def question(self) -> MergeQuestion:
        """The disputes, as the question to put to the user."""
        missing = (self.current is None, self.change.after is None)
        by_line = self.merged is not None and not is_hidden(self.change.before, self.current, self.change.after)
        return MergeQuestion(self.name, self.disputes, (tr("the file's"), tr("Lamina's")), missing, by_line)

    def resolved(self, choices: Sequence[Choice] = ()) -> Change:
        """Return the change merged with the file's current text. Without choices, both sides' text is kept."""
        if self.merged is not None and self.current is not None:
            after: bytes | None = decode(self.current).encoding.encode(self.merged.text(choices))
        elif choices and choices[0] is not Keep.BOTH:
            after = self.change.after if choices[0] is Keep.OURS else self.current
        else:
            after = self.change.after if self.current is None else self.current
        return replace(self.change, before=self.current, after=after, partner=None)


class Conflict(UserError):
    """Raised when files changed between planning a change set and applying it."""

    def __init__(self, change_set: ChangeSet, clashes: list[FileConflict]) -> None:
        names = ", ".join(clash.name for clash in clashes)
        if change_set.reverses is None:
            message = tr("{names} changed while you were reviewing. Nothing was written.", names=names)
        else:
            message = tr("{names} was edited later, in the same place. Nothing was written.", names=names)
        super().__init__(message)
        self.change_set = change_set
        self.clashes = clashes

    @property
    def questions(self) -> list[MergeQuestion]:
        return [clash.question for clash in self.clashes]

    def answered(self, answers: Mapping[str, Sequence[Choice]]) -> ChangeSet:
        """Return the change set merged by the user's answers, which are keyed by file name."""
        return self.merged({clash.change.path: answers.get(clash.name, ()) for clash in self.clashes})

    def merged(self, choices: Mapping[Path, Sequence[Choice]] | None = None) -> ChangeSet:
        """Return the change set with each conflicting change merged into its file's current text."""
        resolved = {
            clash.change.path: clash.resolved((choices or {}).get(clash.change.path, ())) for clash in self.clashes
        }
        changes = [resolved.get(change.path, change) for change in self.change_set.changes]
        changes = [replace(change, partner=None) if change.partner in resolved else change for change in changes]
        return replace(self.change_set, changes=tuple(change for change in changes if change.before != change.after))


def stale_changes(workspace: Workspace, change_set: ChangeSet) -> list[FileConflict]:
    """Return a conflict for each file that no longer holds what the plan expected."""
    clashes = []
    for change in change_set.changes:
        name = workspace.name_of(change.path)
        if (current := disk.read(workspace.writable(change.path), name)) != change.before:
            clashes.append(FileConflict(change, current, name))
    return clashes
