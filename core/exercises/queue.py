"""Where the course is, and the exercises that go before its next. Both are paths, kept in the data folder."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from msgspec import Struct, structs, to_builtins

from lamina.core.changes.lock import locked
from lamina.core.convert.collect import Piece, title_from_name
from lamina.core.errors import UserError
from lamina.core.exercises.pick import Pick
from lamina.core.exercises.sources import source_of
from lamina.core.layers.exercise import exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.text.safe_names import is_litter
from lamina.core.text.words import natural_order
from lamina.core.workspace.storage import load_as, save_record

T = TypeVar("T")
_FILE = "exercise-queue.json"


class Queued(Struct, frozen=True):
    """An exercise that waits in the queue."""

    id: str
    title: str
    paths: list[str]
    is_named: bool = False
    """The user chose the title, so the brief's does not replace it."""
    pages: tuple[int, int] | None = None
    """The first and the last, if it is a part of a PDF."""
    is_a_chapter: bool = False

    @property
    def pick(self) -> Pick:
        pages = range(self.pages[0], self.pages[1] + 1) if self.pages else None
        title = self.title if self.is_named else ""
        return Pick(tuple(map(Path, self.paths)), title, pages, self.is_a_chapter, queued=self.id)


class _Stored(Struct):
    queue: list[Queued] = []
    course: list[str] = []


def course_places(memory: Memory) -> list[Path]:
    """Return the folders and files that were added to the course, in its order."""
    return [Path(path) for path in _load(memory).course]


def add_to_course(memory: Memory, sources: Sequence[Path]) -> None:
    """Add folders or files at the course's end. A folder takes the place of what was added from inside it."""
    with _editing(memory) as stored:
        for new in _existing(sources):
            if not any(new.is_relative_to(old) for old in stored.course):
                stored.course = [*(old for old in stored.course if not Path(old).is_relative_to(new)), str(new)]


def remove_from_course(memory: Memory, place: Path) -> None:
    place = Path(os.path.abspath(os.path.expanduser(place)))
    with _editing(memory) as stored:
        if str(place) not in stored.course:
            raise UserError(tr("{path} was not added to the course.", path=place))
        stored.course.remove(str(place))


def follow_books(memory: Memory, pieces: Sequence[Piece]) -> None:
    """Add the PDFs of which only some pages were loaded to the course, so that it can go on in them."""
    begun = [piece.source for piece in pieces if source_of(memory.workspace, piece).pages]
    if outside := [path for path in begun if not path.is_relative_to(memory.root)]:
        add_to_course(memory, outside)


def queue(memory: Memory) -> list[Queued]:
    """Return the exercises that wait to be loaded. The exercise's record says which were, so undo puts one back."""
    record = exercise_record(memory)
    loaded = {record.queued, *(past.queued for past in record.archived)}
    return [each for each in _load(memory).queue if each.id not in loaded]


def paths_once_queued(memory: Memory, name: str) -> list[Path]:
    """Return the paths of the queue's entry with this ID, even if it has been loaded."""
    return [Path(path) for each in _load(memory).queue if each.id == name for path in each.paths]


def as_queued(sources: Sequence[Path], title: str = "", *, each: bool = False) -> list[Queued]:
    """Make one queue entry of these sources; with `each`, one for every source, or for every entry of a lone folder."""
    paths = _existing(sources)
    if each and len(paths) == 1 and paths[0].is_dir():
        names = sorted(os.listdir(paths[0]), key=natural_order)
        paths = [paths[0] / name for name in names if not name.startswith(".") and not is_litter(name)]
    groups, title = ([[path] for path in paths], "") if each else ([paths], " ".join(title.split()))
    return [
        Queued(secrets.token_hex(4), title or title_from_name(group[0]), list(map(str, group)), bool(title))
        for group in groups
    ]


def queued_from(pick: Pick) -> Queued:
    """Make the queue entry that loads a pick."""
    pages = (pick.pages[0], pick.pages[-1]) if pick.pages else None
    return structs.replace(as_queued(pick.paths, pick.title)[0], pages=pages, is_a_chapter=pick.is_a_chapter)


def enqueue(memory: Memory, new: Sequence[Queued], *, first: bool = False) -> None:
    """Put exercises at the end of the queue, or at its head. None is in it twice."""
    with _editing(memory) as stored:
        waiting = {(*each.paths, each.pages): each for each in queue(memory)}
        for each in new:
            entry = waiting.get((*each.paths, each.pages), each)
            if first or entry not in stored.queue:
                others = [other for other in stored.queue if other != entry]
                stored.queue = [entry, *others] if first else [*others, entry]


def dequeue(memory: Memory, unwanted: Queued) -> None:
    with _editing(memory) as stored:
        stored.queue = [each for each in stored.queue if each.id != unwanted.id]


def shift(memory: Memory, moved: Queued | Path, by: int) -> None:
    """Move an exercise up or down the queue, or an added folder or book up or down the course."""
    with _editing(memory) as stored:
        if isinstance(moved, Path):
            stored.course = _shifted(stored.course, str(moved), by)
        else:
            waiting = queue(memory)
            stored.queue = [*(each for each in stored.queue if each not in waiting), *_shifted(waiting, moved, by)]


def _shifted(items: list[T], moved: T, by: int) -> list[T]:
    if moved in items:
        at = items.index(moved)
        items.insert(max(0, at + by), items.pop(at))
    return items


def _existing(sources: Sequence[Path]) -> list[Path]:
    paths = [Path(os.path.abspath(os.path.expanduser(source))) for source in sources]
    if missing := next((path for path in paths if not path.exists()), None):
        raise UserError(tr("{missing} does not exist.", missing=missing))
    return paths


@contextmanager
def _editing(memory: Memory) -> Iterator[_Stored]:
    with locked(memory.workspace):
        yield (stored := _load(memory))
        memory.workspace.register()
        save_record(memory.workspace.data / _FILE, to_builtins(stored))


def _load(memory: Memory) -> _Stored:
    path = memory.workspace.data / _FILE
    if (stored := load_as(path, _Stored)) is None:
        raise UserError(tr("{path} is damaged.", path=path), hint=tr("Delete it, and queue the exercises again."))
    return stored
