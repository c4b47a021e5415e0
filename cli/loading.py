"""Converting material, and loading it as the exercise."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from lamina.cli.common import current_workspace
from lamina.cli.numbers import ask_numbers
from lamina.cli.output import note
from lamina.cli.progress import working
from lamina.cli.writing import Approval, write
from lamina.core.checks.budget import Level, exercise_meter, window_share
from lamina.core.convert.collect import Material, gather_material
from lamina.core.exercises.api import Queued, plan_load, queue
from lamina.core.layers.exercise import Errand, exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.text.page_ranges import read_ranges
from lamina.core.text.tokens import compact
from lamina.core.text.words import counted
from lamina.core.workspace.config import Budgets
from lamina.core.workspace.layer import Layer

pages_option = click.option("--pages", metavar="LIST", help="Only these pages of each PDF, such as 1-5,9.")


def convert_sources(sources: Sequence[Path], pages: str | None, *, with_folder: bool = False) -> Material:
    """Convert files or folders to Markdown, showing progress, and keep only the chosen pages."""
    workspace, wanted = current_workspace(), None if pages is None else read_ranges(pages)
    with working("Converting") as progress:
        material = gather_material(workspace, sources, progress, with_folder=with_folder)
    return material.only_pages(wanted) if wanted else material


def load_exercise(
    approval: Approval, sources: Sequence[Path], title: str, pages: str | None, *, add: bool = False, queued: str = ""
) -> None:
    """Convert the sources and load them as the exercise, offering to pick less if they are over budget."""
    material, budgets = convert_sources(sources, pages).titled(title), current_workspace().config.budgets
    note(_size_line(material, budgets))
    if exercise_meter(material.tokens, budgets).level is Level.OVER:
        if not approval.asks:
            note("To load less, name fewer files or pass --pages.")
        elif click.confirm(f"That is over {budgets.exercise_percent}%. Pick files or pages?", default=True, err=True):
            material = _ask_which_to_keep(material)
            note(_size_line(material, budgets))
    extra: dict[str, object] = {"tokens": material.tokens, "share": round(material.tokens / budgets.window_tokens, 4)}
    if write(approval, lambda memory: plan_load(memory, material, add=add, queued=queued), extra):
        say_what_comes_next(approval)


def load_queued(approval: Approval, queued: Queued, pages: str | None = None) -> None:
    """Load an exercise from the queue."""
    load_exercise(approval, queued.sources, queued.title if queued.is_named else "", pages, queued=queued.id)


def say_what_comes_next(approval: Approval) -> None:
    """Offer the next queued exercise if none is loaded, and print the claude.ai checklist."""
    memory = Memory(current_workspace())
    if (waiting := queue(memory)) and not memory.files(Layer.EXERCISE):
        if approval.asks and not approval.as_json and click.confirm(f"Load “{waiting[0].title}” next?", err=True):
            load_queued(approval, waiting[0])
            return
        note(f"Next in the queue: {waiting[0].title}. `lamina exercise next` loads it.")
    for line in checklist_lines(exercise_record(memory).checklist):
        note(line)


def checklist_lines(errands: list[Errand]) -> list[str]:
    """Return the lines that show the claude.ai checklist, or none if it is empty."""
    lines = [f"  [ ] {errand.action} {errand.file} ({errand.exercise})" for errand in errands]
    return ["\nTo do in your claude.ai Project, then `lamina exercise tick`:", *lines] if errands else []


def _size_line(material: Material, budgets: Budgets) -> str:
    share = window_share(material.tokens, budgets)
    return f"{counted(len(material.pieces), 'file')}, about {compact(material.tokens)} tokens: {share} of the window."


def _ask_which_to_keep(material: Material) -> Material:
    """Ask which files and pages to load, and return only those."""
    for number, piece in enumerate(material.pieces, 1):
        note(f"{number:>4}  {'~' + compact(piece.tokens):>7}  {piece.name}")
    numbers = ask_numbers("Which files?", len(material.pieces), "all")
    pieces = [piece for number, piece in enumerate(material.pieces, 1) if number in numbers]
    return material._replace(
        pieces=[
            replace(piece, pages=ask_numbers(f"Which pages of {piece.name}?", len(piece.converted.pages), "all"))
            if len(piece.converted.pages) > 1
            else piece
            for piece in pieces
        ]
    )
