"""What Tab offers for each kind of argument. Each imports what it needs only when it is asked."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from lamina.core.layers.held_back.files import HeldBack
    from lamina.core.layers.memory import Memory

Offer = tuple[str, str]
"""A value, and what it stands for."""
Completer = Callable[[click.Context, click.Parameter, str], "list[CompletionItem]"]


def _left_to_the_shell(kind: str, context: click.Context, _: click.Parameter, start: str) -> "list[CompletionItem]":
    from click.shell_completion import CompletionItem

    return [CompletionItem(start, type=kind)]


files, folders = partial(_left_to_the_shell, "file"), partial(_left_to_the_shell, "dir")


def _held(memory: "Memory") -> "HeldBack":
    """Return what may not be offered. Offers go to the shell through a pipe, so stderr tells if a person types."""
    from lamina.core.layers.held_back.files import HeldBack
    from lamina.core.privacy.policy import exit_of_output

    return HeldBack(memory, exit_of_output(sys.stderr))


def _from_the_memory(offers: Callable[["Memory"], Iterable[Offer]]) -> Completer:
    """Turn a function that lists offers into a completer for click."""

    def complete(context: click.Context, _: click.Parameter, start: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        from lamina.core.layers.memory import Memory
        from lamina.core.privacy.credentials import mask
        from lamina.core.text.display import one_line
        from lamina.core.workspace.workspace import Workspace

        found: dict[str, str] = {}
        with suppress(Exception):  # the command itself says what is wrong, once it is run
            folder = os.path.expandvars(context.find_root().params.get("folder") or ".")
            found.update(offers(Memory(Workspace.at(Path(folder)))))
        fitting = (value for value in found if value.startswith(start) and value.isprintable())
        return [CompletionItem(value, help=one_line(mask(found[value]))) for value in fitting]

    return complete


def _files(memory: "Memory") -> Iterable[Offer]:
    """Offer the memory files' paths."""
    held = _held(memory)
    return ((file.name, file.layer) for file in memory.discovery.files if not (file.outside or held.name(file.name)))


memory_files = _from_the_memory(_files)


@_from_the_memory
def targets(memory: "Memory") -> Iterator[Offer]:
    """Offer the layers and files that a lesson can be promoted to."""
    layers = ("facts", "skill", "rules", "personal")
    yield from ((layer, "") for layer in (*layers, "user"))
    yield from ((name, "") for name, layer in _files(memory) if layer in layers)


@_from_the_memory
def skills(memory: "Memory") -> Iterator[Offer]:
    """Offer the skills' names."""
    from lamina.core.layers import skill

    for each in skill.skills(memory):
        if not _held(memory).file(each.file):
            yield skill.skill_name(memory.read(each.file)), ""


@_from_the_memory
def notes(memory: "Memory") -> Iterator[Offer]:
    """Offer each note by its file name, or by its path where two have the same name."""
    from collections import Counter

    from lamina.core.layers.notes.index import INDEX_NAMES
    from lamina.core.layers.notes.places import is_a_page

    pages = [file for file in memory.discovery.files if is_a_page(file) and file.path.name not in INDEX_NAMES]
    uses = Counter(file.path.stem.casefold() for file in pages)
    for file in filterfalse(_held(memory).file, pages):
        yield file.path.stem if uses[file.path.stem.casefold()] == 1 else file.name, ""


@_from_the_memory
def erasable_notes(memory: "Memory") -> Iterable[Offer]:
    """Offer the forgotten notes that can be erased for good."""
    from lamina.core.notes.api import erasable

    return ((each.path.stem, "") for each in erasable(memory) if not _held(memory).path(each.path))


@_from_the_memory
def candidates(memory: "Memory") -> Iterable[Offer]:
    """Offer the IDs of what waits for review."""
    from lamina.core.review.api import find_candidates

    return ((each.id, each.text) for each in find_candidates(memory, max_age=float("inf")))


@_from_the_memory
def instincts(memory: "Memory") -> Iterable[Offer]:
    """Offer the instincts' IDs."""
    from lamina.core.instincts.api import all_instincts

    held = _held(memory)
    return ((each.id, each.rule) for each in all_instincts(memory, max_age=float("inf")) if not held.text_of(each.path))


@_from_the_memory
def sessions(memory: "Memory") -> Iterator[Offer]:
    """Offer the sessions' IDs, shortened where that is unambiguous."""
    from lamina.core.layers.held_back.exchanges import held_exchanges_in
    from lamina.core.layers.journal.entries import short_id
    from lamina.core.sessions.library import Library

    taken, library, shows_all = set(), Library(memory.workspace), _held(memory).is_nothing
    for listed, session in library.each():
        is_held = not shows_all and held_exchanges_in(memory, session or library.session(listed)).has_title
        name = listed.summary.id
        is_whole = listed.summary.origin == "chat" or short_id(name) in taken
        taken.add(short_id(name))
        yield name if is_whole else short_id(name), "" if is_held else listed.summary.title


@_from_the_memory
def changes(memory: "Memory") -> Iterable[Offer]:
    """Offer the IDs of the changes that can be undone."""
    from lamina.core.layers.held_back.changes import history_for

    return ((entry.id, entry.title) for entry in history_for(_held(memory))[0] if not entry.undone)


@_from_the_memory
def archived_exercises(memory: "Memory") -> Iterable[Offer]:
    """Offer the archived exercises' folder names."""
    from lamina.core.layers.exercise import exercise_record

    held, archived = _held(memory), reversed(exercise_record(memory).archived)
    return ((past.shelf, past.title) for past in archived if not held.exercise(past.title))


@_from_the_memory
def queued_exercises(memory: "Memory") -> Iterable[Offer]:
    """Offer the queued exercises' positions."""
    from lamina.core.exercises.api import queue

    return ((str(number), each.title) for number, each in enumerate(queue(memory), 1))


@_from_the_memory
def errands(memory: "Memory") -> Iterable[Offer]:
    """Offer the files on the upload checklist."""
    from lamina.core.exercises.api import checklist

    held = _held(memory)
    return ((errand.file, errand.action) for errand in checklist(memory) if not held.exercise(errand.exercise))
