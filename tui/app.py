"""The app: it builds the services, starts on the home screen, and has the keys that work everywhere."""

import os
from collections.abc import Callable
from typing import Any

from textual import events
from textual.app import App
from textual.screen import Screen

from lamina.core.errors import UserError
from lamina.core.messages import tr, use_language
from lamina.core.workspace.config import language_of_messages
from lamina.core.workspace.workspace import Workspace
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.home.screen import HomeScreen
from lamina.tui.keys.queue import KeyQueue
from lamina.tui.screen_table import ScreenTable
from lamina.tui.services import Services
from lamina.tui.settings.preferences import Preferences
from lamina.tui.theme import theme_from
from lamina.tui.widgets.key_bar import KeyBar

NARROW_BELOW = 100


class LaminaApp(App[None], inherit_bindings=False):
    CSS_PATH = ["app.tcss", "home/screen.tcss"]  # Textual does not load the first screen's own
    BINDINGS = keys.bindings(keys.EVERYWHERE)
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (NARROW_BELOW, "-wide")]
    ALLOW_SELECT = False

    def __init__(
        self, workspace: Workspace, painted: Callable[[], object] = lambda: None, *, is_outside: bool = False
    ) -> None:
        """Set up the app. Outside any project it opens on the board, over the folder's own home screen."""
        if not os.environ.get("NO_COLOR"):
            os.environ.pop("NO_COLOR", None)  # an empty one is to be ignored, which Textual does not do
        use_language(language_of_messages(workspace.homes.config_file))
        self._preferences = Preferences.of(workspace, no_colour="NO_COLOR" in os.environ)
        palette = self._preferences.palette
        super().__init__(ansi_color=palette.is_the_terminals)
        self._painted, self._is_outside = painted, is_outside
        screens, queue = ScreenTable(self._reload_settings), KeyQueue(self, self._dispatch_input)
        self.services = Services(
            self, screens, queue, workspace, palette, lambda each: self._preferences.noted_in(each)
        )
        self._bind_user_keys()
        self.register_theme(theme := theme_from(palette))
        # Assigning would parse the stylesheets once more before the first paint.
        self.set_reactive(App.theme, theme.name)
        self.stylesheet.set_variables(self.get_css_variables())

    def get_default_screen(self) -> Screen[Any]:
        # Textual sets the width's class only after a first frame, which it then has to draw again.
        width_class = "-narrow" if self.size.width < NARROW_BELOW else "-wide"
        return HomeScreen(self.services.workspace).add_class(width_class, update=False)

    def on_mount(self) -> None:
        if self._is_outside:
            from lamina.tui.projects.board import BoardScreen

            self.push_screen(BoardScreen(is_outside=True))

    async def on_event(self, event: events.Event) -> None:
        """Put keys and pastes into the key queue, and pass other events on to Textual."""
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.services.is_toast_seen = True
            self.services.keys.add(event)
        else:
            await super().on_event(event)

    async def _dispatch_input(self, event: events.Event) -> None:
        """Pass a key or a paste on to Textual, unless it is an answer from Claude, which opens its own flow."""
        if isinstance(event, events.Paste):
            from lamina.tui.pasting import take_paste

            if take_paste(self.services, event.text):
                return
        await super().on_event(event)

    def on_ready(self) -> None:
        """After the first paint, warn about bad settings and record the workspace as opened."""
        self._painted()
        self.screen_change_signal.subscribe(self, self.services.drop_a_seen_toast, immediate=True)
        if complaint := self._preferences.complaint:
            self.services.toast(complaint, "warning")
        if not self._is_outside:
            in_background(self, self.services.remember_as_opened)

    def on_unmount(self) -> None:
        self.services.close()

    def action_undo(self) -> None:
        from lamina.tui.undo.undo_redo import undo

        undo(self.services)

    def action_redo(self) -> None:
        from lamina.tui.undo.undo_redo import redo

        redo(self.services)

    def action_paste(self) -> None:
        """Paste from the system's clipboard, or else what was last copied in the app."""
        from lamina.core.desktop.clipboard import read_clipboard

        def paste(text: str) -> None:
            if text := text or (self.clipboard if self.focused and self.focused.check_consume_key("v", "v") else ""):
                self.services.keys.add(events.Paste(text))
            else:
                self.services.tell(tr("The clipboard is empty or out of reach. Use your terminal's own paste key."))

        in_background(self, read_clipboard, paste)

    def action_help(self) -> None:
        from lamina.tui.settings.help_and_palette import show_help

        show_help(self.services)

    def action_palette(self) -> None:
        from lamina.tui.settings.help_and_palette import show_palette

        show_palette(self.services)

    def action_choose_theme(self) -> None:
        from lamina.tui.settings.theme_picker import choose_theme

        choose_theme(self.services)

    def _reload_settings(self) -> None:
        services = self.services
        use_language(language_of_messages(services.workspace.homes.config_file))
        try:
            workspace = Workspace.at(services.workspace.checkout, services.workspace.homes)
        except UserError as error:
            services.show_error(error)
            return
        self._preferences = Preferences.of(workspace, no_colour=self.no_color)
        services.workspace = self._preferences.noted_in(workspace)
        self._bind_user_keys()
        services.set_theme(self._preferences.palette)
        services.reload(even_if_unchanged=True)  # so that the hints name the new keys
        self.screen.query(KeyBar).refresh()
        if complaint := self._preferences.complaint:
            services.tell(complaint, "warning")

    def _bind_user_keys(self) -> None:
        keys.remap(self._preferences.keys)
        self.set_keymap(self._preferences.keys)
