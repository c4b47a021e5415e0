"""The course as a tree of folders, files and chapters, each done, current, next or still to do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from lamina.core.convert.collect import title_from_name
from lamina.core.convert.pdf_pages import Chapter
from lamina.core.exercises.history import Worked, worked
from lamina.core.exercises.outline import chapters_of_books, documents_under
from lamina.core.exercises.pick import Pick
from lamina.core.exercises.queue import Queued, course_places, queue
from lamina.core.exercises.sources import last_page_taken, source_id
from lamina.core.exercises.unrecorded import with_sources
from lamina.core.layers.exercise import Source, is_a_course
from lamina.core.layers.memory import Memory

MOST_IN_ONE_EXERCISE = 10
"""A folder with more documents is taken for a course."""
Kind = Literal["folder", "file", "chapter", "front matter", "queued"]
State = Literal["done", "current", "next", "to do"]


@dataclass(eq=False)
class Unit:
    """A folder, a file, a book's chapter or a queued exercise: anything that can be loaded."""

    kind: Kind
    name: str
    path: Path
    pick: Pick
    """What loading it takes. Of one that was begun, that is the pages that are left."""
    parent: "Unit | None" = None
    children: "list[Unit]" = field(default_factory=list)
    state: State = "to do"
    exercise: Worked | None = None
    """The latest that took any of it."""
    queued: Queued | None = None

    @property
    def lineage(self) -> "list[Unit]":
        """The units from the top of its tree down to itself."""
        return [*(self.parent.lineage if self.parent else ()), self]

    @property
    def place(self) -> str:
        """The names of what it is in."""
        return "/".join(each.name for each in self.lineage[:-1])

    @property
    def steps(self) -> "list[Unit]":
        """The files and chapters in it that are there to be studied, or else itself."""
        return [each for each in self.walk() if not each.children and each.kind != "front matter"]

    def walk(self) -> "Iterator[Unit]":
        """Yield itself and all that is in it, in order."""
        yield self
        for child in self.children:
            yield from child.walk()


class Course(NamedTuple):
    tops: list[Unit]
    """The queue, then the project's own documents, then the folders and books that were added."""
    next: Unit | None
    history: list[Worked]

    @property
    def units(self) -> list[Unit]:
        return [unit for top in self.tops for unit in top.walk()]


def read_course(memory: Memory) -> Course:
    """List the course, and work out from the exercises so far what is done and what comes next."""
    history, listed, trees = worked(memory), set[Path](), []
    for place in [memory.root, *course_places(memory)]:
        if files := [path for path in documents_under(memory, place) if path not in listed]:
            trees.append(_tree(place, files, chapters_of_books(memory.workspace, files)))
            listed.update(files)
    history = [each._replace(exercise=with_sources(memory, each.exercise, listed)) for each in history]
    taken: dict[str, list[tuple[Worked, Source]]] = defaultdict(list)
    for each in history:
        for source in each.exercise.sources:
            taken[source.id].append((each, source))
    for tree in trees:
        _mark(memory, tree, taken)
    waiting = [Unit("queued", each.title, each.pick.paths[0], each.pick, queued=each) for each in queue(memory)]
    # Outside a course, the project's documents are there to be found, and are not a syllabus.
    syllabus = [tree for tree in trees if tree.path != memory.root or is_a_course(memory) or tree.exercise]
    if following := waiting[0] if waiting else _next_in(syllabus, history):
        following.state = "current" if following.state == "current" else "next"  # its other pages may be next
    return Course([*waiting, *trees], following, history)


def book_at(memory: Memory, path: Path) -> Unit | None:
    """Return a PDF with its chapters, in the course or not, or None if it is no book."""
    listed = (unit for unit in read_course(memory).units if unit.kind == "file" and unit.path == path)
    unit = next(listed, None) or _tree(path, [path], chapters_of_books(memory.workspace, [path]))
    return unit if unit.children else None


def first_to_do(unit: Unit) -> Unit:
    """Return the file or chapter at which a folder or a book goes on."""
    steps = unit.steps
    begun = max((at for at, step in enumerate(steps) if step.exercise), default=0)
    return next((each for each in steps[begun:] + steps if each.state in ("next", "to do")), steps[0])


def to_load(unit: Unit) -> Unit:
    """Return what choosing a unit loads: itself, or the next step in a book or in a folder that is many exercises."""
    is_many = unit.children and (unit.kind == "file" or len(unit.steps) > MOST_IN_ONE_EXERCISE)
    return first_to_do(unit) if is_many else unit


def _tree(path: Path, files: Sequence[Path], books: dict[Path, list[Chapter]], parent: Unit | None = None) -> Unit:
    """Return the unit for a file or a folder. `files` are the documents in it, in order."""
    unit = Unit("file" if files[0] == path else "folder", path.name, path, Pick((path,)), parent)
    if unit.kind == "folder":
        groups = groupby(files, lambda file: path / file.parts[len(path.parts)])
        unit.children = [_tree(child, list(own), books, unit) for child, own in groups]
    for chapter in books.get(path, ()):
        title = f"{title_from_name(path)}: {chapter.title}"
        pick = Pick((path,), title, chapter.pages, is_a_chapter=True)
        unit.children.append(
            Unit("front matter" if chapter.is_front_matter else "chapter", chapter.title, path, pick, unit)
        )
    return unit


def _mark(memory: Memory, unit: Unit, taken: dict[str, list[tuple[Worked, Source]]]) -> None:
    """Set the state of a unit and of all that is in it."""
    for child in unit.children:
        _mark(memory, child, taken)
    if not unit.children:
        _mark_a_step(unit, taken.get(source_id(memory.workspace, unit.path), []))
        return
    states = {step.state for step in unit.steps}
    unit.state = "current" if "current" in states else "done" if states == {"done"} else "to do"
    unit.exercise = max(
        filter(None, (each.exercise for each in unit.children)), key=lambda each: each.number, default=None
    )


def _mark_a_step(unit: Unit, taken: Sequence[tuple[Worked, Source]]) -> None:
    pages = unit.pick.pages or range(1, max([1, *(source.page_count for _, source in taken)]) + 1)
    reached = [(each, last) for each, source in taken if (last := last_page_taken(source, pages))]
    if not reached:
        return
    unit.exercise, left = reached[-1][0], range(max(last for _, last in reached) + 1, pages.stop)
    unit.state = "current" if unit.exercise.is_active else "to do" if left else "done"
    if left:
        unit.pick = unit.pick._replace(pages=left, is_the_rest=True)


def _next_in(trees: Sequence[Unit], history: Sequence[Worked]) -> Unit | None:
    """Return the first step to do from the latest one on, or its folder if the latest exercise was a whole folder."""
    steps = [step for tree in trees for step in tree.steps]
    latest = max((step.exercise.number for step in steps if step.exercise), default=None)
    own = [step for step in steps if step.exercise and step.exercise.number == latest]
    start = steps.index(own[-1]) if own else 0
    following = next((each for each in steps[start:] + steps if each.state == "to do" or each.pick.is_the_rest), None)
    if following is None or latest is None or len(history[latest].exercise.sources) < 2:
        return following
    whole = next((each for each in own[0].lineage if each.kind == "folder" and each.steps == own), None)
    siblings = whole.parent.children if whole and whole.parent else []
    return next((each for each in following.lineage if each in siblings and each.kind == "folder"), following)
