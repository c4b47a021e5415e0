import click

from lamina.cli.audience import held_from
from lamina.cli.common import current_workspace
from lamina.cli.declaring import CliCommand
from lamina.cli.flags import private_flag, reads
from lamina.cli.output import note, note_held_back, say_json, say_table
from lamina.core.changes.pruning import RULE, UNASKED_RULE
from lamina.core.layers.held_back.changes import history_for
from lamina.core.layers.memory import Memory
from lamina.core.text.words import counted


@click.command("history", cls=CliCommand)
@private_flag
@reads
def command(as_json: bool) -> None:
    """List the applied changes, newest first.

    $ lamina history
    """
    entries, private = history_for(held_from(Memory(current_workspace())))
    note_held_back((private, "title"))
    if as_json:
        say_json(
            [
                {
                    "id": e.id,
                    "time": e.time.isoformat(timespec="seconds"),
                    "title": e.title,
                    "paths": e.paths,
                    "undone": e.undone,
                }
                for e in entries
            ]
        )
    elif entries:
        rows = [
            [
                e.id,
                f"{e.time:%Y-%m-%d %H:%M}",
                counted(len(e.paths), "file"),
                e.title + (" (undone)" if e.undone else ""),
            ]
            for e in entries
        ]
        say_table(rows, right=(0,))
        note(f"{RULE} {UNASKED_RULE}")
    else:
        note("Lamina has changed nothing here yet.")
