"""Reports superseded text that is still where Claude reads it."""

from collections.abc import Iterable, Iterator
from functools import partial

from lamina.core import clock
from lamina.core.changes.staging import Staging
from lamina.core.checks.compare import essence
from lamina.core.checks.finding import Finding, Fix, Severity, quote_unless_restricted
from lamina.core.checks.resolve import remove_statement
from lamina.core.checks.statements import STATING, stated_in_the_status, statements
from lamina.core.doctor.relied_on import is_relied_on
from lamina.core.layers.archive import IGNORED_SHELF
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.retiring import replace_lines, retire_file
from lamina.core.layers.superseded import RECORD_NAME, superseded_spans, without_superseded_mark
from lamina.core.layers.superseded_record import record_superseded
from lamina.core.messages import tr
from lamina.core.text.sentences import sentences
from lamina.core.text.words import fingerprint
from lamina.core.workspace.layer import Layer

_STANDING = (Layer.RULES, Layer.FACTS)
_LOADED_LAYERS = (*_STANDING, Layer.STATUS, Layer.SKILL, Layer.NOTES, Layer.LEARNINGS)


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each superseded file or statement that Claude still reads."""
    for document in (doc for layer in _LOADED_LAYERS for doc in memory.own_documents(layer)):
        if not document.is_current and document.layer in _STANDING:
            fix = Fix(
                tr("Move {name} to the archive", name=document.path.name), partial(retire_file, path=document.path)
            )
            message = tr("has the status {meta}, but is still where Claude reads it", meta=document.page.meta["status"])
            yield Finding("superseded", Severity.WARNING, document.name, 1, message, fixes=(fix,))
        for start, stop in superseded_spans(document.page) if is_relied_on(memory, document) else ():
            if document.layer not in _STANDING and "[SUPERSEDED" not in document.page.lines[start]:
                continue  # its owner keeps it there as a record
            text = without_superseded_mark("\n".join(document.page.lines[start:stop]))
            fix = Fix(
                tr("Move the superseded text to the archive"),
                partial(_archive_superseded_lines, document, start, stop, text),
                True,
            )
            message = tr(
                "still has {quote}, which is marked as superseded", quote=quote_unless_restricted(document, text)
            )
            yield Finding(
                "superseded", Severity.WARNING, document.name, start + 1, message, fingerprint(text), fixes=(fix,)
            )
    homes = (memory.workspace.archive, memory.workspace.archive / IGNORED_SHELF)
    replaced = _replaced_for_good(filter(None, (memory.at(home / f"{RECORD_NAME}.md") for home in homes)))
    for each in (*statements(memory, STATING), *stated_in_the_status(memory)) if replaced else ():
        if each.document.file.outside or essence(each.text) not in replaced:
            continue
        fix = Fix(tr("Take the superseded text out"), partial(remove_statement, old=each, archived=True))
        message = tr("says {quote}, which was superseded", quote=quote_unless_restricted(each.document, each.text))
        yield Finding(
            "superseded", Severity.WARNING, each.document.name, each.line, message, fingerprint(each.text), fixes=(fix,)
        )


def _replaced_for_good(records: Iterable[Document]) -> set[tuple[str, ...]]:
    """Return the statements that were superseded, except those that later came back as a replacement."""
    replaced = set()
    entries = [(each.title[:10], record, each) for record in records for each in record.page.sections if each.level > 1]
    entries.sort(key=lambda entry: entry[0])  # by day, across both records
    for line in (line.strip() for _, record, each in entries for line in record.page.lines[each.body : each.own_stop]):
        if line.startswith("- [SUPERSEDED"):
            replaced.add(essence(without_superseded_mark(line)))
        elif line.startswith("- Replaced by: "):
            replacement = line.removeprefix("- Replaced by: ")
            replaced -= {essence(sentence) for sentence in (replacement, *sentences(replacement))}
    return replaced


def _archive_superseded_lines(document: Document, start: int, stop: int, text: str, staging: Staging) -> None:
    if replace_lines(staging, document, start, stop):
        record_superseded(staging, document, text, "marked as superseded in its file", "", clock.today())
