"""Converting material, and loading it as the exercise."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import click

from lamina.cli.audience import held_back_from, memory_now
from lamina.cli.common import current_workspace
from lamina.cli.numbers import ask_numbers
from lamina.cli.output import note
from lamina.cli.progress import working
from lamina.cli.writing import Approval, write
from lamina.core.checks.budget import Level, exercise_meter, window_share
from lamina.core.checks.originals import flags_of_originals, undecided_originals
from lamina.core.convert.collect import Material, Piece, gather_material
from lamina.core.errors import UserError
from lamina.core.exercises.api import (
    Finder,
    Loading,
    Pick,
    checklist,
    follow_books,
    plan_load,
    read_course,
    to_load,
    wording_of,
)
from lamina.core.layers.exercise import active_exercise, exercise_record
from lamina.core.layers.held_back.files import HELD_BACK, HeldBack
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.text.page_ranges import as_ranges, read_ranges
from lamina.core.text.tokens import compact
from lamina.core.workspace.config import Budgets

pages_option = click.option("--pages", metavar="LIST", help="Only these pages of each PDF, such as 1-5,9.")
originals_option = click.option("--no-originals", is_flag=True, help="Leave out the PDF of a source's flagged pages.")


def convert_sources(sources: Sequence[Path], pages: str | None, *, with_folder: bool = False) -> Material:
    """Convert files or folders to Markdown, showing progress, and keep only the chosen pages."""
    workspace, wanted = current_workspace(), None if pages is None else read_ranges(pages)
    with working(tr("Converting")) as progress:
        material = gather_material(workspace, sources, progress, with_folder=with_folder)
    return material.only_pages(wanted) if wanted else material


def load_exercise(
    approval: Approval, pick: Pick, pages: str | None, *, add: bool = False, originals: bool = True
) -> None:
    """Convert a pick and load it as the exercise."""
    loading = prepare_loading(approval, pick, pages, originals=originals)._replace(add=add)
    if write(approval, lambda memory: plan_load(memory, loading), loading_as_json(loading)):
        follow_books(Memory(current_workspace()), loading.material.pieces)
        say_what_comes_next(approval)


def prepare_loading(approval: Approval, pick: Pick, pages: str | None, *, originals: bool) -> Loading:
    """Convert a pick, say how large it is, and offer to take less if it is over budget. `pages` replace its own."""
    material, budgets = convert_sources(pick.paths, pages), current_workspace().config.budgets
    material = (pick._replace(pages=None) if pages else pick).narrowed(material)
    loading = Loading(material, queued=pick.queued, originals=originals)
    note(_size_line(loading, budgets))
    if exercise_meter(loading.tokens, budgets).level is Level.OVER:
        if not approval.asks:
            note(tr("To load less, name fewer files or pass --pages."))
        elif click.confirm(
            tr("That is over {exercise_percent}%. Pick files or pages?", exercise_percent=budgets.exercise_percent),
            default=True,
            err=True,
        ):
            loading = loading._replace(material=_ask_which_to_keep(material))
            note(_size_line(loading, budgets))
    return loading._replace(material=pick.titled(loading.material))


def loading_as_json(loading: Loading) -> dict[str, object]:
    """Return what a command that loads adds to its JSON."""
    window, pieces = current_workspace().config.budgets.window_tokens, loading.material.pieces
    flagged = [{"file": piece.name, **flag._asdict()} for piece in pieces for flag in piece.flags]
    return {"tokens": loading.tokens, "share": round(loading.tokens / window, 4), "flagged": flagged}


def next_pick(memory: Memory, name: str = "") -> Pick:
    """Return what comes next in the course, or what these words find in it."""
    with working(tr("Listing the course")):
        course = read_course(memory)
    if unit := next(iter(Finder(course.units).find(name)), None) if name else course.next:
        return to_load(unit).pick
    if name:
        raise UserError(tr("Nothing in the course matches “{name}”.", name=name))
    raise UserError(
        tr("Nothing is left in the course or the queue."), hint=tr("`lamina exercise course --add FOLDER` adds to it.")
    )


def say_what_comes_next(approval: Approval) -> None:
    """Offer the course's next exercise if none is loaded, and print the claude.ai checklist."""
    memory = memory_now(current_workspace())
    if active_exercise(memory) is None and (unit := read_course(memory).next):
        question = tr("Load “{name}” next?", name=unit.name)
        if approval.asks and not approval.as_json and click.confirm(question, err=True):
            load_exercise(approval, to_load(unit).pick, None)
            return
        note(tr("Next: {name}. `lamina exercise next` loads it.", name=unit.name))
    note(*checklist_lines(memory, held_back_from(memory, sys.stderr)))


def checklist_lines(memory: Memory, held: HeldBack) -> list[str]:
    """Return the lines that show the claude.ai checklist, and the PDFs that wait to be allowed."""
    errands = [f"  [ ] {wording_of(held.shown_errand(errand))}" for errand in checklist(memory)]
    lines = [tr("\nTo do in your claude.ai Project, then `lamina exercise tick`:"), *errands] if errands else []
    for each in undecided_originals(memory):
        waiting = tr(
            "{file} has flagged pages as printed ({pages}), and nothing in it can be masked. "
            "`lamina exercise review --allow {id}` lets it go to Claude.",
            file=HELD_BACK if held.exercise(exercise_record(memory).title) else each.file,
            pages=each.pages,
            id=flags_of_originals(memory)[each].id,
        )
        lines.append(waiting)
    return lines


def _size_line(loading: Loading, budgets: Budgets) -> str:
    files, share = (
        tr_count("{count:,} file", "{count:,} files", len(loading.material.pieces)),
        window_share(loading.tokens, budgets),
    )
    return tr(
        "{files}, about {tokens} tokens: {share} of the window.",
        files=files,
        tokens=compact(loading.tokens),
        share=share,
    )


def _ask_which_to_keep(material: Material) -> Material:
    """Ask which files and pages to load, and return only those."""
    for number, piece in enumerate(material.pieces, 1):
        note(f"{number:>4}  {'~' + compact(piece.tokens):>7}  {piece.name}")
    numbers = ask_numbers(tr("Which files?"), len(material.pieces), "all")
    pieces = [piece for number, piece in enumerate(material.pieces, 1) if number in numbers]
    return material._replace(
        pieces=[
            replace(piece, pages=_ask_which_pages(piece)) if len(piece.converted.pages) > 1 else piece
            for piece in pieces
        ]
    )


def _ask_which_pages(piece: Piece) -> Collection[int]:
    default = as_ranges(piece.page_numbers) if piece.pages else "all"
    return ask_numbers(tr("Which pages of {name}?", name=piece.name), len(piece.converted.pages), default)
