"""Help and the palette. Both list the commands that work on the current screen, and run the one that is chosen."""

from collections.abc import Iterable

from lamina.core.errors import explain
from lamina.core.workspace.storage import make_private_folder
from lamina.tui import keys
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.keys import Command, Group
from lamina.tui.keys.keymap import name_of
from lamina.tui.services import Services
from lamina.tui.widgets import paint
from lamina.tui.widgets.lazy_view import LazyView

_CHANGE_KEYS = Command("", "change_keys", "Change keys", "See the commands' names, and remap them")


def show_help(services: Services) -> None:
    options: list[Option[Command]] = []
    for group in _active_command_groups(services):
        options.append(Option(group.title, None))
        for command in group.commands:
            options += [*([Option[Command](command.topic, None)] if command.topic else []), _command_option(command)]
    _toggle_command_menu(services, "Keys", [*options, _command_option(_CHANGE_KEYS)], filters=False)


def show_palette(services: Services) -> None:
    groups = (group for group in _active_command_groups(services) if group is not keys.MOVING)
    listed = {each.title: each for group in groups for each in group.commands if each.action != "app.palette"}
    _toggle_command_menu(
        services, "Commands", [*map(_command_option, listed.values()), _command_option(_CHANGE_KEYS)], filters=True
    )


def _command_option(command: Command) -> Option[Command]:
    return Option(command.title, command, command.help, command.key)


def _active_command_groups(services: Services) -> list[Group]:
    own = services.screen.groups() if isinstance(services.screen, Base) else ()
    return [*own, *([keys.MOVING] if isinstance(services.app.focused, LazyView) else []), keys.EVERYWHERE]


def _toggle_command_menu(services: Services, title: str, options: list[Option[Command]], *, filters: bool) -> None:
    groups, focused = _active_command_groups(services), services.app.focused

    def run_command(command: Command | None) -> None:
        if command is _CHANGE_KEYS:
            show_key_names(services, groups)
        elif command:
            services.app.call_after_refresh(services.app.simulate_key, command.key_beside(focused))

    if isinstance(services.screen, Picker) and services.screen.has_class("-menu"):
        services.screen.leave()
    else:
        services.push_screen(Picker(title, options, filters=filters).add_class("-menu"), run_command)


def show_key_names(services: Services, groups: Iterable[Group]) -> None:
    named = [(name, each) for group in groups for each in group.commands if (name := name_of(group, each))]
    options = [Option(name, name, command.help, command.key) for name, command in named]
    intro = paint.text(
        "Choose one to open your config. Under ", ("[keys]", "code"), ", write a line such as ",
        (f'{named[0][0]} = "f2"', "code"), ".",
    )  # fmt: skip

    def open_the_config(name: str | None) -> None:
        if name is None:
            return
        path = services.workspace.homes.config_file
        try:
            make_private_folder(path.parent)
        except OSError as error:
            services.tell(explain(error), "error")
            return
        services.edit(path, 1)
        services.screens.reload_settings()

    services.push_screen(Picker("Change keys", options, intro=intro, filters=True), open_the_config)
