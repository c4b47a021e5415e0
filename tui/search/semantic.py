"""Switching semantic search on in the app. The model is downloaded only once the user has agreed."""

from collections.abc import Callable

from lamina.core.search.model_files import download_model, needs_download, require_model
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.services import Services


def with_the_model(services: Services, ready: Callable[[], object]) -> None:
    workspace = services.workspace
    name = workspace.user_config.search.model

    def is_there() -> bool:
        return not needs_download(workspace) and bool(require_model(workspace))

    def downloaded(_: None) -> None:
        services.tell(f"{name} is downloaded.")
        ready()

    def chosen(agreed: bool | None) -> None:
        if agreed:
            services.tell(f"Downloading {name}. Searching by keyword goes on meanwhile.")
            in_background(services.app, lambda: download_model(workspace), downloaded, replacing="model")

    def ask(has_it: bool) -> None:
        if has_it:
            ready()
            return
        options = [Option("Download", True, "once, from huggingface.co"), Option("Not now", False)]
        intro = f"This needs the model {name}. It runs on this machine, and none of your text is sent anywhere."
        services.push_screen(Picker("Search by meaning", options, intro=intro), chosen)

    in_background(services.app, is_there, ask)
