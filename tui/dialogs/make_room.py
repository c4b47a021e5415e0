"""Offering to make room in a file that is at its budget."""

from collections.abc import Callable

from textual.dom import DOMNode

from lamina.core.checks.gate import layer_for
from lamina.core.checks.make_room import Room, plan_making_room, ways_to_make_room
from lamina.core.messages import tr
from lamina.core.workspace.layer import Layer
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.dialogs.trim import TrimScreen
from lamina.tui.services import services_of


def offer_room(node: DOMNode, name: str, made: Callable[[], object]) -> None:
    """Ask how to shorten a file that is at its budget, and call `made` when that is done."""
    services = services_of(node)

    def make_room_as_chosen(title: str | None) -> None:
        if title == "":
            services.edit(services.workspace.locate(name), 1)
            made()
        elif title:
            services.propose(lambda memory: plan_making_room(memory, name, title), made)

    def find_rooms() -> list[Room] | None:
        """Return None for the rules, which have a screen of their own."""
        memory = services.fresh_memory()
        return None if layer_for(memory, name) is Layer.RULES else ways_to_make_room(memory, name)

    def show_picker(rooms: list[Room] | None) -> None:
        if rooms is None:
            services.push_screen(TrimScreen(name), lambda trimmed: made() if trimmed else None)
            return
        options = [Option(room.title, room.title, room.effect) for room in rooms]
        options.append(Option(tr("Open it in your editor"), ""))
        intro = tr("The text is moved, and nothing is dropped.")
        services.push_screen(Picker(tr("Make room in {name}", name=name), options, intro=intro), make_room_as_chosen)

    in_background(node, find_rooms, show_picker)
