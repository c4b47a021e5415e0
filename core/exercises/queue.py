"""The exercises that come next. They name files on this machine, so the queue is in the user's data folder."""

import os
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct, to_builtins

from lamina.core.changes.lock import locked
from lamina.core.convert.collect import title_from_name
from lamina.core.errors import UserError
from lamina.core.layers.exercise import exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.text.safe_names import is_litter
from lamina.core.text.words import natural_order
from lamina.core.workspace.storage import load_as, save_record

_FILE = "exercise-queue.json"


class Queued(Struct, frozen=True):
    """An exercise that waits in the queue."""

    id: str
    title: str
    paths: list[str]
    is_named: bool = False
    """The user chose the title, so the brief's does not replace it."""

    @property
    def sources(self) -> list[Path]:
        """The files and folders that it will be loaded from."""
        return [Path(path) for path in self.paths]


class _StoredQueue(Struct):
    queue: list[Queued] = []


def queue(memory: Memory) -> list[Queued]:
    """Return the exercises that wait to be loaded. The exercise's record says which were, so undo puts one back."""
    record = exercise_record(memory)
    loaded = {record.queued, *(past.queued for past in record.archived)}
    return [each for each in _load_stored_queue(memory) if each.id not in loaded]


def as_queued(sources: Sequence[Path], title: str = "", *, each: bool = False) -> list[Queued]:
    """Make one queue entry of these sources; with `each`, one for every source, or for every entry of a lone folder."""
    paths = [Path(os.path.abspath(os.path.expanduser(source))) for source in sources]
    if missing := next((path for path in paths if not path.exists()), None):
        raise UserError(f"{missing} does not exist.")
    if each and len(paths) == 1 and paths[0].is_dir():
        names = sorted(os.listdir(paths[0]), key=natural_order)
        paths = [paths[0] / name for name in names if not name.startswith(".") and not is_litter(name)]
    groups, title = ([[path] for path in paths], "") if each else ([paths], " ".join(title.split()))
    return [
        Queued(secrets.token_hex(4), title or title_from_name(group[0]), list(map(str, group)), bool(title))
        for group in groups
    ]


def enqueue(memory: Memory, new: Sequence[Queued]) -> None:
    _edit_queue(
        memory, lambda waiting: [*waiting, *(each for each in new if all(each.paths != w.paths for w in waiting))]
    )


def dequeue(memory: Memory, unwanted: Queued) -> None:
    _edit_queue(memory, lambda waiting: [each for each in waiting if each.id != unwanted.id])


def shift(memory: Memory, moved: Queued, by: int) -> None:
    """Move an exercise up or down the queue."""

    def reordered(waiting: list[Queued]) -> list[Queued]:
        if moved in waiting:
            at = waiting.index(moved)
            waiting.insert(max(0, at + by), waiting.pop(at))
        return waiting

    _edit_queue(memory, reordered)


def _edit_queue(memory: Memory, edit: Callable[[list[Queued]], list[Queued]]) -> None:
    with locked(memory.workspace):
        waiting = queue(memory)
        loaded = [each for each in _load_stored_queue(memory) if each not in waiting]
        memory.workspace.register()
        save_record(memory.workspace.data / _FILE, to_builtins(_StoredQueue([*loaded, *edit(waiting)])))


def _load_stored_queue(memory: Memory) -> list[Queued]:
    path = memory.workspace.data / _FILE
    if (stored := load_as(path, _StoredQueue)) is None:
        raise UserError(f"{path} is damaged.", hint="Delete it, and queue the exercises again.")
    return stored.queue
