"""What Tab offers for each kind of argument. Each imports what it needs only when it is asked."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from lamina.core.layers.memory import Memory

Offer = tuple[str, str]
"""A value, and what it stands for."""
Completer = Callable[[click.Context, click.Parameter, str], "list[CompletionItem]"]
FILES, FOLDERS = "file", "dir"


def _left_to_the_shell(kind: str, context: click.Context, _: click.Parameter, start: str) -> "list[CompletionItem]":
    from click.shell_completion import CompletionItem

    return [CompletionItem(start, type=kind)]


files, folders = partial(_left_to_the_shell, FILES), partial(_left_to_the_shell, FOLDERS)


def _from_the_memory(offers: Callable[["Memory"], Iterable[Offer]]) -> Completer:
    def complete(context: click.Context, _: click.Parameter, start: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        from lamina.cli.glance import glance
        from lamina.core.privacy.credentials import mask

        found = dict(glance(context.find_root().params.get("folder"), offers))
        return [CompletionItem(value, help=mask(about)) for value, about in found.items() if value.startswith(start)]

    return complete


@_from_the_memory
def memory_files(memory: "Memory") -> Iterable[Offer]:
    return ((file.name, file.layer) for file in memory.discovery.files if not file.outside)


@_from_the_memory
def targets(memory: "Memory") -> Iterator[Offer]:
    layers = ("facts", "skill", "rules", "personal")
    yield from ((layer, "") for layer in (*layers, "user"))
    yield from ((file.name, "") for file in memory.discovery.files if file.layer in layers and not file.outside)


@_from_the_memory
def skills(memory: "Memory") -> Iterator[Offer]:
    from lamina.core.layers import skill

    for each in skill.skills(memory):
        yield skill.skill_name(memory.read(each.file)), ""


@_from_the_memory
def notes(memory: "Memory") -> Iterator[Offer]:
    """By file name, so that no note is read; by path, where two have the same one."""
    from collections import Counter

    from lamina.core.layers.note_index import INDEX_NAMES
    from lamina.core.layers.note_places import is_a_page

    pages = [file for file in memory.discovery.files if is_a_page(file) and file.path.name not in INDEX_NAMES]
    uses = Counter(file.path.stem.casefold() for file in pages)
    for file in pages:
        yield file.path.stem if uses[file.path.stem.casefold()] == 1 else file.name, ""


@_from_the_memory
def erasable_notes(memory: "Memory") -> Iterable[Offer]:
    from lamina.core.flows.notes.forgetting import erasable

    return ((each.path.stem, "") for each in erasable(memory))


@_from_the_memory
def candidates(memory: "Memory") -> Iterable[Offer]:
    from lamina.core.flows.candidates.gathering import find_candidates

    return ((each.id, each.text) for each in find_candidates(memory, max_age=float("inf")))


@_from_the_memory
def instincts(memory: "Memory") -> Iterable[Offer]:
    from lamina.core.flows.habits.mining import habits

    return ((each.id, each.rule) for each in habits(memory, max_age=float("inf")))


@_from_the_memory
def sessions(memory: "Memory") -> Iterator[Offer]:
    from lamina.core.layers.sessions import SHORT_ID
    from lamina.core.sessions.library import Library

    taken = set()
    for listed, _ in Library(memory.workspace).each():
        name = listed.summary.id
        is_whole = listed.summary.origin == "chat" or name[:SHORT_ID] in taken
        taken.add(name[:SHORT_ID])
        yield name if is_whole else name[:SHORT_ID], listed.summary.title


@_from_the_memory
def changes(memory: "Memory") -> Iterable[Offer]:
    from lamina.core.changes.history import History

    return ((entry.id, entry.title) for entry in History(memory.workspace).entries() if not entry.undone)


@_from_the_memory
def archived_exercises(memory: "Memory") -> Iterable[Offer]:
    from lamina.core.layers.exercise import exercise_record

    return ((past.shelf, past.title) for past in reversed(exercise_record(memory).archived))


@_from_the_memory
def queued_exercises(memory: "Memory") -> Iterable[Offer]:
    from lamina.core.flows.exercise_queue import queue

    return ((str(number), each.title) for number, each in enumerate(queue(memory), 1))


@_from_the_memory
def errands(memory: "Memory") -> Iterable[Offer]:
    from lamina.core.layers.exercise import exercise_record

    return ((errand.file, errand.action) for errand in exercise_record(memory).checklist)
