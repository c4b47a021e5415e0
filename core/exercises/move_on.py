"""From one exercise to the next as one change: finish, clear, load, and pack the skill as all that leaves it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.checks.outgoing import Ruling, Unresolved, saved_rulings
from lamina.core.errors import UserError
from lamina.core.exercises.checklist import add_errands
from lamina.core.exercises.finish import Decision, stage_finish
from lamina.core.exercises.load_clear import Loading, stage_clear, stage_load
from lamina.core.layers.exercise import active_exercise, is_a_course, loaded_exercise, stage_record, staged_record
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skill_path, skills
from lamina.core.layers.summary import Summary
from lamina.core.messages import tr
from lamina.core.skills.pack import Package


class Finishing(NamedTuple):
    """An exercise's summary, and the user's choice for each of its lessons."""

    summary: Summary
    decide: Callable[[Memory], Sequence[Decision]]
    ruled: Mapping[str, Ruling] = {}
    """What the user has just decided in the skill's privacy check."""


def plan_moving_on(memory: Memory, finishing: Finishing | None, loading: Loading | None) -> ChangeSet:
    """Plan to finish and clear the exercise, to load the next, or both, and to pack the skill if it is uploaded."""
    staging, active, title, screened = Staging(memory.workspace), active_exercise(memory), "", set[Path]()
    if finishing:
        stage_finish(staging, memory, finishing.summary, finishing.decide(memory))
        title, active = tr("Finish {title}", title=stage_clear(staging, memory).title), None
    if loading:
        title, screened = stage_load(staging, memory, loading, active)
    if finishing and loading:
        title = tr("From {finished} to {loaded}", finished=loaded_exercise(memory).title, loaded=loading.material.title)
    is_between_exercises = finishing or (active is None and is_a_course(memory))
    if is_between_exercises and (package := _package_to_upload(staging, memory)):
        _stage_package(staging, package, {**saved_rulings(memory.workspace), **(finishing.ruled if finishing else {})})
        screened.add(package.out)
    return checked_change_set(staging, memory, title, screened)


def package_once_finished(memory: Memory, finishing: Finishing) -> Package | None:
    """Return the skill's package as finishing would leave it, or None if the project uploads none."""
    stage_finish(staging := Staging(memory.workspace), memory, finishing.summary, finishing.decide(memory))
    return _package_to_upload(staging, memory)


def _package_to_upload(staging: Staging, memory: Memory) -> Package | None:
    skill = next((each for each in skills(memory) if each.file.path == skill_path(memory)), None)
    package = Package(memory, skill, planned=staging) if skill else None
    if package and (is_a_course(memory) or package.last):
        # One that was packed to somewhere else in the project goes there again.
        package.out = package.last if package.last and memory.workspace.holds(package.last) else package.out
        return package
    return None


def _stage_package(staging: Staging, package: Package, ruled: Mapping[str, Ruling]) -> None:
    """Stage the ZIP and its errand. A skill that may not leave as it is stays unpacked, with a warning."""
    memory, before = package.memory, staging.content(package.out)
    try:
        package.stage(staging, ruled, bundle=True)
    except Unresolved:
        message = tr("is not packed, since its privacy check has open flags; packing it by itself shows them")
        staging.warn("personal-data", package.skill.file.path, message)
    except UserError as error:
        staging.warn("setup", package.skill.file.path, tr("is not packed. {reason}", reason=error.message))
    else:
        if staging.content(package.out) != before:
            add_errands(
                memory, record := staged_record(staging), "install", "", [memory.workspace.name_of(package.out)]
            )
            stage_record(staging, record)
