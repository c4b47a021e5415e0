"""Storing one thing."""

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked
from lamina.core.errors import UserError
from lamina.core.flows.consolidate import PERMANENT_LAYERS, add_permanent, permanent_path
from lamina.core.layers.learnings import split_tag
from lamina.core.layers.learnings_writing import add_lesson, known_lesson
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes import TAGGABLE_LAYERS, add_note
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.splice import split_lines
from lamina.core.text.words import plain, shorten
from lamina.core.workspace import git
from lamina.core.workspace.layer import Layer

DESTINATIONS = (Layer.LEARNINGS, *PERMANENT_LAYERS, Layer.NOTES, Layer.PERSONAL)


def plan_remember(
    memory: Memory,
    text: str,
    layer: Layer | None = None,
    category: str | None = None,
    sensitivity: Sensitivity = Sensitivity.INTERNAL,
) -> ChangeSet:
    """Without a layer, untagged text is a lesson and tagged text is a note."""
    tagged_category, text = split_tag("\n".join(split_lines(text.strip())))
    category = category or tagged_category
    if not text.strip():
        raise UserError("There is nothing to remember: the text is empty.")
    layer = layer or (Layer.LEARNINGS if sensitivity is Sensitivity.INTERNAL else Layer.NOTES)
    if layer not in DESTINATIONS:
        raise UserError(f"Nothing can be remembered into {layer}.", hint=f"Use one of: {', '.join(DESTINATIONS)}.")
    staging = Staging(memory.workspace)
    if sensitivity.is_restricted and layer not in TAGGABLE_LAYERS:
        raise UserError(
            f"Claude reads {layer}, so {sensitivity.name} text cannot go there.", hint="Store it as a note."
        )
    if sensitivity.is_restricted or layer is Layer.NOTES:
        add_note(staging, memory, text, layer, category, sensitivity, clock.today())
    else:
        _stage_untagged(staging, memory, text, layer, category)
        if sensitivity is Sensitivity.PUBLIC:
            staging.warn("sensitivity", None, f"Only a note has a tag of its own; in {layer} this counts as INTERNAL.")
    quotable = not sensitivity.is_restricted and layer is not Layer.PERSONAL
    return checked(
        staging, memory, f"Remember “{shorten(plain(text), 50)}”" if quotable else "Remember something private"
    )


def _stage_untagged(staging: Staging, memory: Memory, text: str, layer: Layer, category: str | None) -> None:
    if layer is Layer.PERSONAL:
        path = memory.root / "CLAUDE.local.md"
        add_permanent(staging, memory, path, [text], category or "")
        if (memory.root / ".git").exists() and not git.ignores(memory.root, path.name):
            staging.warn("sensitivity", path, "is personal, but git does not ignore it; add it to .gitignore")
    elif layer is not Layer.LEARNINGS:
        add_permanent(staging, memory, permanent_path(memory, layer, text, category or ""), [text], category or "")
    elif known := known_lesson(memory, text):
        staging.warn("duplicate", known.document.path, "already has this lesson, so it is not added again", known.line)
    else:
        add_lesson(staging, memory, text, category, clock.today())
