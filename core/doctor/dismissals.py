"""The record of the findings that the user has dismissed, in `.lamina/dismissed.json`."""

from collections.abc import Sequence

from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Finding
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.text.splice import carry_over
from lamina.core.workspace.layer import is_outside
from lamina.core.workspace.records import DISMISSED_RECORD, parse_record, read_record, record_text
from lamina.core.workspace.storage import Record


def dismissed(memory: Memory) -> frozenset[str]:
    """Return the IDs of the findings that the user has dismissed."""
    try:
        return frozenset(_dismissals_in_record(read_record(memory.workspace, DISMISSED_RECORD)))
    except UserError:
        return frozenset()  # which is a finding of its own


def stage_dismissal(staging: Staging, findings: Sequence[Finding], *, bring_back: bool = False) -> None:
    """Stage adding these findings to the record, or taking them out of it."""
    path = staging.workspace.root / DISMISSED_RECORD
    original = staging.text(path)
    record = parse_record(original, DISMISSED_RECORD)
    names = {
        finding.id: f"{finding.check} in {finding.path}" if not is_outside(finding.path) else finding.check
        for finding in findings
    }
    kept = {name: about for name, about in _dismissals_in_record(record).items() if name not in names}
    record["dismissed"] = dict(sorted((kept if bring_back else kept | names).items()))
    staging.write(path, carry_over(original, record_text(record)))


def _dismissals_in_record(record: Record) -> Record:
    listed = record.get("dismissed")
    return listed if isinstance(listed, dict) else {}
