"""The commands that show the course and go on in it."""

import click

from lamina.cli import completers
from lamina.cli.audience import held_back_from
from lamina.cli.common import current_workspace, given_path
from lamina.cli.declaring import CliCommand
from lamina.cli.loading import load_exercise, next_pick, originals_option, pages_option
from lamina.cli.output import note, say, say_json
from lamina.cli.progress import working
from lamina.cli.writing import Approval, approves, writes
from lamina.core.exercises.api import Finder, Unit, add_to_course, read_course, remove_from_course
from lamina.core.layers.held_back.files import HeldBack
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.text.page_ranges import as_ranges

_MARKS = {"done": "[x]", "current": "[*]", "next": "[>]", "to do": "[ ]"}


@click.command("course", cls=CliCommand)
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("--add", metavar="PATH", multiple=True, shell_complete=completers.files, help="Add a folder or a book.")
@click.option("--remove", metavar="PATH", multiple=True, shell_complete=completers.files, help="Take one out again.")
@writes
def course(approval: Approval, words: tuple[str, ...], add: tuple[str, ...], remove: tuple[str, ...]) -> None:
    """List the course's folders, files and chapters as done, current and next, or those that the words find.

    $ lamina exercise course --add ~/course
    $ lamina exercise course
    $ lamina exercise course week 8
    """
    memory, approved = Memory(current_workspace()), False
    if add or remove:
        with approves(approval, tr("Change the course?")) as approved:
            if approved:
                add_to_course(memory, list(map(given_path, add)))
                for path in remove:
                    remove_from_course(memory, given_path(path))
    with working(tr("Listing the course")):
        units = read_course(memory).units
    units = Finder(units).find(" ".join(words)) if words else units
    if approval.as_json:
        held = held_back_from(memory)
        say_json({"applied": approved, "changes": [], "warnings": [], "units": [_as_json(u, held) for u in units]})
        return
    for unit in units:
        lead = f"{unit.place}/" if words and unit.parent else ""
        pages = f"  ({as_ranges(unit.pick.pages)})" if unit.pick.pages else ""
        line = f"{_MARKS[unit.state]} {lead}{unit.name}{'/' * (unit.kind == 'folder')}{pages}"
        say(line if words else "  " * (len(unit.lineage) - 1) + line, bold=unit.state in ("current", "next"))
    if not units:
        note(tr("Nothing matches.") if words else tr("There is no course yet. --add takes its folder."))


@click.command("next", cls=CliCommand)
@click.argument("words", metavar="[WORD]...", nargs=-1)
@pages_option
@originals_option
@writes
def load_next(approval: Approval, words: tuple[str, ...], pages: str | None, no_originals: bool) -> None:
    """Load the first exercise of the queue, or else the course's next, or what the words find in it.

    $ lamina exercise next
    """
    pick = next_pick(Memory(current_workspace()), " ".join(words))
    load_exercise(approval, pick, pages, originals=not no_originals)


def _as_json(unit: Unit, held: HeldBack) -> dict[str, object]:
    pages, title = unit.pick.pages, unit.exercise.exercise.title if unit.exercise and not unit.children else None
    return {
        "name": unit.name,
        "kind": unit.kind,
        "state": unit.state,
        "depth": len(unit.lineage) - 1,
        "path": str(unit.path),
        "pages": [pages[0], pages[-1]] if pages else None,
        "exercise": title and held.shown_title(title),
    }
