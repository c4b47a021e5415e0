"""What is left to do by hand in claude.ai, which Lamina cannot reach."""

from collections.abc import Collection, Iterable

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.checks.originals import confirmed_originals
from lamina.core.layers.exercise import (
    Errand,
    ExerciseRecord,
    exercise_record,
    is_a_course,
    stage_record,
    staged_record,
)
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import project_md_document
from lamina.core.messages import to_translate, tr
from lamina.core.text.words import fingerprint

# Files are removed first, since the next exercise's may have the same names.
_WORDING = {
    "paste": to_translate("Paste {file} into the Project's instructions"),
    "remove": to_translate("Remove {file} from the Project's files"),
    "upload": to_translate("Upload {file} to the Project's files"),
    "install": to_translate("Upload {file} under Customize > Skills"),
}


def checklist(memory: Memory) -> list[Errand]:
    """Return the errands in the order to do them. A PDF of original pages is among them once it is confirmed."""
    record = exercise_record(memory)
    waiting = [each.file for each in confirmed_originals(memory) if each.file not in record.uploaded]
    originals = [Errand("upload", name, record.title) for name in waiting if is_a_course(memory)]
    return [errand for action in _WORDING for errand in (*record.checklist, *originals) if errand.action == action]


def wording_of(errand: Errand) -> str:
    """Return an errand as a sentence for a person."""
    return tr(_WORDING[errand.action], file=errand.file)


def add_errands(memory: Memory, record: ExerciseRecord, action: str, title: str, names: Iterable[str]) -> None:
    """Put errands on the record's checklist, if the project is a course in claude.ai."""
    if is_a_course(memory):
        record.checklist += [
            errand for name in names if (errand := Errand(action, name, title)) not in record.checklist
        ]


def ask_for_instructions(memory: Memory, record: ExerciseRecord) -> None:
    """Put PROJECT.md on the checklist, unless the Project's instructions have it as it is now."""
    document = project_md_document(memory)
    if document and not document.sensitivity.is_restricted and fingerprint(document.page.text) != record.instructions:
        add_errands(memory, record, "paste", "", [document.name])


def plan_tick(memory: Memory, done: Collection[Errand]) -> ChangeSet:
    """Plan to take these errands off the checklist, and to note what the Project now has."""
    staging = Staging(memory.workspace)
    if done:
        record = staged_record(staging)
        record.checklist = [errand for errand in record.checklist if errand not in done]
        record.uploaded = tuple(sorted({*record.uploaded, *(each.file for each in done if each.action == "upload")}))
        if any(each.action == "paste" for each in done) and (document := project_md_document(memory)):
            record.instructions = fingerprint(document.page.text)
        stage_record(staging, record)
    return checked_change_set(staging, memory, tr("Tick off the claude.ai checklist"))
