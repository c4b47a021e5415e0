"""Help and the palette. Both list the commands that work on the current screen, and run the one that is chosen."""

from lamina.tui import keys
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.keys import Command, Group
from lamina.tui.services import Services
from lamina.tui.widgets.lazy_view import LazyView

_CHANGE_KEYS = Command("", "change_keys", "Change keys", "See the commands' names, and remap them")


def show_help(services: Services) -> None:
    options: list[Option[Command]] = []
    for group in _groups(services):
        options.append(Option(group.title, None))
        for command in group.commands:
            options += [*([Option[Command](command.topic, None)] if command.topic else []), _option(command)]
    _open(services, "Keys", [*options, _option(_CHANGE_KEYS)], filters=False)


def show_palette(services: Services) -> None:
    groups = (group for group in _groups(services) if group is not keys.MOVING)
    listed = {each.title: each for group in groups for each in group.commands if each.action != "app.palette"}
    _open(services, "Commands", [*map(_option, listed.values()), _option(_CHANGE_KEYS)], filters=True)


def _option(command: Command) -> Option[Command]:
    return Option(command.title, command, command.help, command.key)


def _groups(services: Services) -> list[Group]:
    own = services.screen.groups() if isinstance(services.screen, Base) else ()
    return [*own, *([keys.MOVING] if isinstance(services.app.focused, LazyView) else []), keys.EVERYWHERE]


def _open(services: Services, title: str, options: list[Option[Command]], *, filters: bool) -> None:
    groups, focused = _groups(services), services.app.focused

    def run(command: Command | None) -> None:
        if command is _CHANGE_KEYS:
            from lamina.tui.settings.key_names import show_key_names

            show_key_names(services, groups)
        elif command:
            services.app.call_after_refresh(services.app.simulate_key, command.key_beside(focused))

    if isinstance(services.screen, Picker) and services.screen.has_class("-menu"):
        services.screen.leave()
    else:
        services.push_screen(Picker(title, options, filters=filters).add_class("-menu"), run)
