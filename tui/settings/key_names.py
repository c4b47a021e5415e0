"""The names by which keys are remapped, and the way to the config that does it."""

from collections.abc import Iterable

from lamina.core.errors import explain
from lamina.core.workspace.storage import make_private_folder
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.keys import Group
from lamina.tui.keys.keymap import name_of
from lamina.tui.services import Services
from lamina.tui.widgets import paint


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
