"""What the user has stopped from being recalled in this project, in `.lamina/recall.json`."""

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.recall.model import Recallable
from lamina.core.text.splice import carry_over
from lamina.core.workspace.records import RECALL_RECORD, parse_record, read_record, record_text
from lamina.core.workspace.storage import Record
from lamina.core.workspace.workspace import Workspace


def stopped_keys(workspace: Workspace) -> frozenset[str]:
    """Return the keys of what is not to be recalled. Raises UserError if the record is damaged."""
    return _keys_in(read_record(workspace, RECALL_RECORD))


def plan_stop(memory: Memory, recallable: Recallable, *, take_back: bool = False) -> ChangeSet:
    """Plan to stop recalling something, or to recall it again. Its own file stays as it is."""
    staging, path = Staging(memory.workspace), memory.root / RECALL_RECORD
    record = parse_record(original := staging.text(path), RECALL_RECORD)
    if (recallable.key in _keys_in(record)) == take_back:
        record["stopped"] = sorted(_keys_in(record) ^ {recallable.key})
        staging.write(path, carry_over(original, record_text(record)))
    title = (
        tr("Recall {label} again", label=recallable.label)
        if take_back
        else tr("Stop recalling {label}", label=recallable.label)
    )
    return checked_change_set(staging, memory, title)


def _keys_in(record: Record) -> frozenset[str]:
    listed = record.get("stopped")
    return frozenset(map(str, listed)) if isinstance(listed, list) else frozenset()
