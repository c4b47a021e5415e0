"""What Lamina took each file for and why, and the user's corrections of that, which the config keeps."""

from collections import Counter
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.errors import UserError
from lamina.core.layers.dates import days_changed
from lamina.core.layers.document import Document
from lamina.core.layers.edit_config import stage_settings
from lamina.core.layers.lessons.reading import LAYERS_WITH_LESSONS, lessons, lessons_by_unit
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import status_in_use
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import mask
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.config import FILE_LAYERS, NO_LAYER, LessonUnit
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES, is_a_text_status

_SHOWN_OF_A_FOLDER, _OTHERS_SHOWN = 3, 4


class Found(NamedTuple):
    """A file, or a folder of them, and what it is taken for. With no layer, it was considered and is not used."""

    layer: Layer | None
    name: str
    """A folder's ends with `/`."""
    reason: str
    day: date | None
    """When it was last changed."""


def what_was_found(memory: Memory) -> list[Found]:
    """Return the status, what else could be it, and then the other layers' files. It runs git."""
    status, chosen = status_in_use(memory), memory.workspace.config.files
    weighed = {each.name: each for each in memory.discovery.statuses}
    found = []
    if status:
        name = status.document.name
        is_chosen = memory.workspace.configured(Layer.STATUS) == status.document.path
        reasons = (
            (tr("your choice"),)
            if is_chosen
            else weighed[name].reasons
            if name in weighed
            else (tr("its usual place"),)
        )
        owner = tr("; {owner} keeps it", owner=status.document.owner) if status.document.owner else ""
        found.append(Found(Layer.STATUS, name, "; ".join(reasons) + owner, status.day))
    used = {each.name for each in found} | {f.name for f in memory.discovery.files if f.layer is not Layer.STATUS}
    others = [each for each in weighed.values() if each.name not in used and each.weight > 2][:_OTHERS_SHOWN]
    found += [
        Found(None, each.name, "; ".join((tr("could be the status"), *each.reasons)), each.day) for each in others
    ]
    for layer in (*FILE_LAYERS[1:], Layer.SKILL):
        found += _of_a_layer(memory, layer)
    return found + [Found(None, name, tr("you left it out"), None) for name, layer in chosen.items() if layer is None]


def opening_of(memory: Memory, name: str, lines: int = 30) -> list[str]:
    """Return the first lines of a file that was found or considered, for the user's own screen."""
    if name.endswith("/"):
        return [file.name for file in memory.discovery.files if file.name.startswith(name)][:lines]
    with suppress(OSError):
        path = memory.root / name
        if name in (each.name for each in memory.discovery.statuses) or memory.has(name):
            document = memory.find(name) or Document(MemoryFile(Layer.FACTS, path, name, path.stat().st_size, 0, 0))
            start = status.start if (status := status_in_use(memory)) and status.document is document else 0
            return mask("\n".join(document.page.visible_lines(start, start + lines)), memory.harmless).split("\n")
    return []


def plan_choice(memory: Memory, path: Path, layer: Layer | None) -> ChangeSet:
    """Plan to keep in the config which layer a file belongs to. None takes it out of the memory."""
    workspace, staging = memory.workspace, Staging(memory.workspace)
    name = workspace.name_of(path)
    _require_choosable(memory, path, layer)
    was_the_status = workspace.configured(Layer.STATUS) == path
    if layer is Layer.STATUS:
        # The mode was agreed for another file.
        settings = {"paths.status": name, f"files.{name}": None} | ({} if was_the_status else {"status.mode": None})
    else:
        settings = {f"files.{name}": str(layer or NO_LAYER)}
        settings |= {"paths.status": None, "status.mode": None} if was_the_status else {}
    stage_settings(staging, settings)
    return staging.change_set(
        tr("Take {name} for the {layer}", name=name, layer=tr(layer))
        if layer
        else tr("Leave {name} out of the memory", name=name)
    )


def lesson_counts(memory: Memory, path: Path) -> dict[LessonUnit | None, int]:
    """Return how many lessons a file would have by each unit that finds any. None is for Lamina's own reading."""
    if (document := memory.at(path)) is None or document.layer not in LAYERS_WITH_LESSONS:
        return {}
    counts = {unit: len(lessons_by_unit(memory, document, unit)) for unit in (None, *LessonUnit)}
    return {unit: count for unit, count in counts.items() if count or unit is None}


def plan_lesson_unit(memory: Memory, path: Path, unit: LessonUnit | None) -> ChangeSet:
    """Plan to keep in the config what one lesson is in a file. None leaves that to Lamina again."""
    name, staging = memory.workspace.name_of(path), Staging(memory.workspace)
    if not (counts := lesson_counts(memory, path)) or not path.is_relative_to(memory.root):
        raise UserError(
            tr("{name} is not a file of this project that lessons are read from.", name=name),
            hint=tr("Take it for the learnings first."),
        )
    if unit not in counts:
        raise UserError(tr("{name} would have no lessons that way.", name=name))
    stage_settings(staging, {f"lessons.{name}": unit and str(unit)})
    return staging.change_set(tr("Choose what a lesson is in {name}", name=name))


def confirm_written_files(staging: Staging, memory: Memory) -> None:
    """Name in the config each file found by evidence that is being written to, so that it stays memory, and syncs."""
    changed = (memory.at(change.path) for change in staging.change_set("").changes if change.after is not None)
    documents = [each for each in changed if each and each.name in memory.discovery.unconfirmed]
    if written := {f"files.{each.name}": str(each.layer) for each in documents}:
        stage_settings(staging, written)


def _require_choosable(memory: Memory, path: Path, layer: Layer | None) -> None:
    name, document = memory.workspace.name_of(path), memory.at(path)
    if not path.is_file() or not path.is_relative_to(memory.root) or not memory.workspace.holds(path):
        raise UserError(tr("{name} is not a file of this project.", name=name))
    is_text = path.suffix.lower() in MARKDOWN_SUFFIXES or (layer is Layer.STATUS and is_a_text_status(path.name))
    if layer and not is_text:
        raise UserError(tr("{name} is not a Markdown file.", name=name))
    now = document.layer if document else patterns.layer_of(fold(name))
    if now and now not in FILE_LAYERS:
        raise UserError(
            tr("{name} belongs to the {layer} layer by its place.", name=name, layer=tr(now)),
            hint=tr("Move it to change that."),
        )
    if layer and (why := memory.why_passed_over(path)):
        raise UserError(tr("{name} is left as it is. {why}", name=name, why=why))


def _of_a_layer(memory: Memory, layer: Layer) -> list[Found]:
    """Return a row for each file of a layer, or one for a folder that has many."""
    files = [file for file in memory.files(layer) if not file.outside]
    days, folders = days_changed(memory, files), dict[str, list[str]]()
    for file in files:
        folders.setdefault("/".join(file.name.split("/")[:-1][:2]), []).append(file.name)
    found = []
    with_several = Counter(each.document.name for each in lessons(memory))
    for folder, every in folders.items():
        # A file with several lessons keeps its row, on which the way that it is cut can be corrected.
        names = [name for name in every if with_several[name] < 2]
        if folder and len(names) > _SHOWN_OF_A_FOLDER:
            reason = tr_count("{count:,} file", "{count:,} files", len(names)) + f"; {_reason(memory, layer, names)}"
            found.append(Found(layer, f"{folder}/", reason, max(days[name] for name in names)))
            every = [name for name in every if with_several[name] > 1]
        found += [Found(layer, name, _reason(memory, layer, [name]), days[name]) for name in every]
    return found


def _reason(memory: Memory, layer: Layer, names: list[str]) -> str:
    name, own = names[0], set(names)
    configured = memory.workspace.configured(layer)
    if name in memory.workspace.config.files or (configured and (memory.root / name).is_relative_to(configured)):
        reason = tr("named in the config")
    elif owner := patterns.owner_of(name):
        reason = tr("{owner} keeps it, so it is only read", owner=owner)
    elif name in memory.discovery.unconfirmed and not patterns.layer_by_another_convention(name.lower()):
        reason = {Layer.NOTES: tr("a note's header"), Layer.FACTS: tr("what was learned is kept in it")}.get(
            layer, tr("its name")
        )
    else:
        reason = tr("its usual place")
    count = sum(lesson.document.name in own for lesson in lessons(memory))
    return f"{reason}; " + tr_count("{count:,} lesson", "{count:,} lessons", count) if count else reason
