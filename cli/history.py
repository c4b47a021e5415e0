import click

from lamina.cli.audience import held_back_from
from lamina.cli.common import current_workspace
from lamina.cli.declaring import CliCommand
from lamina.cli.flags import private_flag, reads
from lamina.cli.output import note, note_held_back, say_json, say_table
from lamina.core.changes.history import Entry
from lamina.core.changes.pruning import retention_rule
from lamina.core.layers.held_back.changes import history_for
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count


@click.command("history", cls=CliCommand)
@private_flag
@reads
def command(as_json: bool) -> None:
    """List the applied changes, newest first.

    $ lamina history
    """
    entries, private = history_for(held_back_from(Memory(current_workspace())))
    note_held_back((private, "title"))
    if as_json:
        say_json([_as_json(entry) for entry in entries])
    elif entries:
        say_table([_table_row(entry) for entry in entries], right=(0,))
        note(f"{retention_rule(unasked=False)} {retention_rule(unasked=True)}")
    else:
        note(tr("Lamina has changed nothing here yet."))


def _as_json(entry: Entry) -> dict[str, object]:
    time = entry.time.isoformat(timespec="seconds")
    return {"id": entry.id, "time": time, "title": entry.title, "paths": entry.paths, "undone": entry.undone}


def _table_row(entry: Entry) -> list[str]:
    title = tr("{title} (undone)", title=entry.title) if entry.undone else entry.title
    return [
        entry.id,
        f"{entry.time:%Y-%m-%d %H:%M}",
        tr_count("{count:,} file", "{count:,} files", len(entry.paths)),
        title,
    ]
