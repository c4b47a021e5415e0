"""Switching semantic search on in the app. The model is downloaded only once the user has agreed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from lamina.core.search.model_files import download_model, needs_download, require_model
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker

if TYPE_CHECKING:
    from lamina.tui.app import LaminaApp


def with_the_model(app: "LaminaApp", ready: Callable[[], object]) -> None:
    workspace = app.workspace
    name = workspace.user_config.search.model

    def is_there() -> bool:
        return not needs_download(workspace) and bool(require_model(workspace))

    def downloaded(_: None) -> None:
        app.tell(f"{name} is downloaded.")
        ready()

    def chosen(agreed: bool | None) -> None:
        if agreed:
            app.tell(f"Downloading {name}. Searching by keyword goes on meanwhile.")
            in_background(app, lambda: download_model(workspace), downloaded, replacing="model")

    def ask(has_it: bool) -> None:
        if has_it:
            ready()
            return
        options = [Option("Download", True, "once, from huggingface.co"), Option("Not now", False)]
        intro = f"This needs the model {name}. It runs on this machine, and none of your text is sent anywhere."
        app.push_screen(Picker("Search by meaning", options, intro=intro), chosen)

    in_background(app, is_there, ask)
