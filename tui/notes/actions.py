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

WHAT_A_TAG_DOES = {
    "PUBLIC": "In the project. Claude reads it, and it may be published.",
    "INTERNAL": "In the project. Claude reads it; never published.",
    "SENSITIVE": "Outside the project. Never given to Claude.",
    "PRIVATE": "Outside the project. Never given to Claude.",
    "SECRET": "Outside the project. Only its title is shown; never synced.",
}
_FOR_GOOD = "Its text leaves the undo history too, for good."
_USUAL_KINDS = (PLAIN, "depends_on", "part_of", "uses", "relates_to", "supersedes")
_SOMETHING_ELSE = "\0"

Plan = Callable[[Memory, Document], ChangeSet]


def rename(services: Services, note: Document) -> None:
    _ask(
        services,
        "The new title; the file and the links to it follow",
        note.title,
        lambda title: _edit(services, note, Edit(title=title)),
    )


def retag(services: Services, note: Document) -> None:
    def chosen(choice: tuple[Sensitivity, bool] | None) -> None:
        if choice:
            edit = Edit(sensitivity=choice[0])
            _take_away(services, note, lambda memory, found: plan_edit(memory, found, edit), purge=choice[1])

    options = [Option(tag, (Sensitivity[tag], False), WHAT_A_TAG_DOES[tag]) for tag in TAGS]
    if not note.is_secret:
        options.append(Option("and erase", (Sensitivity.SECRET, True), f"SECRET. {_FOR_GOOD}"))
    now = stated_tag(note).name
    services.push_screen(
        Picker(f"Tag “{note.title}”", options, start=TAGS.index(now if now in TAGS else "PRIVATE")), chosen
    )


def forget(services: Services, note: Document) -> None:
    def chosen(purge: bool | None) -> None:
        if purge is not None:
            _take_away(services, note, plan_forget, purge=purge)

    options = [
        Option("Forget", False, f"{NOTES.key('undo')} can still bring it back."),
        Option("Forget and erase", True, _FOR_GOOD),
    ]
    services.push_screen(Picker(f"Forget “{note.title}”", options), chosen)


def erase(services: Services) -> None:
    def confirm(path: Path | None) -> None:
        if path:
            options = [Option("Keep it", False), Option("Erase it", True, "This cannot be undone.")]
            services.push_screen(
                Picker(f"Erase {path.name} from the history?", options),
                lambda yes: _purge(services, path) if yes else None,
            )

    def offer(found: list[Erasable]) -> None:
        if found:
            services.push_screen(
                Picker("Erase from the undo history", [Option(e.path.name, e.path, e.why) for e in found]), confirm
            )
        else:
            services.tell("The undo history has no forgotten or SECRET note.")

    in_background(services.app, lambda: erasable(services.fresh_memory()), offer)


def relate(services: Services, note: Document) -> None:
    def with_kind(kind: str) -> None:
        title = f"{note.title} {'links to' if kind == PLAIN else kind.replace('_', ' ')}…"
        choose_target(
            services,
            title,
            note.name,
            lambda target: _edit(services, note, Edit(relation=(relation_name(kind), target))),
        )

    def kinds() -> list[Option[str]]:
        known = dict.fromkeys(
            [*_USUAL_KINDS, *sorted({edge.kind for edge in graph_of(services.current_memory()).edges} - {LISTS})]
        )
        return [*(Option(kind, kind) for kind in known), Option("Another relation…", _SOMETHING_ELSE)]

    in_background(services.app, kinds, lambda options: _choose(services, "How it is related", options, with_kind))


def choose_target(services: Services, title: str, but_not: str, chosen: Callable[[str], object]) -> None:
    def targets() -> list[Option[str]]:
        nodes = [node for node in graph_of(services.current_memory()).nodes.values() if node.path != but_not]
        listed = (Option(node.title, node.id, _remark(node)) for node in nodes)
        return [*listed, Option("A note that is not written yet…", _SOMETHING_ELSE)]

    in_background(services.app, targets, lambda options: _choose(services, title, options, chosen))


def _remark(node: Node) -> str:
    return "to do" if node.file is None else "private: a link gives its name away" if node.file.private else node.type


def _choose(services: Services, title: str, options: list[Option[str]], chosen: Callable[[str], object]) -> None:
    def picked(value: str | None) -> None:
        if value:
            _ask(services, title, "", chosen) if value == _SOMETHING_ELSE else chosen(value)

    services.push_screen(Picker(title, options, filters=True), picked)


def _ask(services: Services, title: str, text: str, answered: Callable[[str], object]) -> None:
    ask_for_a_line(services.app, title, text, lambda line: answered(line) if line else None)


def _edit(services: Services, note: Document, edit: Edit) -> None:
    services.propose(lambda memory: plan_edit(memory, note_named(memory, note.name), edit))


def _take_away(services: Services, note: Document, plan: Plan, *, purge: bool) -> None:
    paths = [note.path]

    def planned(memory: Memory) -> ChangeSet:
        change_set = plan(memory, found := note_named(memory, note.name))
        paths.append(last_path(change_set, found))
        return with_a_warning_of_erasure(change_set) if purge else change_set

    def applied() -> None:
        in_background(services.app, lambda: prune_vectors(services.workspace))
        if purge:
            _purge(services, paths[-1])

    services.propose(planned, applied)


def _purge(services: Services, path: Path) -> None:
    services.just_applied = None
    in_background(
        services.app,
        lambda: erase_from_history(services.workspace, path),
        lambda _: services.tell("Done, and its text is erased from the undo history."),
    )


def promote(services: Services, note: Document) -> None:
    def read() -> tuple[Thought, list[Clash]]:
        return (thought := as_a_rule_for_all_projects(note)), clashes_of(services.fresh_memory(), thought)

    def ask(thought: Thought, clashes: list[Clash]) -> None:
        ask_to_resolve(
            services, clashes, lambda settle: services.propose(lambda memory: plan_remember(memory, thought, settle))
        )

    in_background(services.app, read, lambda found: ask(*found))
