import click

from lamina.cli import completers
from lamina.cli.audience import held_back_from
from lamina.cli.common import current_workspace, given_path
from lamina.cli.declaring import CliCommand
from lamina.cli.output import note, note_held_back, say_json, say_table
from lamina.cli.writing import Approval, write, writes
from lamina.core import clock
from lamina.core.layers.choices import plan_choice, plan_lesson_unit, what_was_found
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.text.dates.parse import days_ago
from lamina.core.workspace.config import FILE_LAYERS, NO_LAYER, LessonUnit
from lamina.core.workspace.layer import Layer

_AUTO = "auto"


@click.command("found", cls=CliCommand)
@click.argument("path", required=False, shell_complete=completers.files)
@click.option("--as", "chosen", type=click.Choice([*map(str, FILE_LAYERS), NO_LAYER]), help="The layer that PATH is.")
@click.option(
    "--lessons", "unit", type=click.Choice([*map(str, LessonUnit), _AUTO]), help="What one lesson is in PATH."
)
@writes
def command(path: str | None, chosen: str | None, unit: str | None, approval: Approval) -> None:
    """Show what Lamina takes each file for, and why. With PATH and --as or --lessons, correct that in the config.

    $ lamina found
    $ lamina found facts/pitfalls.md --as learnings
    $ lamina found facts/pitfalls.md --lessons items
    """
    if bool(path) != bool(chosen) + bool(unit):
        raise click.UsageError(tr("Give PATH with either --as or --lessons, or none of them."))
    if path and unit:
        stated = None if unit == _AUTO else LessonUnit(unit)
        write(approval, lambda memory: plan_lesson_unit(memory, given_path(path).resolve(), stated))
    elif path and chosen:
        layer = None if chosen == NO_LAYER else Layer(chosen)
        write(approval, lambda memory: plan_choice(memory, given_path(path).resolve(), layer))
    else:
        _show(Memory(current_workspace()), approval.as_json)


def _show(memory: Memory, as_json: bool) -> None:
    every, held = what_was_found(memory), held_back_from(memory)
    found = [each for each in every if not held.path(memory.root / each.name)]
    if as_json:
        say_json([{"layer": f.layer, "path": f.name, "reason": f.reason, "date": f.day and str(f.day)} for f in found])
    elif found:
        ages = (days_ago(each.day, clock.today()) if each.day else "" for each in found)
        say_table(
            [
                [tr(f.layer) if f.layer else tr("not used"), f.name, age, f.reason]
                for f, age in zip(found, ages, strict=True)
            ]
        )
    elif not every:
        note(tr("No memory files in {root}. `lamina init` creates them.", root=memory.root))
    note_held_back((len(every) - len(found), "file"))
