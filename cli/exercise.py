from collections.abc import Callable
from dataclasses import asdict

import click

from lamina.cli.common import current_workspace, given_path, reads
from lamina.cli.output import note, say, say_json, say_table
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.budget import window_share
from lamina.core.errors import UserError
from lamina.core.flows.rotate import plan_clear, plan_load, plan_restore, plan_tick
from lamina.core.flows.stages import STAGES, stage_of
from lamina.core.layers.exercise import Errand, active_exercise, exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.text.tokens import compact


@click.group("exercise")
def command() -> None:
    """Load, show, clear or restore the one active exercise."""


@command.command("load")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--title", help="[default: the brief's title, or the file's name]")
@writes
def load(approval: Approval, paths: tuple[str, ...], title: str | None) -> None:
    """Copy Markdown, text and code files or folders in as the exercise."""
    _rotate(approval, lambda memory: plan_load(memory, [given_path(path) for path in paths], title))


@command.command("show")
@reads
def show(as_json: bool) -> None:
    """Show the exercise, the archived ones and the claude.ai checklist."""
    memory = Memory(current_workspace())
    exercise, record = active_exercise(memory), exercise_record(memory)
    documents = exercise.documents if exercise else ()
    if as_json:
        say_json(
            {
                "title": exercise and exercise.title,
                "folder": exercise and memory.workspace.name_of(exercise.folder),
                "stage": STAGES[stage_of(memory)].lower(),
                "tokens": exercise.tokens if exercise else 0,
                "files": [{"path": document.name, "tokens": document.tokens} for document in documents],
                "archived": [asdict(past) for past in record.archived],
                "checklist": [asdict(errand) for errand in record.checklist],
            }
        )
        return
    if exercise:
        share = window_share(exercise.tokens, memory.workspace.config.budgets)
        say(f"{exercise.title}: {STAGES[stage_of(memory)].lower()} stage, {share} of the window", bold=True)
        say_table([["", f"~{compact(document.tokens)}", document.name] for document in documents], right=(1,))
    else:
        say("No exercise is loaded.")
    if record.archived:
        say("\nIn the archive", bold=True)
        say_table([["", past.shelf, past.title] for past in reversed(record.archived)])
    for line in _checklist(record.checklist):
        say(line)


@command.command("clear")
@writes
def clear(approval: Approval) -> None:
    """Move the exercise to the archive, where it stays searchable."""
    _rotate(approval, plan_clear)


@command.command("restore")
@click.argument("name", required=False)
@writes
def restore(approval: Approval, name: str | None) -> None:
    """Bring an exercise back from the archive: the one named, or the last."""
    _rotate(approval, lambda memory: plan_restore(memory, name))


@command.command("tick")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@writes
def tick(approval: Approval, files: tuple[str, ...]) -> None:
    """Mark files on the claude.ai checklist as done: those named, or all."""

    def plan(memory: Memory) -> ChangeSet:
        checklist = exercise_record(memory).checklist
        if unknown := set(files) - {errand.file for errand in checklist}:
            raise UserError(f"{min(unknown)} is not on the checklist.", hint="`lamina exercise show` lists it.")
        return plan_tick(memory, [errand for errand in checklist if not files or errand.file in files])

    write(approval, plan)


def _rotate(approval: Approval, plan: Callable[[Memory], ChangeSet]) -> None:
    if write(approval, plan):
        for line in _checklist(exercise_record(Memory(current_workspace())).checklist):
            note(line)


def _checklist(errands: list[Errand]) -> list[str]:
    lines = [f"  [ ] {errand.action} {errand.file} ({errand.exercise})" for errand in errands]
    return ["\nTo do in your claude.ai Project, then `lamina exercise tick`:", *lines] if errands else []
