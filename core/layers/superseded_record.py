"""Lamina's record, in the archive, of each statement that a newer one has replaced."""

from datetime import date

from lamina.core.changes.staging import Staging
from lamina.core.layers.archive import add_to_archive
from lamina.core.layers.document import Document
from lamina.core.layers.superseded import RECORD_NAME
from lamina.core.text.display import one_line


def record_superseded(
    staging: Staging,
    source: Document,
    text: str,
    reason: str,
    replacement: str,
    today: date,
    stated: date | None = None,
) -> None:
    lines = [
        f"## {today}: {one_line(source.name)}",
        "",
        f"- [SUPERSEDED {today}] {one_line(text)}",
        *([f"  - Stated: {stated}"] if stated else []),
        f"  - Reason: {reason}",
        *([f"  - Replaced by: {one_line(replacement)}"] if replacement else []),
    ]
    add_to_archive(staging, RECORD_NAME, "Superseded", source.sensitivity, lines, source.path)
