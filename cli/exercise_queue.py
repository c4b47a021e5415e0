"""The commands for the queue: the exercises that go before the course's next."""

import click

from lamina.cli import completers
from lamina.cli.common import current_workspace, given_path
from lamina.cli.declaring import CliCommand
from lamina.cli.output import note, say, say_json, say_table
from lamina.cli.writing import Approval, approves, writes
from lamina.core.errors import UserError
from lamina.core.exercises.api import Queued, as_queued, dequeue, enqueue, queue
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count


@click.command("queue", cls=CliCommand)
@click.argument("paths", metavar="[PATH]...", nargs=-1, shell_complete=completers.files)
@click.option("--title", default="", help="What to call it.  [default: the brief's title, or the file's name]")
@click.option("--each", is_flag=True, help="One exercise for each path, or for each entry of a lone folder.")
@writes
def add_to_queue(approval: Approval, paths: tuple[str, ...], title: str, each: bool) -> None:
    """Put files or folders in line as a later exercise, or list the queue.

    $ lamina exercise queue ~/course --each
    $ lamina exercise queue
    """
    memory, approved = Memory(current_workspace()), False
    if paths:
        new = as_queued([given_path(path) for path in paths], title, each=each)
        for queued in new:
            note(f"  {queued.title}")
        with approves(
            approval, tr_count("Queue {count:,} exercise?", "Queue {count:,} exercises?", len(new))
        ) as approved:
            if approved:
                enqueue(memory, new)
    _print_queue_result(approval, memory, approved)


@click.command("unqueue", cls=CliCommand)
@click.argument("number", type=click.IntRange(1), shell_complete=completers.queued_exercises)
@writes
def unqueue(approval: Approval, number: int) -> None:
    """Take an exercise out of the queue, by its number.

    $ lamina exercise unqueue 2
    """
    memory = Memory(current_workspace())
    if number > len(waiting := queue(memory)):
        raise UserError(
            tr_count("The queue has {count:,} exercise.", "The queue has {count:,} exercises.", len(waiting))
        )
    with approves(approval, tr("Take “{title}” out?", title=waiting[number - 1].title)) as approved:
        if approved:
            dequeue(memory, waiting[number - 1])
    _print_queue_result(approval, memory, approved)


def say_queue(waiting: list[Queued]) -> None:
    """Print the queued exercises as a numbered table."""
    if waiting:
        say(tr("\nIn the queue"), bold=True)
        say_table([["", str(number), each.title, each.paths[0]] for number, each in enumerate(waiting, 1)], right=(1,))


def _print_queue_result(approval: Approval, memory: Memory, applied: bool) -> None:
    waiting = queue(memory)
    if approval.as_json:
        listed = [{"title": each.title, "paths": each.paths} for each in waiting]
        say_json({"applied": applied, "changes": [], "warnings": [], "queue": listed})
    elif waiting:
        say_queue(waiting)
    else:
        note(tr("The queue is empty."))
