"""Help and the palette. Both list the commands that work on the current screen, and run the one that is chosen."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from lamina.tui import commands
from lamina.tui.commands import Command, Group
from lamina.tui.screens.base import Base
from lamina.tui.screens.picker import Option, Picker
from lamina.tui.widgets.lazy_view import LazyView

if TYPE_CHECKING:
    from lamina.tui.app import LaminaApp


def show_help(app: "LaminaApp") -> None:
    options: list[Option[Command]] = []
    for group in _groups(app):
        options += [Option(group.title, None), *(Option(c.title, c, c.help, c.key) for c in group.commands)]
    _open(app, "Keys", options, filters=False)


def show_palette(app: "LaminaApp") -> None:
    groups = (group for group in _groups(app) if group is not commands.MOVING)
    listed = {each.title: each for group in groups for each in group.commands if each.action != "app.palette"}
    _open(app, "Commands", [Option(each.title, each, each.help, each.key) for each in listed.values()], filters=True)


def _groups(app: "LaminaApp") -> Iterable[Group]:
    own = app.screen.groups() if isinstance(app.screen, Base) else ()
    return [*own, *([commands.MOVING] if isinstance(app.focused, LazyView) else []), commands.EVERYWHERE]


def _open(app: "LaminaApp", title: str, options: list[Option[Command]], *, filters: bool) -> None:
    def run(command: Command | None) -> None:
        if command:
            app.call_after_refresh(app.simulate_key, command.bound[-1 if command is commands.HELP else 0])

    if isinstance(app.screen, Picker):
        app.screen.leave()
    else:
        app.push_screen(Picker(title, options, filters=filters), run)
