"""Everything that can be recalled, with when it was and what the user has said about it."""

from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.recall.building import index_of
from lamina.core.recall.choosing import choose
from lamina.core.recall.everywhere import global_copies
from lamina.core.recall.ledger import ledgers
from lamina.core.recall.model import Recallable
from lamina.core.recall.sources import global_lessons, is_in_the_rules, recallables
from lamina.core.recall.stopping import stopped_keys
from lamina.core.text.words import fingerprint


class Recall(NamedTuple):
    time: datetime
    session: str


class Listed(NamedTuple):
    recallable: Recallable
    recalls: tuple[Recall, ...]
    """The latest first."""
    is_stopped: bool
    is_global: bool
    is_in_the_rules: bool


def listing(memory: Memory) -> list[Listed]:
    """Return all that can be recalled here: first what was, the latest at the top."""
    recalls, stopped, copies = _recalls_by_key(memory), stopped_keys(memory.workspace), global_copies(memory)
    listed = [
        Listed(
            each,
            tuple(sorted(recalls.get(each.key, ()), reverse=True)),
            each.key in stopped,
            bool(copies) and fingerprint(each.text) in copies,
            is_in_the_rules(memory, each),
        )
        for each in recallables(memory)
    ]
    return sorted(listed, key=lambda each: -each.recalls[0].time.timestamp() if each.recalls else 0)


def recallable_at(memory: Memory, place: str) -> Recallable:
    """Return what stands at `PATH:LINE`, or raise a UserError."""
    name, _, line = place.rpartition(":")
    name = memory.workspace.name_of(memory.workspace.locate(name))
    for each in (*recallables(memory), *global_lessons(memory)) if line.isdecimal() else ():
        if each.name == name and each.line <= int(line) <= each.stop:
            return each
    raise UserError(
        tr("Nothing that can be recalled is at {place}.", place=place),
        hint=tr("`lamina recall --all` lists the places."),
    )


def would_recall(memory: Memory, prompt: str) -> list[Recallable]:
    """Return what this prompt would bring to a session that has nothing but the rules. Nothing is recorded."""
    with closing(index_of(memory)) as index:
        return choose(index, prompt)


def _recalls_by_key(memory: Memory) -> dict[str, list[Recall]]:
    found = defaultdict(list)
    for ledger in ledgers(str(memory.workspace.cache)):
        for moment, key in ledger.recalls:
            found[key].append(Recall(datetime.fromtimestamp(moment, UTC).astimezone(), ledger.session))
    return found
