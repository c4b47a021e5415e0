"""Help and the palette. Both run the command that is chosen; help lists only those that this project uses."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from textual.app import ComposeResult
from textual.widget import Widget

from lamina.core.errors import explain
from lamina.core.messages import tr
from lamina.core.workspace.storage import make_private_folder
from lamina.tui import keys
from lamina.tui.base_screen import Base, Dialog
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.keys import Command, Group
from lamina.tui.keys.keymap import name_of
from lamina.tui.keys.notes import LINKS
from lamina.tui.services import Services
from lamina.tui.settings.key_table import KeyTable, Section
from lamina.tui.settings.language_picker import choose_language
from lamina.tui.widgets import paint
from lamina.tui.widgets.lazy_view import LazyView
from lamina.tui.widgets.line import Line

_CHANGE_KEYS = Command("", "change_keys", "Change keys", "See the commands' names, and remap them")
_LANGUAGE = Command("", "language", "Language", "English / español")
_PALETTE = keys.EVERYWHERE.command("palette")
# As the stylesheets have them: the box, its border and margins, and its border with the lines under the table.
_WIDEST, _BESIDE, _AROUND = 84, 4, 6


class HelpScreen(Dialog[Command]):
    """Shows the keys on one screen, and what the selected one does."""

    CSS_PATH = Path(__file__).with_name("help.tcss")
    GROUPS = (keys.LEAVING,)

    def __init__(self, sections: Callable[[], Sequence[Section]]) -> None:
        super().__init__()
        self._sections, self._table, self._does = sections, KeyTable(sections()), Line(id="does")

    def compose(self) -> ComposeResult:
        with Widget(classes="dialog") as box:
            box.border_title = paint.title(tr("Keys"))
            yield from (self._table, self._does, self.key_bar)

    def bar_commands(self) -> list[Command]:
        return [keys.on_enter("Run"), _PALETTE._replace(title=tr("All commands")), keys.BACK]

    def commands_changed(self) -> None:
        self._table.set_sections(self._sections())
        self.on_resize()

    def on_resize(self) -> None:
        self._table.fit(min(_WIDEST, self.size.width) - _BESIDE, self.size.height - _AROUND)

    def on_lazy_view_moved(self) -> None:
        command = self._table.command
        self._does.show(paint.text((command.label, "bold"), f": {command.about}"))

    def on_lazy_view_chosen(self) -> None:
        self.leave(self._table.command)


def show_help(services: Services) -> None:
    screen = services.screen
    if _is_a_menu(screen) and isinstance(screen, Base):
        screen.leave()
        return
    groups = _active_command_groups(services)
    services.push_screen(HelpScreen(lambda: _sections_in_use(screen, groups)), _runner(services))


def _sections_in_use(screen: Widget, groups: Iterable[Group]) -> list[Section]:
    """Return the commands for help under their headings, each once."""
    listed = {(keys.HELP.action, keys.HELP.title)}
    sections: list[tuple[str, list[Command]]] = []
    for group in groups:
        if group.title != LINKS.title or not sections:
            sections.append((tr(group.title), []))
        for command in group.commands:
            sections += [(tr(command.topic), [])] if command.topic else []
            is_in_use = not isinstance(screen, Base) or screen.is_in_use(command)
            if is_in_use and (command.action, command.title) not in listed:
                listed.add((command.action, command.title))
                sections[-1][1].append(command)
    sections[-1][1].extend((_LANGUAGE, _CHANGE_KEYS))
    return [each for each in sections if each[1]]


def show_palette(services: Services) -> None:
    screen = services.screen
    if _is_a_menu(screen) and isinstance(screen, Base):
        screen.leave(_PALETTE if isinstance(screen, HelpScreen) else None)
        return
    groups = (group for group in _active_command_groups(services) if group is not keys.MOVING)
    listed = {each.title: each for group in groups for each in group.commands if each is not _PALETTE}
    options = [_command_option(each) for each in (*listed.values(), _CHANGE_KEYS, _LANGUAGE)]
    services.push_screen(Picker(tr("Commands"), options, filters=True).add_class("-menu"), _runner(services))


def _is_a_menu(screen: Widget) -> bool:
    return isinstance(screen, HelpScreen) or screen.has_class("-menu")


def _command_option(command: Command) -> Option[Command]:
    return Option(command.label, command, command.about, command.key)


def _active_command_groups(services: Services) -> list[Group]:
    own = services.screen.groups() if isinstance(services.screen, Base) else ()
    return [*own, *([keys.MOVING] if isinstance(services.app.focused, LazyView) else []), keys.EVERYWHERE]


def _runner(services: Services) -> Callable[[Command | None], None]:
    """Return a function that runs a command on the screen that is open now, once a menu over it has closed."""
    groups, focused = _active_command_groups(services), services.app.focused

    def run_command(command: Command | None) -> None:
        if command is _CHANGE_KEYS:
            show_key_names(services, groups)
        elif command is _LANGUAGE:
            choose_language(services)
        elif command:
            services.app.call_after_refresh(services.app.simulate_key, command.key_beside(focused))

    return run_command


def show_key_names(services: Services, groups: Iterable[Group]) -> None:
    named = [(name, each) for group in groups for each in group.commands if (name := name_of(group, each))]
    options = [Option(name, name, command.about, command.key) for name, command in named]
    intro = paint.text(
        tr("Choose one to open your config. Under "), ("[keys]", "code"), tr(", write a line such as "),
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

    services.push_screen(Picker(tr("Change keys"), options, intro=intro, filters=True), open_the_config)
