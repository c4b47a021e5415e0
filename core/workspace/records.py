"""Lamina's JSON records in `.lamina/`, which travel with the memory and so are untrusted."""

import json
from contextlib import suppress
from pathlib import Path

from lamina.core import limits
from lamina.core.errors import UserError, cause
from lamina.core.messages import tr
from lamina.core.text.decoding import decode_record
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.storage import FORMAT_VERSION, Record, require_known_version
from lamina.core.workspace.workspace import Workspace

EXERCISE_RECORD = ".lamina/exercise.json"
REVIEW_RECORD = ".lamina/reviewed.json"
DISMISSED_RECORD = ".lamina/dismissed.json"
RECALL_RECORD = ".lamina/recall.json"
INBOX = ".lamina/inbox"


def parse_record(text: str, name: str) -> Record:
    """Parse a record's JSON, or raise a UserError if it is damaged or of a newer format."""
    try:
        record = json.loads(text or "{}")
    except (ValueError, RecursionError) as error:
        raise UserError(
            tr("{name} is not valid JSON ({error}).", name=name, error=error), hint=tr("Repair it or delete it.")
        ) from None
    if not isinstance(record, dict):
        raise UserError(tr("{name} is not a JSON object.", name=name), hint=tr("Repair it or delete it."))
    require_known_version(record, name)
    return record


def read_record(workspace: Workspace, name: str) -> Record:
    """Read a JSON record from `.lamina/`. A missing one is empty, and a damaged one raises a UserError."""
    path = workspace.writable(workspace.root / name)
    try:
        if path.is_file() and path.stat().st_size > limits.FILE_BYTES:
            raise UserError(
                tr("{name} is over {file_bytes}.", name=name, file_bytes=limits.in_megabytes(limits.FILE_BYTES)),
                hint=tr("Repair it or delete it."),
            )
        return parse_record(decode_record(path.read_bytes()) if path.is_file() else "", name)
    except OSError as error:
        raise UserError(tr("{name} cannot be read: {cause}.", name=name, cause=cause(error))) from None
    except UnicodeDecodeError:
        raise UserError(
            tr("{name} is not saved as UTF-8.", name=name), hint=tr("Save it that way, or delete it.")
        ) from None


def record_text(record: Record) -> str:
    """Format a record as JSON, with the format's version."""
    return json.dumps({"version": FORMAT_VERSION, **record}, indent=2, ensure_ascii=False) + "\n"


def record_signatures(workspace: Workspace) -> list[tuple[int, int]]:
    """Return the size and time of each record and inbox file, to tell when one has changed."""
    paths = [workspace.root / name for name in (EXERCISE_RECORD, REVIEW_RECORD, DISMISSED_RECORD, RECALL_RECORD)]
    found = []
    for path in (*paths, *sorted((workspace.root / INBOX).glob("*.md"))):
        with suppress(OSError):
            found.append((path.lstat().st_size, path.lstat().st_mtime_ns))
    return found


def exercise_folder(workspace: Workspace) -> Path | None:
    """Return the folder that was set as the exercise's. It is never guessed: `rag/` is often source code."""
    name = read_record(workspace, EXERCISE_RECORD).get("folder")
    if not isinstance(name, str) or not name or "\0" in name:
        return workspace.configured(Layer.EXERCISE)
    if not workspace.can_hold_exercise(folder := workspace.locate(name)):
        raise UserError(
            tr(
                "{exercise_record} names {name}, which cannot hold an exercise.",
                exercise_record=EXERCISE_RECORD,
                name=name,
            ),
            hint=tr("Repair it or delete it."),
        )
    return folder
