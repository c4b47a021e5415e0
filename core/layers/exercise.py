"""The one active exercise, and the record of it in `.lamina/exercise.json`."""

from dataclasses import asdict, dataclass, field, fields
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from lamina.core.errors import UserError
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.journal.entries import JournalEntry, entries
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.dates.parse import parse_moment
from lamina.core.text.splice import carry_over
from lamina.core.text.words import natural_order
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.patterns import ORIGINALS_SUFFIX
from lamina.core.workspace.records import EXERCISE_RECORD, parse_record, read_record, record_text
from lamina.core.workspace.storage import Record

if TYPE_CHECKING:
    from lamina.core.changes.staging import Staging


ORIGINAL_PAGE_TOKENS = 1_600
"""About what Claude pays to see one page of a PDF as a picture."""


@dataclass(frozen=True)
class Source:
    """A file that an exercise was loaded from. The record travels, so it has a hash of the path and not the path."""

    id: str
    pages: str = ""
    """Those that were taken, if not all."""
    page_count: int = 0


@dataclass(frozen=True)
class Originals:
    """A PDF in the exercise, with the source's pages whose text may not be faithful."""

    file: str
    pages: str
    page_count: int


@dataclass(frozen=True)
class Shelved:
    """A cleared exercise. `shelf` is its folder's name under `.lamina/archive/exercises/`."""

    title: str
    shelf: str
    loaded: str
    cleared: str
    summary: str = ""
    """The file that documents it."""
    added: tuple[str, ...] = ()
    """The lessons that it gave the skill."""
    tokens: int = 0
    skill_tokens: int = 0
    skill_lines: int = 0
    queued: str = ""
    sources: tuple[Source, ...] = ()
    originals: tuple[Originals, ...] = ()


@dataclass(frozen=True)
class Errand:
    """A task to do by hand in claude.ai.

    `action` is "paste" for the Project's instructions, "remove" or "upload" for its files, or "install" for a skill.
    """

    action: str
    file: str
    exercise: str


@dataclass
class ExerciseRecord:
    folder: str = ""
    title: str = ""
    loaded: str = ""
    summary: str = ""
    added: tuple[str, ...] = ()
    queued: str = ""
    """The ID that it had in the queue."""
    sources: tuple[Source, ...] = ()
    originals: tuple[Originals, ...] = ()
    uploaded: tuple[str, ...] = ()
    """Its files that were ticked off as being in the claude.ai Project."""
    instructions: str = ""
    """The fingerprint of PROJECT.md when it was ticked off as the Project's instructions."""
    archived: list[Shelved] = field(default_factory=list)
    checklist: list[Errand] = field(default_factory=list)


class Exercise(NamedTuple):
    title: str
    folder: Path
    documents: tuple[Document, ...]
    loaded: datetime
    originals: tuple[tuple[Document, Originals], ...] = ()
    """Nothing can be read or masked in these, so they are not among the documents."""

    @property
    def tokens(self) -> int:
        pictures = sum(each.page_count for _, each in self.originals) * ORIGINAL_PAGE_TOKENS
        return sum(document.tokens for document in self.documents) + pictures

    @property
    def sensitivity(self) -> Sensitivity:
        """The strictest tag among its files. Its title was taken from them, and so shares it."""
        return max(document.sensitivity for document in self.documents)

    def name_of(self, document: Document) -> str:
        """Return a document's path inside the exercise's folder."""
        return document.path.relative_to(self.folder).as_posix()


@once
def exercise_record(memory: Memory) -> ExerciseRecord:
    """Read the exercise record. A damaged one counts as empty here; discovery has reported it."""
    try:
        return _parse_exercise_record(read_record(memory.workspace, EXERCISE_RECORD))
    except UserError:
        return ExerciseRecord()


def require_readable_record(memory: Memory) -> None:
    """Raise UserError if the exercise record is damaged. Call before saying that there is no exercise."""
    read_record(memory.workspace, EXERCISE_RECORD)


@once
def active_exercise(memory: Memory) -> Exercise | None:
    folder = memory.discovery.exercise_folder
    files = [doc for doc in memory.documents(Layer.EXERCISE) if folder and doc.path.is_relative_to(folder)]
    documents = [document for document in files if not document.name.endswith(ORIGINALS_SUFFIX)]
    if folder is None or not documents:
        return None
    documents.sort(key=lambda document: (not is_brief(document.path), natural_order(document.name)))
    record = exercise_record(memory)
    loaded = parse_moment(record.loaded) or min(document.modified for document in documents)
    titles = (document.title for document in documents if not document.sensitivity.is_restricted)
    listed = {each.file: each for each in record.originals}
    names = {doc: doc.path.relative_to(folder).as_posix() for doc in files if doc.name.endswith(ORIGINALS_SUFFIX)}
    originals = tuple((doc, listed.get(name, Originals(name, "", 0))) for doc, name in names.items())
    return Exercise(record.title or next(titles, folder.name), folder, tuple(documents), loaded, originals)


def loaded_exercise(memory: Memory) -> Exercise:
    """Return the active exercise, or raise UserError if there is none."""
    if (exercise := active_exercise(memory)) is None:
        require_readable_record(memory)
        raise UserError(tr("No exercise is loaded."), hint=tr("Load one with `lamina exercise load PATH`."))
    return exercise


def entries_of_the_exercise(memory: Memory) -> list[JournalEntry]:
    """Return the journal entries written since the active exercise was loaded."""
    exercise = active_exercise(memory)
    if exercise is None:
        return []
    loaded = exercise.loaded.replace(microsecond=0)
    return [
        entry
        for entry in entries(memory)
        if (entry.written >= loaded if entry.written else entry.date is not None and entry.date >= loaded.date())
    ]


def entries_of_finished_exercises(memory: Memory) -> list[JournalEntry]:
    """Return a course's journal entries from before its last summed-up exercise was cleared."""
    ends = (parse_moment(past.cleared) for past in reversed(exercise_record(memory).archived) if past.summary)
    if not is_a_course(memory) or (end := next(ends, None)) is None:
        return []
    return [
        entry
        for entry in entries(memory)
        if (entry.written <= end if entry.written else entry.date is not None and entry.date < end.date())
    ]


def is_a_course(memory: Memory) -> bool:
    """True for a project with the tutor preset, whose exercise and skill are uploaded to claude.ai."""
    return memory.workspace.config.preset == "tutor"


def is_brief(path: Path) -> bool:
    """True if the file is named like an exercise's instructions."""
    return path.stem.lower().startswith(("brief", "readme", "exercise", "task", "enunciado", "ejercicio"))


def shelf_folder(memory: Memory, shelf: str) -> Path:
    """Return the archive folder of a cleared exercise."""
    return memory.workspace.archive / "exercises" / shelf


def staged_record(staging: "Staging") -> ExerciseRecord:
    """Read the exercise record as the planned changes leave it."""
    return _parse_exercise_record(parse_record(staging.text(staging.workspace.root / EXERCISE_RECORD), EXERCISE_RECORD))


def stage_record(staging: "Staging", record: ExerciseRecord) -> None:
    """Plan to write the exercise record, keeping any keys that Lamina does not know."""
    path = staging.workspace.root / EXERCISE_RECORD
    text = staging.text(path)
    content = parse_record(text, EXERCISE_RECORD) | asdict(record)
    staging.write(path, carry_over(text, record_text(content)))


Row = TypeVar("Row", Shelved, Errand, Source, Originals, ExerciseRecord)


def _parse_exercise_record(record: Record) -> ExerciseRecord:
    parsed = _parse_row(ExerciseRecord, record)
    parsed.archived = [row for row in _parse_rows(Shelved, record.get("archived")) if _is_a_plain_name(row.shelf)]
    parsed.checklist = _parse_rows(Errand, record.get("checklist"))
    return parsed


def _is_a_plain_name(name: str) -> bool:
    return name == Path(name).name and name != ".."


def _parse_rows(kind: type[Row], rows: Any) -> list[Row]:
    return [_parse_row(kind, row) for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


def _parse_row(kind: type[Row], row: Record) -> Row:
    """Build a dataclass from a JSON object. A value of the wrong type counts as missing."""
    values: Record = {}
    for each in fields(kind):
        value = row.get(each.name)
        if each.type in (str, int):
            values[each.name] = value if type(value) is each.type else 0 if each.type is int else ""
        elif each.type == tuple[str, ...] and isinstance(value, list):
            values[each.name] = tuple(map(str, value))
        elif each.name == "sources":
            values[each.name] = tuple(_parse_rows(Source, value))
        elif each.name == "originals":
            values[each.name] = tuple(_parse_rows(Originals, value))
    return kind(**values)
