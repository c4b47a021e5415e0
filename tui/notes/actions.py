"""What a key does to a note, from whichever screen."""

from collections.abc import Callable
from pathlib import Path

from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.clashes import Clash
from lamina.core.layers.document import Document
from lamina.core.layers.graph.building import graph_of
from lamina.core.layers.graph.model import LISTS, Node
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.places import stated_tag
from lamina.core.messages import to_translate, tr
from lamina.core.notes.api import (
    Edit,
    Erasable,
    erasable,
    last_path,
    note_named,
    plan_edit,
    plan_forget,
    prune_vectors,
    with_a_warning_of_erasure,
)
from lamina.core.privacy.sensitivity import TAGS, Sensitivity
from lamina.core.purge import erase_from_history
from lamina.core.review.api import Thought, as_a_rule_for_all_projects, clashes_of, plan_remember
from lamina.core.text.wikilinks import PLAIN, relation_name
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.dialogs.prompt import ask_for_a_line
from lamina.tui.dialogs.resolve_clash import ask_to_resolve
from lamina.tui.keys.notes import NOTES
from lamina.tui.services import Services

_WHAT_A_TAG_DOES = {
    "PUBLIC": to_translate("In the project. Claude reads it, and it may be published."),
    "INTERNAL": to_translate("In the project. Claude reads it; never published."),
}
_WHAT_A_RESTRICTED_TAG_DOES = {
    "SENSITIVE": to_translate("Never given to Claude."),
    "PRIVATE": to_translate("Never given to Claude."),
    "SECRET": to_translate("Only its title is shown; never synced."),
}
_FOR_GOOD = to_translate("Its text leaves the undo history too, for good.")
_USUAL_KINDS = (PLAIN, "depends_on", "part_of", "uses", "relates_to", "supersedes")
_SOMETHING_ELSE = "\0"

Plan = Callable[[Memory, Document], ChangeSet]


def what_a_tag_does(services: Services, tag: str) -> str:
    """Say where a note with this tag is kept, and who may have it."""
    if effect := _WHAT_A_RESTRICTED_TAG_DOES.get(tag):
        place = tr("In this private store.") if services.is_private_store else tr("Outside the project.")
        return f"{place} {tr(effect)}"
    return tr(_WHAT_A_TAG_DOES[tag]) if tag in _WHAT_A_TAG_DOES else tr("The tag stays as it is.")


def rename(services: Services, note: Document) -> None:
    question = tr("The new title; the file and the links to it follow")
    _ask_for_text(services, question, note.title, lambda title: _propose_edit(services, note, Edit(title=title)))


def retag(services: Services, note: Document) -> None:
    def propose_tag(choice: tuple[Sensitivity, bool] | None) -> None:
        if choice:
            edit = Edit(sensitivity=choice[0])
            _propose_and_clean_up(services, note, lambda memory, found: plan_edit(memory, found, edit), purge=choice[1])

    options = [Option(tag, (Sensitivity[tag], False), what_a_tag_does(services, tag)) for tag in TAGS]
    if not note.is_secret:
        options.append(Option(tr("and erase"), (Sensitivity.SECRET, True), f"SECRET. {tr(_FOR_GOOD)}"))
    now = stated_tag(note).name
    services.push_screen(
        Picker(tr("Tag “{title}”", title=note.title), options, start=TAGS.index(now if now in TAGS else "PRIVATE")),
        propose_tag,
    )


def forget(services: Services, note: Document) -> None:
    def propose_forgetting(purge: bool | None) -> None:
        if purge is not None:
            _propose_and_clean_up(services, note, plan_forget, purge=purge)

    options = [
        Option(tr("Forget"), False, tr("{key} can still bring it back.", key=NOTES.key("undo"))),
        Option(tr("Forget and erase"), True, tr(_FOR_GOOD)),
    ]
    services.push_screen(Picker(tr("Forget “{title}”", title=note.title), options), propose_forgetting)


def erase(services: Services) -> None:
    """Ask which forgotten or SECRET note to erase from the undo history, and erase it."""

    def confirm_erasure(path: Path | None) -> None:
        if path:
            options = [Option(tr("Keep it"), False), Option(tr("Erase it"), True, tr("This cannot be undone."))]
            picker = Picker(tr("Erase {name} from the history?", name=path.name), options)
            services.push_screen(picker, lambda yes: _erase_note_history(services, path) if yes else None)

    def list_erasable(found: list[Erasable]) -> None:
        if found:
            options = [Option(each.path.name, each.path, each.why) for each in found]
            services.push_screen(Picker(tr("Erase from the undo history"), options), confirm_erasure)
        else:
            services.tell(tr("The undo history has no forgotten or SECRET note."))

    in_background(services.app, lambda: erasable(services.fresh_memory()), list_erasable)


def relate(services: Services, note: Document) -> None:
    """Ask for a relation and a target, and add that link to the note."""

    def ask_for_target(kind: str) -> None:
        title = (
            tr("{title} links to…", title=note.title) if kind == PLAIN else f"{note.title} {kind.replace('_', ' ')}…"
        )
        choose_target(
            services,
            title,
            note.name,
            lambda target: _propose_edit(services, note, Edit(relation=(relation_name(kind), target))),
        )

    def relation_options() -> list[Option[str]]:
        known = dict.fromkeys(
            [*_USUAL_KINDS, *sorted({edge.kind for edge in graph_of(services.current_memory()).edges} - {LISTS})]
        )
        return [*(Option(kind, kind) for kind in known), Option(tr("Another relation…"), _SOMETHING_ELSE)]

    in_background(
        services.app,
        relation_options,
        lambda options: _pick_or_type(services, tr("How it is related"), options, ask_for_target),
    )


def choose_target(services: Services, title: str, but_not: str, chosen: Callable[[str], object]) -> None:
    """Ask which note to link to, written or not, and pass its name to `chosen`."""

    def target_options() -> list[Option[str]]:
        nodes = [node for node in graph_of(services.current_memory()).nodes.values() if node.path != but_not]
        listed = (Option(node.title, node.id, _target_remark(services.current_memory(), node)) for node in nodes)
        return [*listed, Option(tr("A note that is not written yet…"), _SOMETHING_ELSE)]

    in_background(services.app, target_options, lambda options: _pick_or_type(services, title, options, chosen))


def _target_remark(memory: Memory, node: Node) -> str:
    if node.file is None:
        return tr("to do")
    return tr("private: a link gives its name away") if memory.read(node.file).sensitivity.is_restricted else node.type


def _pick_or_type(services: Services, title: str, options: list[Option[str]], chosen: Callable[[str], object]) -> None:
    def use_or_ask_for_text(value: str | None) -> None:
        if value:
            _ask_for_text(services, title, "", chosen) if value == _SOMETHING_ELSE else chosen(value)

    services.push_screen(Picker(title, options, filters=True), use_or_ask_for_text)


def _ask_for_text(services: Services, title: str, text: str, answered: Callable[[str], object]) -> None:
    ask_for_a_line(services.app, title, text, lambda line: answered(line) if line else None)


def _propose_edit(services: Services, note: Document, edit: Edit) -> None:
    services.propose(lambda memory: plan_edit(memory, note_named(memory, note.name), edit))


def _propose_and_clean_up(services: Services, note: Document, plan: Plan, *, purge: bool) -> None:
    """Preview a change to a note, then prune its vectors and, with `purge`, erase it from the undo history."""
    paths = [note.path]

    def plan_and_note_path(memory: Memory) -> ChangeSet:
        change_set = plan(memory, found := note_named(memory, note.name))
        paths.append(last_path(change_set, found))
        return with_a_warning_of_erasure(change_set) if purge else change_set

    def clean_up_traces() -> None:
        in_background(services.app, lambda: prune_vectors(services.workspace))
        if purge:
            _erase_note_history(services, paths[-1])

    services.propose(plan_and_note_path, clean_up_traces)


def _erase_note_history(services: Services, path: Path) -> None:
    services.just_applied = None
    done = tr("Done, and its text is erased from the undo history.")
    in_background(services.app, lambda: erase_from_history(services.workspace, path), lambda _: services.tell(done))


def promote(services: Services, note: Document) -> None:
    """Offer to copy a note into the user's own rules, for all projects."""

    def read_rule_and_clashes() -> tuple[Thought, list[Clash]]:
        return (thought := as_a_rule_for_all_projects(note)), clashes_of(services.fresh_memory(), thought)

    def resolve_then_propose(thought: Thought, clashes: list[Clash]) -> None:
        ask_to_resolve(
            services, clashes, lambda choice: services.propose(lambda memory: plan_remember(memory, thought, choice))
        )

    in_background(services.app, read_rule_and_clashes, lambda found: resolve_then_propose(*found))
