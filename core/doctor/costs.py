"""Measures what each layer of the memory costs, now and over time."""

from contextlib import suppress
from datetime import date
from typing import NamedTuple

from lamina.core import clock
from lamina.core.context.by_the_client import Source, client_parts
from lamina.core.context.parts import PARTS
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import current_status
from lamina.core.text.tokens import estimate
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace

_FILE = "trend.json"
_DAYS_KEPT = 400


class Sample(NamedTuple):
    """One day's measure of the memory's size."""

    day: date
    tokens: dict[str, int]
    """By layer: what Claude Code loads by itself, and what the context would take with no budget."""
    journal_words: int
    status_words: int

    @property
    def total(self) -> int:
        """The tokens of all layers together."""
        return sum(self.tokens.values())

    @property
    def ratio(self) -> float | None:
        """Words of journal for each word of status, or None without a status."""
        return self.journal_words / self.status_words if self.status_words else None


def measure_memory_cost(memory: Memory) -> Sample:
    """Count the tokens that each layer costs at the start of a session today."""
    tokens = dict.fromkeys(Layer, 0)
    parts = client_parts(memory)
    loaded = {each.document for each in parts if each.source is Source.RULES}
    for each in (each for each in parts if each.switched_on):
        is_personal = each.source in (Source.PERSONAL, Source.AUTO_MEMORY)
        tokens[Layer.PERSONAL if is_personal else each.document.layer] += each.tokens
    for chunk in (chunk for part in PARTS if part.key != "personal" for chunk in part.chunks(memory, True)):
        if chunk.document not in loaded and not chunk.document.sensitivity.is_restricted:
            tokens[chunk.document.layer] += estimate(chunk.text)
    status = current_status(memory)
    journal = sum(doc.word_count for doc in memory.documents(Layer.JOURNAL) if not doc.describes_its_folder)
    costs = {str(layer): cost for layer, cost in tokens.items() if cost}
    return Sample(clock.today(), costs, journal, status.word_count if status else 0)


def memory_cost_trend(memory: Memory) -> list[Sample]:
    """Measure today's cost and store it. Return one sample for each day on which this ran."""
    today = measure_memory_cost(memory)
    samples = [*(each for each in _load_samples(memory.workspace) if each.day < today.day), today][-_DAYS_KEPT:]
    if not memory.is_empty:
        with suppress(OSError):  # the doctor must work where the home folder is read-only
            keep_samples(memory.workspace, samples)
    return samples


def keep_samples(workspace: Workspace, samples: list[Sample]) -> None:
    """Store the daily cost samples in the user's data folder."""
    workspace.register(looking=True)
    rows = [each._asdict() | {"day": str(each.day)} for each in samples]
    save_record(workspace.data / _FILE, {"samples": rows}, durable=False)


def _load_samples(workspace: Workspace) -> list[Sample]:
    try:
        rows = (load_record(workspace.data / _FILE) or {}).get("samples", [])
        return [
            Sample(date.fromisoformat(row["day"]), dict(row["tokens"]), row["journal_words"], row["status_words"])
            for row in rows
        ]
    except (LookupError, TypeError, ValueError):
        return []
