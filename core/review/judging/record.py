"""Keeps a model's verdicts, in the cache. One holds for as long as every passage that it cites is unchanged."""

from enum import StrEnum
from typing import NamedTuple

import msgspec

from lamina.core.layers.memory import Memory
from lamina.core.review.judging.passages import SentPassage, passages_at
from lamina.core.workspace.cache_names import JUDGED_CACHE
from lamina.core.workspace.storage import load_as, save_record
from lamina.core.workspace.workspace import Workspace


class Kind(StrEnum):
    """What a model can say of some passages. Each is a heading of its answer."""

    CONFLICT = "Conflicts"
    OVERTURNED = "Overturned"
    REPEAT = "Repeats"
    KEEP = "Worth keeping"


class Kept(msgspec.Struct):
    """A verdict as it is stored: the model's sentence, and the path and ID of each passage."""

    kind: Kind
    text: str
    cited: list[tuple[str, str]]


class Judged(msgspec.Struct):
    """All that a model has been asked, and has answered."""

    verdicts: list[Kept] = []
    read: list[str] = []
    """The IDs of the passages that a model has judged."""
    asked: dict[str, list[str]] = {}
    """The same for each recent request, until its answer comes."""


class Judgement(NamedTuple):
    """A verdict that still holds, with its passages as they stand now."""

    kind: Kind
    text: str
    passages: list[SentPassage]


def load_judged(workspace: Workspace) -> Judged:
    return load_as(workspace.cache / JUDGED_CACHE, Judged) or Judged()


def save_judged(workspace: Workspace, judged: Judged) -> None:
    save_record(workspace.cache / JUDGED_CACHE, msgspec.to_builtins(judged))


def judgements(memory: Memory) -> list[Judgement]:
    """Return the verdicts whose passages are all still there, unchanged and not restricted."""
    found = []
    verdicts = load_judged(memory.workspace).verdicts
    for kept in (each for each in verdicts if not any(_is_part_of(each, other) for other in verdicts)):
        passages = [each for path, name in kept.cited if (each := passages_at(memory, path).get(name))]
        if len(passages) == len(kept.cited):
            found.append(Judgement(kept.kind, kept.text, passages))
    return found


def _is_part_of(one: Kept, other: Kept) -> bool:
    """True if another request gave the same verdict with more passages."""
    return one.kind is other.kind is not Kind.KEEP and set(one.cited) < set(other.cited)
