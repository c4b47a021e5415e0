"""Choosing the language of the screens and of the commands' messages."""

from functools import partial

from lamina.core.layers.edit_config import remember_choice
from lamina.core.messages import LANGUAGES, current_language, tr
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.services import Services


def choose_language(services: Services) -> None:
    def keep(language: str | None) -> None:
        if language:
            save = partial(remember_choice, services.workspace, "language", language)
            in_background(services.app, save, lambda _: services.screens.reload_settings())

    current = current_language()
    options = [Option(f"{'●' if code == current else '○'} {name}", code) for code, name in LANGUAGES.items()]
    services.push_screen(Picker(tr("Language"), options, filters=False, start=list(LANGUAGES).index(current)), keep)
