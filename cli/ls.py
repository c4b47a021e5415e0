import click

from lamina.cli.common import current_workspace, layer_option, reads
from lamina.cli.output import note, say_json, say_table
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.privacy.credentials import mask
from lamina.core.text.tokens import compact
from lamina.core.text.words import counted
from lamina.core.workspace.layer import Layer


@click.command("ls")
@layer_option
@reads
def command(layer: Layer | None, as_json: bool) -> None:
    """List the memory files."""
    memory = Memory(current_workspace())
    documents = memory.documents(layer)
    if as_json:
        say_json([_described(document) for document in documents])
    elif documents:
        rows = [
            [d.layer, _date(d), counted(d.line_count, "line"), f"~{compact(d.tokens)} tokens", d.name]
            for d in documents
        ]
        say_table(rows, right=(2, 3))
    else:
        note(f"No {layer or 'memory'} files in {memory.root}." + ("" if layer else " `lamina init` creates them."))
    for notice in memory.notices(documents):
        note(f"warning: {notice}")


def _date(document: Document) -> str:
    return (document.stated_date or document.modified.date()).isoformat()


def _described(document: Document) -> dict[str, object]:
    return {
        "layer": document.layer,
        "path": document.name,
        "title": mask(document.title),
        "date": _date(document),
        "lines": document.line_count,
        "tokens": document.tokens,
    }
