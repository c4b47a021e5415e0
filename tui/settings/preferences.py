"""The theme and the keys that the app starts with, from the user's own config and never from a workspace's."""

from dataclasses import replace
from typing import NamedTuple

from lamina.core.errors import Notice
from lamina.core.messages import tr
from lamina.core.workspace.workspace import Workspace
from lamina.tui.palettes import DARK, BadTheme, Palette, bundled_palette, colourless_palette, every_theme, find_palette


class Preferences(NamedTuple):
    palette: Palette
    keys: dict[str, str]
    """By command ID."""
    notices: list[Notice]
    """All that is wrong with the config and the theme."""

    @classmethod
    def of(cls, workspace: Workspace, *, no_colour: bool) -> "Preferences":
        """Read the theme and the keys from the user's config, noting whatever cannot be used."""
        config, path = workspace.user_config, workspace.homes.config_file
        keys: dict[str, str] = {}
        notices = list(config.notices)
        try:
            palette = colourless_palette() if no_colour else find_palette(config.theme, path)
        except BadTheme as error:
            palette = bundled_palette(DARK)
            notices.append(error.notice)
        if config.keys:
            from lamina.tui.keys.keymap import read_keymap

            keys, problems = read_keymap(config.keys)
            notices += [Notice("setup", str(path), 1, problem) for problem in problems]
        return cls(palette, keys, notices)

    @property
    def complaint(self) -> str:
        """Return a message about the settings that cannot be used, or "" if all can."""
        from lamina.tui import keys  # it needs Textual, which the command line's doctor does without

        if len(self.notices) > 1:
            return tr(
                "{number} of your settings cannot be used. {key} says why.",
                number=len(self.notices),
                key=keys.HOME.key("warnings"),
            )
        return "".join(map(str, self.notices))

    def noted_in(self, workspace: Workspace) -> Workspace:
        """Return the workspace with these notices among its warnings, where they outlast the first message."""
        return replace(workspace, user_config=workspace.user_config._replace(notices=tuple(self.notices)))


def with_settings_notices(workspace: Workspace) -> Workspace:
    """Return the workspace with fresh notices about the settings, also about themes that are not in use."""
    preferences = Preferences.of(workspace := Workspace.at(workspace.checkout, workspace.homes), no_colour=False)
    broken = [each for each in every_theme(workspace.homes.config_file).values() if isinstance(each, Notice)]
    return preferences._replace(notices=list(dict.fromkeys([*preferences.notices, *broken]))).noted_in(workspace)
