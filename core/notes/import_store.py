"""Bringing a vector store's memories in as notes. One that the gate refuses is left out, and said to be."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.clashes import find_clashes
from lamina.core.checks.compare import contradiction
from lamina.core.checks.gate import checked_change_set
from lamina.core.checks.resolve import Resolution, UnresolvedClash, resolve_clashes
from lamina.core.checks.shortlist import Shortlist
from lamina.core.layers.archive import add_to_archive
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import body_of
from lamina.core.layers.notes.index import update_indexes
from lamina.core.layers.notes.places import notes
from lamina.core.layers.notes.writer import TYPES, Filing, NoteWriter
from lamina.core.layers.superseded import RECORD_NAME, is_marked_superseded, without_superseded_mark
from lamina.core.messages import tr, tr_count
from lamina.core.notes.store_formats import Memo
from lamina.core.privacy.credentials import find_credentials
from lamina.core.privacy.sensitivity import TAGS, Sensitivity, level_named, with_its_own_tag
from lamina.core.text.dates.relative import absolute_dates
from lamina.core.text.display import one_line
from lamina.core.text.splice import split_lines
from lamina.core.text.words import fingerprint
from lamina.core.workspace.layer import Layer

_ONE_STATEMENT = 300


def plan_import(
    memory: Memory,
    memos: Sequence[Memo],
    filing: Filing,
    sensitivity: Sensitivity,
    resolution: Resolution | None = None,
) -> ChangeSet:
    """Plan to add the records of a store's export as notes."""
    importer = _Importer(memory, filing, sensitivity, resolution)
    for memo in memos:
        importer.take(memo)
    importer.warn_of_disputes()
    update_indexes(importer.staging, memory)
    return checked_change_set(
        importer.staging, memory, tr_count("Import {count:,} note", "Import {count:,} notes", len(importer.written))
    )


class _Importer:
    """Stages a store's records as notes, one at a time."""

    def __init__(self, memory: Memory, filing: Filing, sensitivity: Sensitivity, resolution: Resolution | None) -> None:
        self._memory, self._filing, self._sensitivity, self._resolution = memory, filing, sensitivity, resolution
        self.staging = Staging(memory.workspace)
        self._writer = NoteWriter(self.staging, memory)
        self.written: list[tuple[str, Path, Sensitivity]] = []
        self._stored: dict[tuple[str, bool], Path] = {}
        for note in notes(memory):
            page = self.staging.page(note.path) if note.is_secret else note.page
            self._stored[fingerprint(body_of(page)), note.sensitivity.is_restricted] = note.path

    def take(self, memo: Memo) -> None:
        """Stage one record as a note, or warn of why it is left out."""
        level, day = self._sensitivity_of_record(memo), memo.day or clock.today()
        text = absolute_dates("\n".join(split_lines(memo.text)), day)
        key = (fingerprint(text), level.is_restricted)
        found = find_credentials("\n".join([text, memo.title, *memo.tags]), self._memory.harmless)
        if not text:
            self.staging.warn(
                "unreadable", None, tr("Record {number} has no text, so it is left out.", number=memo.number)
            )
        elif found:
            message = tr(
                "Record {number} holds what looks like a credential ({kind}, {fingerprint}), so it is left out.",
                number=memo.number,
                kind=tr(found[0].kind),
                fingerprint=found[0].fingerprint,
            )
            self.staging.warn("secret", None, message)
        elif is_marked_superseded(text) or "superseded" in map(str.lower, memo.tags):
            self._archive_superseded_record(memo, text, level, day)
        elif key in self._stored:
            self.staging.warn(
                "duplicate", self._stored[key], tr("has record {number}, so it is not added again", number=memo.number)
            )
        elif self._try_to_admit(memo, text, level):
            kind = self._filing.type or (memo.type.lower() if memo.type.lower() in TYPES else None)
            filing = self._filing._replace(title=memo.title or None, type=kind, tags=memo.tags)
            self._stored[key] = self._writer.add(text, filing, level, day)
            self.written.append((text, self._stored[key], level))

    def warn_of_disputes(self) -> None:
        """Warn of imported records that contradict each other. Both are kept, and the doctor asks which holds."""
        said = [each for each in self.written if len(each[0]) < _ONE_STATEMENT and not each[2].is_restricted]
        shortlist = Shortlist([text for text, _, _ in said])
        pairs = ((a, b) for b in range(len(said)) for a, _ in shortlist.nearest(b, 4) if a < b)
        disputes = {b: (a, why) for a, b in pairs if (why := contradiction(said[b][0], said[a][0]))}
        for later, (earlier, why) in disputes.items():
            other = self._memory.workspace.name_of(said[earlier][1])
            message = tr(
                "contradicts {other} with {why}; both are kept, and the doctor offers to resolve it",
                other=other,
                why=tr(why),
            )
            self.staging.warn("contradiction", said[later][1], message)

    def _sensitivity_of_record(self, memo: Memo) -> Sensitivity:
        """Return a record's sensitivity. It can make itself stricter than was asked, never more public."""
        named = [stated if stated in TAGS else "PRIVATE" for stated in map(str.upper, memo.sensitivities) if stated]
        listed = filter(None, (level_named(tag.rpartition(":")[2].strip(" #")) for tag in memo.tags))
        return with_its_own_tag(memo.text, max([self._sensitivity, *listed, *(Sensitivity[name] for name in named)]))

    def _try_to_admit(self, memo: Memo, text: str, level: Sensitivity) -> bool:
        """Resolve a record's clashes with the memory, or warn of them. Return True if it may be added."""
        if level is Sensitivity.SECRET:
            return True
        clashes = find_clashes(self._memory, text, Layer.NOTES, restricted=level.is_restricted)
        # For a whole file, --supersede must not replace all that merely resembles a record.
        resolution = self._resolution if clashes and clashes[0].check == "contradiction" else None
        try:
            return resolve_clashes(self.staging, text, clashes, resolution, lambda _: False)
        except UnresolvedClash as refusal:
            notice = refusal.clashes[0].notice
            message = tr("{message}, so record {number} is left out", message=notice.message, number=memo.number)
            self.staging.warn("contradiction", refusal.clashes[0].stored.document.path, message, notice.line)
            return False

    def _archive_superseded_record(self, memo: Memo, text: str, level: Sensitivity, day: date) -> None:
        line = f"- [SUPERSEDED {day}] {one_line(without_superseded_mark(text))}"
        if not any(line in document.page.text for document in self._memory.documents(Layer.ARCHIVE)):
            lines = [f"## {clock.today()}: imported", "", line, "  - Reason: marked as superseded in the store"]
            add_to_archive(self.staging, f"{RECORD_NAME}-imports", "Superseded", level, lines, self._memory.root)
        self.staging.warn(
            "superseded",
            None,
            tr("Record {number} is marked as superseded, so the archive has it.", number=memo.number),
        )
