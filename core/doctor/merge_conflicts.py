"""Reports conflict copies from Syncthing, Dropbox and Nextcloud, and the marks of an unfinished merge."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lamina.core.checks.finding import Finding, FindingPlace, Fix, Severity
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.sync.merging.git_steps import git_steps
from lamina.core.sync.merging.merge_file import HERE, THERE
from lamina.core.sync.merging.unfinished import UnfinishedMerge, unfinished_merges
from lamina.core.text.conflict_marks import original_of, read_marks
from lamina.core.workspace.layer import Layer

_HAS_MARKS = to_translate("has the marks of an unfinished merge")


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each conflict copy and unfinished merge."""
    yield from _conflicts_in_personal_files(memory)
    if steps := git_steps(memory):
        message = tr("is merged, but git does not know yet. {steps}", steps=steps)
        yield Finding("conflict", Severity.WARNING, steps.names[0], 1, message, "git")
    merged_into: set[Path] = set()
    for leftover in unfinished_merges(memory):
        name, question = memory.workspace.name_of(leftover.copy or leftover.path), leftover.merging.question
        # Each fix starts from the file as it is now, so a second one has to wait for the first.
        fixes = _fixes_for_conflict(leftover, is_first=leftover.path not in merged_into)
        merged_into.add(leftover.path)
        if leftover.copy is None:
            yield Finding("conflict", Severity.ERROR, name, leftover.line, tr(_HAS_MARKS), "marks", fixes=fixes)
            continue
        how = (
            tr_count(
                "; they disagree in {count:,} place", "; they disagree in {count:,} places", len(question.disputes)
            )
            if question.disputes
            else ""
        )
        message = tr("is a conflict copy of {name}", name=question.name) + (
            tr(", which is gone") if leftover.seen is None else how
        )
        related = (
            () if leftover.seen is None else (FindingPlace(question.name, 1, tr("The file that it was copied from")),)
        )
        yield Finding("conflict", Severity.ERROR, name, 1, message, "copy", related, fixes)


def _conflicts_in_personal_files(memory: Memory) -> Iterator[Finding]:
    """Yield findings for conflicts in Claude's auto memory. They have no fix: only the user edits it."""
    for document in (memory.read(file) for file in memory.files(Layer.PERSONAL) if file.outside and not file.private):
        if original := original_of(document.path.name):
            yield Finding(
                "conflict",
                Severity.WARNING,
                document.name,
                1,
                tr("is a conflict copy of {name}", name=original),
                "copy",
            )
        elif marked := read_marks(document.page.text):
            yield Finding("conflict", Severity.ERROR, document.name, marked.line, tr(_HAS_MARKS), "marks")


def _fixes_for_conflict(leftover: UnfinishedMerge, *, is_first: bool) -> tuple[Fix, ...]:
    name, question = leftover.path.name, leftover.merging.question
    if leftover.seen is None:
        return (Fix(tr("Rename the copy to {name}", name=name), leftover.stage),)
    if leftover.other_entry:
        return (
            Fix(tr("Give each of the two entries in {name} its own file", name=name), leftover.stage, automatic=True),
        )
    if not question.disputes:
        adds_nothing = leftover.merging.result(()) == leftover.seen
        title = (
            tr("Delete the copy of {name}, which adds nothing", name=name)
            if adds_nothing
            else tr("Merge the copy into {name}", name=name)
        )
        title = title if leftover.copy else tr("Take the marks out of {name}, keeping both sides", name=name)
        return (Fix(title, leftover.stage, automatic=(adds_nothing or not leftover.copy) and is_first),)
    both = (
        []
        if leftover.merging.is_either_or
        else [Fix(tr("Merge {name}, keeping both versions", name=name), leftover.stage)]
    )
    count = len(question.disputes)
    one_side = (
        Fix(
            tr("Merge {name}, keeping {side} where they disagree", name=name, side=side),
            partial(leftover.stage, choices=[keep] * count),
        )
        for side, keep in zip(question.sides, (HERE, THERE), strict=True)
    )
    return (*both, *one_side)
