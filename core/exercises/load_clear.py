"""The exercise's cycle: load one, clear it to the archive, bring it back."""

import os
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.budget import Level, exercise_meter, window_share
from lamina.core.checks.gate import checked_change_set
from lamina.core.checks.originals import confirmed_originals
from lamina.core.checks.outgoing import as_reviewed, warn_of_personal_data
from lamina.core.convert.collect import Material
from lamina.core.errors import UserError
from lamina.core.exercises.checklist import add_errands, ask_for_instructions
from lamina.core.exercises.originals import keep_originals_out_of_git, stage_originals, tokens_of
from lamina.core.exercises.sources import source_of
from lamina.core.layers.exercise import (
    Exercise,
    ExerciseRecord,
    Originals,
    Shelved,
    active_exercise,
    entries_of_the_exercise,
    loaded_exercise,
    shelf_folder,
    stage_record,
    staged_record,
)
from lamina.core.layers.ignored_text import drop_unused_rules, ignore_each_like_its_source, ignore_if_sources_are
from lamina.core.layers.lessons.model import split_tag
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skill_path
from lamina.core.messages import tr
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Markdown
from lamina.core.text.safe_names import safe_names
from lamina.core.text.tokens import compact, estimate
from lamina.core.text.words import fingerprint, slug
from lamina.core.workspace.ignoring import RULES_FILE
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.patterns import ORIGINALS_SUFFIX
from lamina.core.workspace.records import EXERCISE_RECORD


class Loading(NamedTuple):
    """Converted material, and how to load it."""

    material: Material
    add: bool = False
    """It joins the active exercise."""
    queued: str = ""
    """The ID that it has in the queue."""
    originals: bool = True
    """Flagged pages also come as a PDF."""

    @property
    def tokens(self) -> int:
        return sum(tokens_of(piece, originals=self.originals) for piece in self.material.pieces)


class Loaded(NamedTuple):
    """What staging a load leaves for its change set: a title, and the files that were checked for credentials."""

    title: str
    screened: set[Path]


def plan_load(memory: Memory, loading: Loading) -> ChangeSet:
    """Plan to load material as the exercise. With `add`, or for the same material again, only new files come in."""
    staging = Staging(memory.workspace)
    return checked_change_set(staging, memory, *stage_load(staging, memory, loading, active_exercise(memory)))


def stage_load(staging: Staging, memory: Memory, loading: Loading, exercise: Exercise | None) -> Loaded:
    """Stage material in the exercise's folder. `exercise` is the one that the staging leaves active."""
    material, folder = loading.material, free_folder(memory)
    loaded = {exercise.name_of(doc): doc.page.text for doc in exercise.documents} if exercise else {}
    fresh = [piece for piece in material.pieces if loaded.get(piece.name) != piece.text]
    fresh = [p for p in fresh if p.name not in loaded or loaded[p.name] != as_reviewed(memory, p.text)]
    is_the_same = exercise and exercise.title == material.title and len(material.pieces) - len(fresh) == len(loaded)
    if exercise and not loading.add and not is_the_same:
        _require_no_active_exercise(memory)
    for notice in (*material.notices, *material._replace(pieces=fresh).flag_notices()):
        staging.warn(notice.check, memory.workspace.locate(notice.path), notice.message, notice.line)
    drop_unused_rules(staging, folder)
    names = safe_names((piece.name for piece in fresh), loaded)
    targets, originals = [], list[Originals]()
    for piece, name in zip(fresh, names, strict=True):
        targets.append(staging.free_path(folder / name))
        staging.create(targets[-1], piece.content)
        originals += stage_originals(staging, folder, targets[-1], piece) if loading.originals else []
    warn_of_personal_data(staging, memory, targets)
    sources = [piece.source for piece in fresh]
    ignore_each_like_its_source(staging, dict(zip(targets, sources, strict=True)))
    ignore_if_sources_are(staging, [*sources, *targets], memory.root / EXERCISE_RECORD)
    tokens = loading._replace(material=material._replace(pieces=fresh)).tokens + (exercise.tokens if exercise else 0)
    budgets = memory.workspace.config.budgets
    share = tr("{share} of the window", share=window_share(tokens, budgets))
    if exercise_meter(tokens, budgets).level is Level.OVER:
        message = tr(
            "will hold about {tokens} tokens: {share}, over {exercise_percent}%",
            tokens=compact(tokens),
            share=share,
            exercise_percent=budgets.exercise_percent,
        )
        staging.warn("budget", folder, message)
    record = staged_record(staging)
    if exercise is None:
        _forget_the_active_exercise(record)
        record.queued = loading.queued
    record.sources += tuple(source_of(memory.workspace, piece) for piece in fresh)
    record.originals += tuple(originals)
    if exercise is None:
        _stage_activation(staging, memory, record, folder, material.title, targets)
    elif targets:
        add_errands(memory, record, "upload", exercise.title, names)
        stage_record(staging, record)
    title = tr("Add to {title}", title=exercise.title) if exercise else tr("Load {title}", title=material.title)
    return Loaded(f"{title} ({share})", {*targets, *(folder / each.file for each in originals)})


def plan_clear(memory: Memory) -> ChangeSet:
    """Plan to move the active exercise to the archive."""
    staging = Staging(memory.workspace)
    return checked_change_set(staging, memory, tr("Clear {title}", title=stage_clear(staging, memory).title))


def stage_clear(staging: Staging, memory: Memory) -> Exercise:
    """Stage the move of the active exercise to the archive, and return it."""
    exercise = loaded_exercise(memory)
    title = "" if exercise.sensitivity.is_restricted else slug(exercise.title)
    record, stem = staged_record(staging), f"{clock.today()}-{title or 'exercise'}"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    shelf = next(name for name in names if not os.path.lexists(shelf_folder(memory, name)))
    for document in (*exercise.documents, *(document for document, _ in exercise.originals)):
        if document.path.is_symlink():
            raise UserError(
                tr("{name} is a link, which Lamina does not move.", name=document.name),
                hint=tr("Remove it or replace it with a copy."),
            )
        staging.move(document.path, shelf_folder(memory, shelf) / exercise.name_of(document))
    drop_unused_rules(staging, exercise.folder)
    if exercise.originals:
        keep_originals_out_of_git(staging, shelf_folder(memory, shelf))
    ignore_if_sources_are(staging, [document.path for document in exercise.documents], memory.root / EXERCISE_RECORD)
    if not record.summary:
        message = tr("was never documented, so the skill has no summary of it; finishing the exercise writes one")
        staging.warn("stale", exercise.folder, message)
    record.archived.append(_archive_record_for(staging, memory, exercise, record, shelf))
    _forget_the_active_exercise(record)
    # An upload that was never ticked may still have been done, so its removal is listed all the same.
    record.checklist = [errand for errand in record.checklist if errand.action != "upload"]
    leaving = [*map(exercise.name_of, exercise.documents), *(each.file for each in confirmed_originals(memory))]
    add_errands(memory, record, "remove", exercise.title, leaving)
    stage_record(staging, record)
    return exercise


def _forget_the_active_exercise(record: ExerciseRecord) -> None:
    # The folder is given up too: whatever lands in it later may be the user's own code.
    record.folder = record.title = record.loaded = record.summary = record.queued = ""
    record.added = record.sources = record.originals = record.uploaded = ()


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
        record.sources,
        record.originals,
    )


def plan_restore(memory: Memory, name: str | None = None) -> ChangeSet:
    """Bring back the exercise with this title or archive folder; by default, the last one cleared."""
    _require_no_active_exercise(memory)
    staging, folder = Staging(memory.workspace), free_folder(memory)
    record = staged_record(staging)
    matching = [past for past in record.archived if name in (None, past.shelf) or slug(name or "") == slug(past.title)]
    if not matching:
        raise UserError(
            tr("The archive has no exercise called {name!r}.", name=name)
            if name
            else tr("The archive has no exercise.")
        )
    past, shelf = matching[-1], shelf_folder(memory, matching[-1].shelf)
    archived = (file.path for file in memory.files(Layer.ARCHIVE))
    files = [path for path in archived if path.is_relative_to(shelf) and not path.is_symlink()]
    if not files:
        raise UserError(
            tr(
                "{name} is empty or gone, so {title} cannot be restored.",
                name=memory.workspace.name_of(shelf),
                title=past.title,
            )
        )
    drop_unused_rules(staging, folder)
    for path in files:
        staging.move(path, folder / path.relative_to(shelf))
    if past.originals:
        keep_originals_out_of_git(staging, folder)
    rules = shelf / RULES_FILE
    if staging.exists(rules) and {rules, *files} >= set(filter(Path.is_file, shelf.rglob("*"))):
        staging.delete(rules)
    warn_of_personal_data(staging, memory, (folder / path.relative_to(shelf) for path in files))
    record.archived.remove(past)
    record.summary, record.added, record.queued = past.summary, past.added, past.queued
    record.sources, record.originals, record.uploaded = past.sources, past.originals, ()
    record.checklist = [errand for errand in record.checklist if errand.exercise != past.title]
    _stage_activation(staging, memory, record, folder, past.title, [folder / path.relative_to(shelf) for path in files])
    return checked_change_set(staging, memory, tr("Restore {title}", title=past.title))


def _require_no_active_exercise(memory: Memory) -> None:
    if exercise := active_exercise(memory):
        raise UserError(
            tr("“{title}” is still loaded, and one exercise is active at a time.", title=exercise.title),
            hint=tr("Clear it first, add to it, or queue this one."),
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
        return ordinary and set(os.listdir(folder)) <= {".gitkeep", ".DS_Store", RULES_FILE}

    names = chain(["rag", "rag-exercise"], (f"rag-exercise-{number}" for number in count(2)))
    return next(filter(is_free, (memory.root / name for name in names)))


def _stage_activation(
    staging: Staging, memory: Memory, record: ExerciseRecord, folder: Path, title: str, files: list[Path]
) -> None:
    """Record this folder as the active exercise, and put its uploads on the checklist."""
    record.folder, record.title, record.loaded = memory.workspace.name_of(folder), title, _now_as_iso_text()
    names = (path.relative_to(folder).as_posix() for path in files if not path.name.endswith(ORIGINALS_SUFFIX))
    ask_for_instructions(memory, record)
    add_errands(memory, record, "upload", title, names)
    stage_record(staging, record)


def _now_as_iso_text() -> str:
    return clock.now().isoformat(timespec="seconds")
