"""Making a lesson global, and taking that back."""

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.layers.global_origins import note_origin
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.recall.model import GLOBAL_LESSON, Recallable
from lamina.core.recall.sources import global_lessons
from lamina.core.text.editing import add_items
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import splice
from lamina.core.text.words import fingerprint

_NEW_FILE = "# Global lessons\n"


def global_copies(memory: Memory) -> dict[str, Recallable]:
    """Return the global lessons by a fingerprint of their whole text, which a lesson's copy shares with it."""
    return {fingerprint(each.text): each for each in global_lessons(memory)}


def plan_global(memory: Memory, recallable: Recallable, *, take_back: bool = False) -> ChangeSet:
    """Plan to copy something to the global lessons, or to remove it from them. The project's own text stays."""
    staging, path = Staging(memory.workspace), memory.workspace.homes.global_lessons
    staging.reach(path)
    copy = global_copies(memory).get(fingerprint(recallable.text))
    if take_back and copy:
        staging.write(path, splice(staging.text(path), copy.line - 1, copy.stop, []))
    elif not take_back and not copy:
        note_origin(memory.workspace.homes, recallable.text, memory.workspace.locate(recallable.name))
        staging.write(path, add_items(Markdown(staging.text(path) or _NEW_FILE), None, [recallable.text]))
    if not take_back:
        return checked_change_set(staging, memory, tr("Make {label} global", label=recallable.label))
    title = (
        tr("Remove {label}", label=recallable.label)
        if recallable.kind == GLOBAL_LESSON
        else tr("Keep {label} to this project", label=recallable.label)
    )
    return checked_change_set(staging, memory, title)
