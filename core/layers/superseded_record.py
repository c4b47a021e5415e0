"""Lamina's record, in the archive, of each statement that a newer one has replaced."""

from datetime import date

from lamina.core.changes.staging import Staging
from lamina.core.layers.archive import add_to_archive
from lamina.core.layers.document import Document
from lamina.core.layers.ignored_text import ignored_among
from lamina.core.layers.memory import Memory
from lamina.core.layers.superseded import RECORD_NAME
from lamina.core.text.decoding import decode
from lamina.core.text.display import one_line
from lamina.core.text.splice import split_lines
from lamina.core.workspace.layer import Layer

_REPLACED_BY = "  - Replaced by: "


def record_superseded(
    staging: Staging,
    source: Document,
    text: str,
    reason: str,
    replacement: str,
    today: date,
    stated: date | None = None,
) -> None:
    """Plan to note in the archive that a statement was replaced, why, and by what."""
    lines = [
        f"## {today}: {one_line(source.name)}",
        "",
        f"- [SUPERSEDED {today}] {one_line(text)}",
        *([f"  - Stated: {stated}"] if stated else []),
        f"  - Reason: {reason}",
        *([f"{_REPLACED_BY}{one_line(replacement)}"] if replacement else []),
    ]
    add_to_archive(staging, RECORD_NAME, "Superseded", source.sensitivity, lines, source.path)


def withhold_ignored_replacements(staging: Staging, memory: Memory) -> None:
    """Take a new "Replaced by" line out of the shared record, if only git-ignored files have the replacement."""
    archive, changes = memory.workspace.archive, staging.change_set("").changes
    record = next((each for each in changes if each.path == archive / f"{RECORD_NAME}.md" and each.after), None)
    if record is None:
        return
    texts = {
        doc.path: doc.page.text for layer in Layer if layer is not Layer.ARCHIVE for doc in memory.documents(layer)
    }
    texts |= {each.path: decode(each.after or b"").text for each in changes if not each.path.is_relative_to(archive)}
    texts = {path: one_line(text) for path, text in texts.items()}
    ignored, old = ignored_among(memory.workspace, texts), set(split_lines(decode(record.before or b"").text))

    def quotes_only_ignored_files(line: str) -> bool:
        if not line.startswith(_REPLACED_BY) or line in old:
            return False
        holders = {path for path, text in texts.items() if line.removeprefix(_REPLACED_BY) in text}
        return bool(holders) and holders <= ignored

    lines = staging.text(record.path).splitlines(keepends=True)
    staging.write(record.path, "".join(line for line in lines if not quotes_only_ignored_files(line.rstrip("\r\n"))))
