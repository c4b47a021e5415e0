"""Reports notes with no tag, and files that are not where their tag says they belong."""

from collections.abc import Iterator, Sequence
from functools import partial

from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Finding, FindingPlace, Fix, Severity
from lamina.core.layers.agents_export import stage_export
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.places import (
    Misplaced,
    is_a_page,
    is_an_entry,
    is_subagent_memory,
    is_untagged,
    misplaced,
    notes,
    stated_tag,
)
from lamina.core.layers.notes.text import with_tag
from lamina.core.layers.rules import agents_file, restricted_in_the_export
from lamina.core.messages import tr, tr_count
from lamina.core.notes.edit import Edit, stage_edit
from lamina.core.notes.relink import linking_to
from lamina.core.notes.traces import unlist
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.header_edits import line_of
from lamina.core.workspace.layer import Layer

_TAGGED = (Layer.NOTES, Layer.FACTS, Layer.LEARNINGS)


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield findings for untagged notes, misplaced files, and restricted text in an index or an export."""
    for layer in _TAGGED:
        for document in (each for each in memory.documents(layer) if each.sensitivity is not Sensitivity.UNREADABLE):
            if (layer is not Layer.NOTES or is_a_page(document.file)) and (
                fault := misplaced(memory.workspace, document)
            ):
                yield _misplaced_file_finding(memory, document, fault)
    yield from _still_listed(memory)
    if lines := restricted_in_the_export(memory):
        fix = Fix(tr("Export the rules again, without them"), partial(stage_export, memory=memory), automatic=True)
        message = tr_count(
            "has {count:,} line exported from rules that are restricted now",
            "has {count:,} lines exported from rules that are restricted now",
            len(lines),
        )
        yield Finding("sensitivity", Severity.ERROR, agents_file(memory), min(lines) + 1, message, "export", (), (fix,))
    yield from _unknown_tags(memory)
    yield from _untagged_notes(memory)


def _unknown_tags(memory: Memory) -> Iterator[Finding]:
    """Yield one finding for the files whose tag is none of Lamina's. It may be a slip, or the owner's own word."""
    own = (each for each in memory.documents() if not each.file.outside or each.file.private)
    current = (each for each in own if each.layer not in (Layer.ARCHIVE, Layer.EXERCISE))
    if not (unknown := [each for each in current if each.sensitivity is Sensitivity.UNREADABLE]):
        return
    first, *others = unknown
    message = tr("has an unknown sensitivity tag, so it counts as PRIVATE and Lamina keeps it from Claude")
    message += (
        tr_count("; the same goes for {count:,} other file", "; the same goes for {count:,} other files", len(others))
        if others
        else ""
    )
    fixes = tuple(
        Fix(_title_of_tagging_fix(memory, first, level), partial(_stage_retag, memory, first, level))
        for level in (Sensitivity.PRIVATE, Sensitivity.INTERNAL, Sensitivity.PUBLIC)
        if first.layer in _TAGGED
    )
    line, related = (line_of(first.page, "sensitivity") or 0) + 1, tuple(FindingPlace(e.name, 1) for e in others[:12])
    yield Finding("sensitivity", Severity.WARNING, first.name, line, message, "unknown", related, fixes)


def _untagged_notes(memory: Memory) -> Iterator[Finding]:
    """Yield one finding for the notes without a tag, in a project that tags its notes."""
    own = [each for each in notes(memory) if not is_subagent_memory(each.name) and not each.file.private]
    untagged = [each for each in own if is_untagged(each)]
    if not untagged or not any(line_of(each.page, "sensitivity") is not None for each in own):
        return
    first, others = untagged[0], untagged[1:]
    fixes = [
        Fix(_title_of_tagging_fix(memory, first, level), partial(_stage_retag, memory, first, level))
        for level in (Sensitivity.INTERNAL, Sensitivity.PRIVATE)
    ]
    message = tr("has no sensitivity tag, so it counts as INTERNAL")
    if others:
        fixes.append(
            Fix(
                tr("Tag all {number:,} untagged notes INTERNAL", number=len(untagged)),
                partial(_tag_all_internal, untagged),
            )
        )
        message += tr_count(
            "; the same goes for {count:,} other note", "; the same goes for {count:,} other notes", len(others)
        )
    related = tuple(FindingPlace(each.name, 1) for each in others[:12])
    yield Finding("sensitivity", Severity.NOTE, first.name, 1, message, "untagged", related, tuple(fixes))


def _misplaced_file_finding(memory: Memory, document: Document, fault: Misplaced) -> Finding:
    line, level = (line_of(document.page, "sensitivity") or 0) + 1, stated_tag(document)
    if fault is Misplaced.OUTSIDE:
        fix = Fix(tr("Move it into the project"), partial(_stage_retag, memory, document, level), automatic=True)
        message = tr("is tagged {name}, but is kept outside the project, where it counts as PRIVATE", name=level.name)
        return Finding("sensitivity", Severity.WARNING, document.name, line, message, "outside", fixes=(fix,))
    # Moving a file of many facts or lessons takes them all from Claude.
    fix = Fix(
        tr("Move it out of the project"), partial(_stage_retag, memory, document, None), document.layer is Layer.NOTES
    )
    message = tr("is tagged {name}, but is inside the project, where Claude and git can reach it", name=level.name)
    return Finding("sensitivity", Severity.ERROR, document.name, line, message, "inside", fixes=(fix,))


def _still_listed(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each open index that still lists a restricted note which is where it belongs."""
    restricted = (note for note in notes(memory) if note.sensitivity.is_restricted)
    for note in (note for note in restricted if note.file.private or memory.workspace.is_private_store):
        for source, line, _ in linking_to(memory, note):
            if is_an_entry(source, line) and not source.sensitivity.is_restricted and not source.file.outside:
                fix = Fix(
                    tr("Take the restricted note out of the index"), partial(unlist, memory=memory, note=note), True
                )
                message = tr("lists a restricted note, so Claude can read its title")
                yield Finding("sensitivity", Severity.WARNING, source.name, line, message, note.path.name, fixes=(fix,))


def _title_of_tagging_fix(memory: Memory, document: Document, level: Sensitivity) -> str:
    moves = level.is_restricted and not document.file.private and not memory.workspace.is_private_store
    return tr("Tag it {name}", name=level.name) + (tr(", and move it out of the project") if moves else "")


def _stage_retag(memory: Memory, document: Document, level: Sensitivity | None, staging: Staging) -> None:
    stage_edit(staging, memory, document, Edit(sensitivity=level))


def _tag_all_internal(untagged: Sequence[Document], staging: Staging) -> None:
    for note in untagged:
        staging.write(note.path, with_tag(staging.text(note.path), Sensitivity.INTERNAL))
