"""Storing one thing."""

from pathlib import Path
from typing import NamedTuple

from lamina.core import clock, limits
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.clashes import Clash, find_clashes
from lamina.core.checks.gate import checked_change_set
from lamina.core.checks.resolve import Resolution, resolve_clashes
from lamina.core.checks.statements import Statement
from lamina.core.errors import UserError
from lamina.core.layers.choices import confirm_written_files
from lamina.core.layers.document import Document
from lamina.core.layers.lessons.model import split_tag
from lamina.core.layers.lessons.writing import add_lesson, known_lesson
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import body_of
from lamina.core.layers.notes.index import update_indexes
from lamina.core.layers.notes.writer import TAGGABLE_LAYERS, Filing, NoteWriter
from lamina.core.layers.personal import PERSONAL_FILE
from lamina.core.messages import tr
from lamina.core.notes.edit import Edit
from lamina.core.notes.supersede import renew_notes, supersede_note, the_note_at_stake
from lamina.core.privacy.credentials import find_credentials
from lamina.core.privacy.personal_text import why_personal
from lamina.core.privacy.sensitivity import Sensitivity, with_its_own_tag
from lamina.core.review.promote import PERMANENT_LAYERS, add_permanent, permanent_path, user_rules_path
from lamina.core.text.dates.relative import absolute_dates
from lamina.core.text.oversize import too_long
from lamina.core.text.splice import split_lines
from lamina.core.text.wikilinks import as_words
from lamina.core.text.words import plain, shorten
from lamina.core.workspace.layer import Layer

DESTINATIONS = (Layer.LEARNINGS, *PERMANENT_LAYERS, Layer.NOTES, Layer.PERSONAL)


class Thought(NamedTuple):
    """Something to remember. Without a layer, one is chosen for it."""

    text: str
    layer: Layer | None = None
    category: str | None = None
    sensitivity: Sensitivity = Sensitivity.INTERNAL
    filing: Filing | None = None
    """For a note. Without it, the category is the note's shelf, its type or else its title."""
    is_for_all_projects: bool = False
    """It goes to the user's own rules, whatever the layer."""

    @property
    def level(self) -> Sensitivity:
        """The sensitivity that was asked for, or a stricter one that the text itself states."""
        return with_its_own_tag(self.text, self.sensitivity)


def choose_layer(thought: Thought, harmless: frozenset[str] = frozenset()) -> tuple[Layer, str]:
    """Return the layer for a thought, and the reason if that is not the usual one. A team's rule starts as a lesson."""
    if thought.is_for_all_projects:
        return Layer.PERSONAL, ""
    if thought.layer:
        return thought.layer, ""
    if thought.level is not Sensitivity.INTERNAL:
        return Layer.NOTES, tr("is tagged")
    why = tr("holds a credential") if find_credentials(thought.text, harmless) else why_personal(thought.text)
    return Layer.PERSONAL if why else Layer.LEARNINGS, why


def destination_of(memory: Memory, thought: Thought) -> Path | None:
    """Return the file that a thought would be added to, or None for a note, which gets a file of its own."""
    (category, text), (layer, _) = _category_and_text(thought), choose_layer(thought, memory.harmless)
    if thought.level.is_restricted or layer is Layer.NOTES:
        return None
    if thought.is_for_all_projects:
        return user_rules_path(memory)
    if layer is Layer.LEARNINGS:
        return add_lesson(Staging(memory.workspace), memory, text or "…", category, clock.today())
    return permanent_path(memory, layer, text, category or "")


def clashes_of(memory: Memory, thought: Thought) -> list[Clash]:
    """Return the stored statements that a thought repeats or contradicts."""
    if thought.level is Sensitivity.SECRET:
        return []
    layer, _ = choose_layer(thought, memory.harmless)
    if layer is not Layer.NOTES and len(thought.text) > limits.LINE_CHARACTERS:
        raise UserError(
            tr("The text {too_long}, too much for one item of {layer}.", too_long=too_long(), layer=tr(layer)),
            hint=tr("Store it as a note."),
        )
    within = user_rules_path(memory) if thought.is_for_all_projects else None
    return find_clashes(
        memory, _category_and_text(thought)[1], layer, restricted=thought.level.is_restricted, within=within
    )


def plan_remember(memory: Memory, thought: Thought, resolution: Resolution | None = None) -> ChangeSet:
    """Plan storing a thought in its layer, resolving clashes as `resolution` says."""
    category, text = _category_and_text(thought)
    (layer, _), sensitivity = choose_layer(thought, memory.harmless), thought.level
    if not text.strip():
        raise UserError(tr("There is nothing to remember: the text is empty."))
    if layer not in DESTINATIONS:
        raise UserError(
            tr("Nothing can be remembered into {layer}.", layer=layer),
            hint=tr("Use one of: {destinations}.", destinations=", ".join(DESTINATIONS)),
        )
    if sensitivity.is_restricted and layer not in TAGGABLE_LAYERS:
        raise UserError(
            tr("Claude reads {layer}, so {name} text cannot go there.", layer=tr(layer), name=sensitivity.name),
            hint=tr("Store it as a note."),
        )

    def may_take_its_place(old: Statement) -> bool:
        """True if the new text may be written where the superseded statement stood."""
        return sensitivity is Sensitivity.INTERNAL and thought.layer in (None, old.document.layer)

    staging, clashes = Staging(memory.workspace), clashes_of(memory, thought)
    filing = thought.filing or Filing.of_category(category)
    may_be_a_note = layer is Layer.NOTES or (thought.layer is None and layer is not Layer.PERSONAL)
    if thought.is_for_all_projects:
        staging.reach(user_rules_path(memory))
        if resolve_clashes(staging, text, clashes, resolution, lambda _: True):
            add_permanent(staging, memory, user_rules_path(memory), [text], category or "")
    elif may_be_a_note and resolution is Resolution.SUPERSEDE and (old := the_note_at_stake(clashes)):
        supersede_note(staging, memory, old, Edit(text, filing.title, filing.shelf, filing.type, sensitivity))
    elif resolve_clashes(staging, text, clashes, resolution, may_take_its_place):
        if sensitivity.is_restricted or layer is Layer.NOTES:
            NoteWriter(staging, memory).add(text, filing, sensitivity, clock.today(), layer)
        else:
            _stage_untagged(staging, memory, text, layer, category, resolution)
    renew_notes(staging, memory, [clash.stored.document for clash in clashes])
    update_indexes(staging, memory)
    is_private = sensitivity.is_restricted or layer is Layer.PERSONAL
    if sensitivity is Sensitivity.PUBLIC and layer is not Layer.NOTES:
        staging.warn(
            "sensitivity",
            None,
            tr("Only a note has a tag of its own; in {layer} this counts as INTERNAL.", layer=tr(layer)),
        )
    if not is_private and (why := why_personal(text)):
        staging.warn(
            "personal-data",
            None,
            tr(
                "This {why}, and the team shares {layer}. {personal_file} is yours alone.",
                why=why,
                layer=tr(layer),
                personal_file=PERSONAL_FILE,
            ),
        )
    subject = shorten(plain((thought.filing and thought.filing.title) or text), 50)
    return checked_change_set(
        staging, memory, tr("Remember something private") if is_private else tr("Remember “{subject}”", subject=subject)
    )


def as_a_rule_for_all_projects(note: Document) -> Thought:
    """Turn a note into a thought for the user's own rules. Raises UserError if it is restricted."""
    if note.sensitivity.is_restricted:
        raise UserError(tr("The note is tagged {name}, and Claude reads your rules.", name=note.sensitivity.name))
    return Thought(as_words(body_of(note.page) or note.title, lambda _: False), is_for_all_projects=True)


def _category_and_text(thought: Thought) -> tuple[str | None, str]:
    """Return a thought's category, and its text without the `[LEARN]` tag and with absolute dates."""
    tagged_category, text = split_tag("\n".join(split_lines(thought.text.strip())))
    return thought.category or tagged_category, absolute_dates(text, clock.today())


def _stage_untagged(
    staging: Staging, memory: Memory, text: str, layer: Layer, category: str | None, resolution: Resolution | None
) -> None:
    """Stage unrestricted text as a lesson, or as an item of a permanent layer."""
    if layer is not Layer.LEARNINGS:
        add_permanent(staging, memory, permanent_path(memory, layer, text, category or ""), [text], category or "")
    elif resolution is None and (known := known_lesson(memory, text)):
        staging.warn(
            "duplicate", known.document.path, tr("already has this lesson, so it is not added again"), known.line
        )
    else:
        add_lesson(staging, memory, text, category, clock.today())
        confirm_written_files(staging, memory)
