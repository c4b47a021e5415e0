"""Help and the palette. Both list the commands that work on the current screen, and run the one that is chosen."""

from typing import TYPE_CHECKING

from lamina.tui import keys
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.keys import Command, Group
from lamina.tui.widgets.lazy_view import LazyView

if TYPE_CHECKING:
    from lamina.tui.app import LaminaApp

_CHANGE_KEYS = Command("", "change_keys", "Change keys", "See the commands' names, and remap them")


def show_help(app: "LaminaApp") -> None:
    options: list[Option[Command]] = []
    for group in _groups(app):
        options.append(Option(group.title, None))
        for command in group.commands:
            options += [*([Option[Command](command.topic, None)] if command.topic else []), _option(command)]
    _open(app, "Keys", [*options, _option(_CHANGE_KEYS)], filters=False)


def show_palette(app: "LaminaApp") -> None:
    groups = (group for group in _groups(app) if group is not keys.MOVING)
    listed = {each.title: each for group in groups for each in group.commands if each.action != "app.palette"}
    _open(app, "Commands", [*map(_option, listed.values()), _option(_CHANGE_KEYS)], filters=True)


def _option(command: Command) -> Option[Command]:
    return Option(command.title, command, command.help, command.key)


def _groups(app: "LaminaApp") -> list[Group]:
    own = app.screen.groups() if isinstance(app.screen, Base) else ()
    return [*own, *([keys.MOVING] if isinstance(app.focused, LazyView) else []), keys.EVERYWHERE]


def _open(app: "LaminaApp", title: str, options: list[Option[Command]], *, filters: bool) -> None:
    groups, focused = _groups(app), app.focused

    def run(command: Command | None) -> None:
        if command is _CHANGE_KEYS:
            from lamina.tui.settings.key_names import show_key_names

            show_key_names(app, groups)
        elif command:
            app.call_after_refresh(app.simulate_key, command.key_beside(focused))

    if isinstance(app.screen, Picker) and app.screen.has_class("-menu"):
        app.screen.leave()
    else:
        app.push_screen(Picker(title, options, filters=filters).add_class("-menu"), run)
