"""The exercise's cycle: load one, clear it to the archive, bring it back."""

import os
from collections.abc import Collection
from itertools import chain, count
from pathlib import Path

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.budget import Level, exercise_meter, window_share
from lamina.core.checks.gate import checked_change_set
from lamina.core.checks.outgoing import as_reviewed, warn_of_personal_data
from lamina.core.convert.collect import Material
from lamina.core.errors import UserError
from lamina.core.layers.exercise import (
    Errand,
    Exercise,
    ExerciseRecord,
    Shelved,
    active_exercise,
    entries_of_the_exercise,
    loaded_exercise,
    shelf_folder,
    stage_record,
    staged_record,
)
from lamina.core.layers.ignored_text import ignore_each_like_its_source, ignore_if_sources_are
from lamina.core.layers.lessons.model import split_tag
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skill_path
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Markdown
from lamina.core.text.safe_names import safe_names
from lamina.core.text.tokens import compact, estimate
from lamina.core.text.words import fingerprint, slug
from lamina.core.workspace.ignoring import RULES_FILE
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.records import EXERCISE_RECORD


def plan_load(memory: Memory, material: Material, *, add: bool = False, queued: str = "") -> ChangeSet:
    """Plan to load material as the exercise. With `add`, or for the same material again, only new files come in."""
    exercise = active_exercise(memory)
    loaded = {exercise.name_of(doc): doc.page.text for doc in exercise.documents} if exercise else {}
    fresh = [piece for piece in material.pieces if loaded.get(piece.name) != piece.text]
    fresh = [p for p in fresh if p.name not in loaded or loaded[p.name] != as_reviewed(memory, p.text)]
    is_the_same = exercise and exercise.title == material.title and len(material.pieces) - len(fresh) == len(loaded)
    if not add and not is_the_same:
        _require_no_active_exercise(memory)
    staging, folder = Staging(memory.workspace), free_folder(memory)
    for notice in material.notices:
        staging.warn(notice.check, memory.workspace.locate(notice.path), notice.message, notice.line)
    names = safe_names((piece.name for piece in fresh), loaded)
    targets = []
    for piece, name in zip(fresh, names, strict=True):
        targets.append(staging.free_path(folder / name))
        staging.create(targets[-1], piece.content)
    warn_of_personal_data(staging, memory, targets)
    sources = [piece.source for piece in fresh]
    ignore_each_like_its_source(staging, dict(zip(targets, sources, strict=True)))
    ignore_if_sources_are(staging, [*sources, *targets], memory.root / EXERCISE_RECORD)
    tokens, budgets = sum(piece.tokens for piece in fresh), memory.workspace.config.budgets
    tokens += exercise.tokens if exercise else 0
    share = f"{window_share(tokens, budgets)} of the window"
    if exercise_meter(tokens, budgets).level is Level.OVER:
        message = f"will hold about {compact(tokens)} tokens: {share}, over {budgets.exercise_percent}%"
        staging.warn("budget", folder, message)
    record = staged_record(staging)
    if exercise is None:
        record.summary, record.added, record.queued = "", (), queued
        _stage_activation(staging, memory, record, folder, material.title, targets)
    elif targets:
        _add_errands(memory, record, "upload", exercise.title, names)
        stage_record(staging, record)
    title = f"Add to {exercise.title}" if exercise else f"Load {material.title}"
    return checked_change_set(staging, memory, f"{title} ({share})", screened=set(targets))


def plan_clear(memory: Memory) -> ChangeSet:
    """Plan to move the active exercise to the archive."""
    staging = Staging(memory.workspace)
    return checked_change_set(staging, memory, f"Clear {stage_clear(staging, memory).title}")


def stage_clear(staging: Staging, memory: Memory) -> Exercise:
    """Stage the move of the active exercise to the archive, and return it."""
    exercise = loaded_exercise(memory)
    record, stem = staged_record(staging), f"{clock.today()}-{slug(exercise.title) or 'exercise'}"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    shelf = next(name for name in names if not os.path.lexists(shelf_folder(memory, name)))
    for document in exercise.documents:
        if document.path.is_symlink():
            raise UserError(
                f"{document.name} is a link, which Lamina does not move.", hint="Remove it or replace it with a copy."
            )
        staging.move(document.path, shelf_folder(memory, shelf) / exercise.name_of(document))
    ignore_if_sources_are(staging, [document.path for document in exercise.documents], memory.root / EXERCISE_RECORD)
    if not record.summary:
        message = "was never documented, so the skill has no summary of it; finishing the exercise writes one"
        staging.warn("stale", exercise.folder, message)
    record.archived.append(_archive_record_for(staging, memory, exercise, record, shelf))
    # The folder is given up too: whatever lands in it later may be the user's own code.
    record.folder = record.title = record.loaded = record.summary = record.queued = ""
    record.added = ()
    # An upload that was never ticked may still have been done, so its removal is listed all the same.
    record.checklist = [errand for errand in record.checklist if errand.action != "upload"]
    _add_errands(memory, record, "remove", exercise.title, [exercise.name_of(doc) for doc in exercise.documents])
    stage_record(staging, record)
    return exercise


def _archive_record_for(
    staging: Staging, memory: Memory, exercise: Exercise, record: ExerciseRecord, shelf: str
) -> Shelved:
    """Return the record of a cleared exercise, with the skill's size now and the lessons that reached it."""
    try:
        skill = staging.page(skill_path(memory))
    except UserError:
        skill = Markdown("")
    stated = {fingerprint(item.text): item.text for item in skill.items()}
    taught = (item for entry in entries_of_the_exercise(memory) for item in entry.items[Topic.LEARNED])
    promoted = filter(None, (stated.get(fingerprint(split_tag(item.text)[1])) for item in taught))
    return Shelved(
        exercise.title,
        shelf,
        exercise.loaded.isoformat(timespec="seconds"),
        _now_as_iso_text(),
        record.summary,
        tuple(dict.fromkeys([*record.added, *promoted])),
        exercise.tokens,
        estimate(skill.text),
        len(skill.lines),
        record.queued,
    )


def plan_restore(memory: Memory, name: str | None = None) -> ChangeSet:
    """Bring back the exercise with this title or archive folder; by default, the last one cleared."""
    _require_no_active_exercise(memory)
    staging, folder = Staging(memory.workspace), free_folder(memory)
    record = staged_record(staging)
    matching = [past for past in record.archived if name in (None, past.shelf) or slug(name or "") == slug(past.title)]
    if not matching:
        raise UserError(f"The archive has no exercise{f' called {name!r}' if name else ''}.")
    past, shelf = matching[-1], shelf_folder(memory, matching[-1].shelf)
    archived = (file.path for file in memory.files(Layer.ARCHIVE))
    files = [path for path in archived if path.is_relative_to(shelf) and not path.is_symlink()]
    if not files:
        raise UserError(f"{memory.workspace.name_of(shelf)} is empty or gone, so {past.title} cannot be restored.")
    for path in files:
        staging.move(path, folder / path.relative_to(shelf))
    rules = shelf / RULES_FILE
    if staging.exists(rules) and {rules, *files} >= set(filter(Path.is_file, shelf.rglob("*"))):
        staging.delete(rules)
    warn_of_personal_data(staging, memory, (folder / path.relative_to(shelf) for path in files))
    record.archived.remove(past)
    record.summary, record.added, record.queued = past.summary, past.added, past.queued
    record.checklist = [errand for errand in record.checklist if errand.exercise != past.title]
    _stage_activation(staging, memory, record, folder, past.title, [folder / path.relative_to(shelf) for path in files])
    return checked_change_set(staging, memory, f"Restore {past.title}")


def plan_tick(memory: Memory, done: Collection[Errand]) -> ChangeSet:
    """Plan to take these finished items off the claude.ai checklist."""
    staging = Staging(memory.workspace)
    if done:
        record = staged_record(staging)
        record.checklist = [errand for errand in record.checklist if errand not in done]
        stage_record(staging, record)
    return checked_change_set(staging, memory, "Tick off the claude.ai checklist")


def _require_no_active_exercise(memory: Memory) -> None:
    if exercise := active_exercise(memory):
        raise UserError(
            f"“{exercise.title}” is still loaded, and one exercise is active at a time.",
            hint="Clear it first, add to it, or queue this one.",
        )


def free_folder(memory: Memory) -> Path:
    """Return the folder for the exercise: `rag/`, or another if that holds something that is not Lamina's."""
    if memory.discovery.exercise_folder:
        return memory.discovery.exercise_folder

    def is_free(folder: Path) -> bool:
        """True if the folder does not exist, or is empty and can hold an exercise."""
        if not os.path.lexists(folder):
            return True
        ordinary = memory.workspace.can_hold_exercise(folder) and folder.is_dir()
        return ordinary and set(os.listdir(folder)) <= {".gitkeep", ".DS_Store"}

    names = chain(["rag", "rag-exercise"], (f"rag-exercise-{number}" for number in count(2)))
    return next(filter(is_free, (memory.root / name for name in names)))


def _stage_activation(
    staging: Staging, memory: Memory, record: ExerciseRecord, folder: Path, title: str, files: list[Path]
) -> None:
    """Record this folder as the active exercise, and put its uploads on the checklist."""
    record.folder, record.title, record.loaded = memory.workspace.name_of(folder), title, _now_as_iso_text()
    _add_errands(memory, record, "upload", title, [path.relative_to(folder).as_posix() for path in files])
    stage_record(staging, record)


def _add_errands(memory: Memory, record: ExerciseRecord, action: str, title: str, names: list[str]) -> None:
    """Add uploads or removals to the claude.ai checklist, if the project has the tutor preset."""
    if memory.workspace.config.preset == "tutor":
        record.checklist += [
            errand for name in names if (errand := Errand(action, name, title)) not in record.checklist
        ]


def _now_as_iso_text() -> str:
    return clock.now().isoformat(timespec="seconds")
