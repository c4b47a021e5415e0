"""Merges that another tool left unfinished: conflict copies, and conflict marks in a file."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes import disk
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.conflict import MergeQuestion
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set, layer_for
from lamina.core.errors import UserError
from lamina.core.layers.journal.naming import holds_several_entries, twin_names
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.writer import TAGGABLE_LAYERS
from lamina.core.layers.shareable import is_record, records
from lamina.core.layers.status.current import MARKER
from lamina.core.messages import tr
from lamina.core.notes.edit import Edit, stage_edit
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of_text
from lamina.core.sync.merging.merge_file import HERE, THERE, Merging, Style, line_by_line, merge_versions
from lamina.core.text.conflict_marks import original_of, read_marks
from lamina.core.text.decoding import decode
from lamina.core.text.merge import Choice
from lamina.core.text.regex import regex
from lamina.core.workspace.layer import Layer

_STAMP = regex(r"<!-- lamina: written .*-->")


class UnfinishedMerge(NamedTuple):
    """A conflict copy, or a file with conflict marks, and the merge that resolves it."""

    memory: Memory
    path: Path
    seen: bytes | None
    """None if only the copy is left."""
    merging: Merging
    line: int = 1
    copy: Path | None = None
    copied: bytes | None = None
    other_entry: bytes | None = None
    """A second journal entry that was given the same file name. It gets a file of its own."""

    def stage(self, staging: Staging, choices: Sequence[Choice] = ()) -> None:
        """Stage the merged file, and delete the copy. If either has changed since, applying is a conflict."""
        if self.merging.is_either_or and not {HERE, THERE} & set(choices):
            raise UserError(
                tr("{name} cannot be merged line by line.", name=self.path.name),
                hint=tr("Keep one of the two versions."),
            )
        if self.copy and self.seen is None:
            staging.move(self.copy, self.path)
            return
        real = staging.workspace.writable(self.path)
        staging.start_from(real, self.seen)
        staging.delete(real)
        staging.create(real, merged := self.merging.result(choices) or b"")
        if self.other_entry:
            twins = map(staging.workspace.locate, twin_names(staging.workspace.name_of(self.path)))
            staging.create(next(twin for twin in twins if not staging.exists(twin)), self.other_entry)
        if self.copy:
            staging.start_from(self.copy, self.copied)
            staging.delete(self.copy)
        if merged != self.seen:
            self._move_out_if_restricted(staging, sensitivity_of_text(decode(merged).text))

    def _move_out_if_restricted(self, staging: Staging, level: Sensitivity) -> None:
        """Move a merged file that is restricted to the private folder. An unknown tag is left to the doctor."""
        document = self.memory.at(self.path)
        is_movable = document and document.layer in TAGGABLE_LAYERS and not self.path.is_symlink()
        if document and is_movable and level.is_restricted and level is not Sensitivity.UNREADABLE:
            stage_edit(staging, self.memory, document, Edit(sensitivity=level))


def unfinished_merges(memory: Memory) -> Iterator[UnfinishedMerge]:
    """Yield every unfinished merge in the memory."""
    for path in _files_that_may_have_conflicts(memory):
        with suppress(UserError):  # what cannot be read is a finding of its own
            if found := unfinished_merge_at(memory, path):
                yield found


def unfinished_merge_at(memory: Memory, path: Path) -> UnfinishedMerge | None:
    """Return the unfinished merge for this conflict copy or file with marks, or None if it is neither."""
    workspace = memory.workspace

    def read(file: Path) -> bytes | None:
        return disk.read(workspace.writable(file), workspace.name_of(file))

    if (content := read(path)) is None:
        return None
    if original := original_of(path.name):
        name, seen = workspace.name_of(path.with_name(original)), read(path.with_name(original))
        style = Style.LOG if seen is None or Style.of(layer_for(memory, name)) is Style.LOG else Style.COPY
        merging = merge_versions(name, None, seen, content, style, (tr("the file's"), tr("the copy's")))
        return UnfinishedMerge(memory, path.with_name(original), seen, merging, 1, path, content)
    decoded, name = decode(content), workspace.name_of(path)
    if (marked := read_marks(decoded.text)) is None or decoded.encoding.encode(decoded.text) != content:
        return None
    count = len(marked.merged.disputes)
    upper, lower = (decoded.encoding.encode(marked.merged.text([side] * count)) for side in (HERE, THERE))
    if is_record(name):  # one side after the other would not parse
        return UnfinishedMerge(
            memory, path, content, merge_versions(name, None, upper, lower, Style.PROSE, marked.sides), marked.line
        )
    layer = layer_for(memory, name)
    if layer is Layer.JOURNAL and not holds_several_entries(path) and _are_two_entries(upper, lower):
        kept = Merging(MergeQuestion(name, (), marked.sides), lambda _: upper)
        return UnfinishedMerge(memory, path, content, kept, marked.line, other_entry=lower)
    # Git's marks cut across headings and entries, so one side after the other would put items under the wrong ones.
    if layer is Layer.STATUS and MARKER in decoded.text:
        merging = merge_versions(name, None, upper, lower, Style.SESSIONS, marked.sides)
    elif Style.of(layer) is Style.LOG:
        merging = merge_versions(name, None, upper, lower, Style.LOG, marked.sides)
    else:
        merging = line_by_line(name, marked.sides, marked.merged, decoded.encoding, upper, lower)
    return UnfinishedMerge(memory, path, content, merging, marked.line)


def plan_merge(memory: Memory, leftover: UnfinishedMerge, choices: Sequence[Choice]) -> ChangeSet:
    staging = Staging(memory.workspace)
    leftover.stage(staging, choices)
    return checked_change_set(staging, memory, tr("Merge {name}", name=leftover.path.name))


def _are_two_entries(upper: bytes, lower: bytes) -> bool:
    """True if the sides are different journal entries: both have wrap-up stamps, and none in common."""
    ours, theirs = (set(_STAMP.findall(decode(side).text)) for side in (upper, lower))
    return bool(ours and theirs) and not ours & theirs


def _files_that_may_have_conflicts(memory: Memory) -> list[Path]:
    workspace = memory.workspace
    ours = [file for file in memory.discovery.files if not file.outside or file.private]
    known = {file.path for file in ours} | set(records(memory).values())
    # An exercise may be about merging, and a session may show one.
    edited = (file for file in ours if file.layer not in (Layer.EXERCISE, Layer.SESSIONS))
    documents = (memory.read(file) for file in edited if not file.name.startswith(".lamina/archive/exercises/"))
    found = [
        document.path
        for document in documents
        if document.is_prose and (document.is_secret or read_marks(document.page.text))
    ]
    found += records(memory).values()
    for folder in memory.discovery.folders:
        if workspace.holds(folder) or folder.is_relative_to(workspace.private_notes):
            for name in _sorted_file_names(folder):
                if (original := original_of(name)) and known & {folder / original, folder / name}:
                    found.append(folder / name)
    return list(dict.fromkeys(found))


def _sorted_file_names(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
