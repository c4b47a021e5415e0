"""The record of verdicts, in `.lamina/reviewed.json`. It holds hashes, never text."""

from typing import NamedTuple

from lamina.core.changes.staging import Staging
from lamina.core.errors import UserError
from lamina.core.layers.caching import once
from lamina.core.layers.memory import Memory
from lamina.core.review.candidates.model import Candidate
from lamina.core.text.splice import carry_over
from lamina.core.workspace.records import REVIEW_RECORD, parse_record, read_record, record_text
from lamina.core.workspace.storage import Record


class Reviewed(NamedTuple):
    """The hashes of the texts that the user has accepted and rejected."""

    accepted: frozenset[str]
    rejected: frozenset[str]


@once
def reviewed(memory: Memory) -> Reviewed:
    """Load the hashes of what the user has accepted and rejected."""
    try:
        record = read_record(memory.workspace, REVIEW_RECORD)
    except UserError:
        record = {}  # reported when the next verdict is recorded
    return Reviewed(_keys(record, "accepted"), _keys(record, "rejected"))


def record_verdict(staging: Staging, candidate: Candidate, accepted: bool) -> None:
    """Stage adding a candidate's hashes to the record, as accepted or rejected."""
    path, outcome = staging.workspace.root / REVIEW_RECORD, "accepted" if accepted else "rejected"
    original = staging.text(path)
    record = parse_record(original, REVIEW_RECORD)
    keys = {each.key for each in candidate.covers}
    if candidate.reason == "journals" and not accepted:
        keys |= {each.sighting for each in candidate.covers}
    record[outcome] = sorted(_keys(record, outcome) | keys)
    staging.write(path, carry_over(original, record_text(record)))


def _keys(record: Record, name: str) -> frozenset[str]:
    """Return the hashes that the record lists under this name."""
    return frozenset(map(str, record[name])) if isinstance(record.get(name), list) else frozenset()
