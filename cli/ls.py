from datetime import date
from typing import Any

import click

from lamina.cli.audience import held_back_from
from lamina.cli.common import current_workspace, layer_option
from lamina.cli.declaring import CliCommand
from lamina.cli.flags import private_flag, reads
from lamina.cli.output import note, note_held_back, say_json, say_table
from lamina.cli.progress import working
from lamina.core.layers.dates import days_changed
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import status_in_use
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import mask
from lamina.core.text.tokens import compact
from lamina.core.workspace.layer import Layer


@click.command("ls", cls=CliCommand)
@layer_option
@private_flag
@reads
def command(layer: Layer | None, as_json: bool) -> None:
    """List the memory files.

    $ lamina ls
    $ lamina ls --layer journal --json
    """
    memory = Memory(current_workspace())
    with working(tr("Reading")):
        every, held = _status_first(memory, layer), held_back_from(memory)
        documents = [each for each in every if not held.document(each)]
        days = days_changed(memory, [each.file for each in documents if not each.stated_date])
        described = [_document_as_json(each, each.stated_date or days[each.name]) for each in documents]
        if (status := status_in_use(memory)) and documents[:1] == [status.document] and layer in (None, Layer.STATUS):
            described[0] |= {"layer": Layer.STATUS, "date": status.day.isoformat()}
    if as_json:
        say_json(described)
    elif documents:
        rows = [
            [
                tr(d["layer"]),
                d["date"],
                tr_count("{count:,} line", "{count:,} lines", d["lines"]),
                tr("~{tokens} tokens", tokens=compact(d["tokens"])),
                d["path"],
            ]
            for d in described
        ]
        say_table(rows, right=(2, 3))
    elif not every:
        note(
            tr("No {layer} files in {root}.", layer=tr(layer), root=memory.root)
            if layer
            else tr("No memory files in {root}. `lamina init` creates them.", root=memory.root)
        )
    note_held_back((len(every) - len(documents), "file"))
    for notice in memory.notices(documents):
        note(tr("warning: {warning}", warning=notice))


def _status_first(memory: Memory, layer: Layer | None) -> list[Document]:
    """Return a layer's documents, or all. The status comes first, and a rules file that holds it is listed as both."""
    status = status_in_use(memory) if layer in (None, Layer.STATUS) else None
    others = [
        each for each in memory.documents(layer) if not status or status.is_section or each is not status.document
    ]
    return [status.document, *others] if status else others


def _document_as_json(document: Document, day: date) -> dict[str, Any]:
    return {
        "layer": document.layer,
        "path": document.name,
        "title": mask(document.title),
        "date": day.isoformat(),
        "lines": document.line_count,
        "tokens": document.tokens,
    }
