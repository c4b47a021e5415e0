"""Offering to make room in a file that is at its budget."""

from collections.abc import Callable

from textual.dom import DOMNode

from lamina.core.checks.make_room import Room, plan_room, rooms_in
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.services import services_of


def offer_room(node: DOMNode, name: str, made: Callable[[], object]) -> None:
    services = services_of(node)

    def chosen(title: str | None) -> None:
        if title == "":
            services.edit(services.workspace.locate(name), 1)
            made()
        elif title:
            services.propose(lambda memory: plan_room(memory, name, title), made)

    def ask(rooms: list[Room]) -> None:
        options = [
            *(Option(room.title, room.title, room.effect) for room in rooms),
            Option("Open it in your editor", ""),
        ]
        services.push_screen(
            Picker(f"Make room in {name}", options, intro="The text is moved, and nothing is dropped."), chosen
        )

    in_background(node, lambda: rooms_in(services.fresh_memory(), name), ask)
