"""Offering to make room in a file that is at its budget."""

from collections.abc import Callable

from textual.dom import DOMNode

from lamina.core.checks.gate import layer_for
from lamina.core.checks.make_room import Room, plan_making_room, ways_to_make_room
from lamina.core.layers.skill import skills
from lamina.core.messages import tr
from lamina.core.workspace.layer import Layer
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.dialogs.trim import TrimScreen
from lamina.tui.services import services_of


def offer_room(node: DOMNode, name: str, made: Callable[[], object]) -> None:
    """Ask how to shorten a file that is at its budget, and call `made` when that is done.

    The rules and a skill each have a screen of their own.
    """
    services = services_of(node)

    def make_room_as_chosen(title: str | None) -> None:
        if title == "":
            services.edit(services.workspace.locate(name), 1)
            made()
        elif title:
            services.propose(lambda memory: plan_making_room(memory, name, title), made)

    def look_at_the_file() -> tuple[Layer | None, bool, list[Room]]:
        memory = services.fresh_memory()
        layer, is_a_skill = layer_for(memory, name), any(each.file.name == name for each in skills(memory))
        return layer, is_a_skill, [] if layer is Layer.RULES or is_a_skill else ways_to_make_room(memory, name)

    def ask(layer: Layer | None, is_a_skill: bool, rooms: list[Room]) -> None:
        if layer is Layer.RULES:
            services.push_screen(TrimScreen(name), lambda trimmed: made() if trimmed else None)
        elif is_a_skill:
            services.push_screen(services.screens.shorten_skill(name), lambda _: made())
        else:
            options = [Option(room.title, room.title, room.effect) for room in rooms]
            options.append(Option(tr("Open it in your editor"), ""))
            title, intro = tr("Make room in {name}", name=name), tr("The text is moved, and nothing is dropped.")
            services.push_screen(Picker(title, options, intro=intro), make_room_as_chosen)

    in_background(node, look_at_the_file, lambda found: ask(*found))
