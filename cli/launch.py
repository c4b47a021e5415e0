"""Starting the app."""

import gc
import sys
from pathlib import Path

from lamina.core.errors import UserError
from lamina.core.messages import tr, use_language
from lamina.core.privacy.terminal import is_started_by_an_agent
from lamina.core.projects.open import open_project, opens_on_the_board
from lamina.core.workspace.config import language_of_messages
from lamina.core.workspace.homes import Homes
from lamina.core.workspace.workspace import Workspace

# A key's work changes threads dozens of times, and each time waits this long for any other that is busy.
_TURN_SECONDS = 0.0005


def open_app(folder: str) -> None:
    """Open the app on a folder, unless an agent started this shell."""
    use_language(language_of_messages(Homes.from_environment().config_file))
    workspace = open_project(Path(folder))
    if sys.stdout.isatty() and is_started_by_an_agent():
        raise UserError(
            tr("The app shows private notes, so it does not open in a shell that an agent started."),
            hint=tr("Open it in a terminal of your own."),
        )
    launch(workspace, is_outside=opens_on_the_board(workspace))


def launch(workspace: Workspace, *, is_outside: bool = False) -> None:
    """Run the app on a workspace, and exit with its code."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UserError(tr("The app needs a terminal."), hint=tr("`lamina --help` lists the commands that do not."))
    gc.disable()  # start-up only allocates, so collecting during it delays the first paint for nothing
    sys.setswitchinterval(_TURN_SECONDS)
    from lamina.tui.app import LaminaApp

    app = LaminaApp(workspace, painted=collect_rarely, is_outside=is_outside)
    app.run()
    sys.exit(app.return_code)


def collect_rarely() -> None:
    """Turn the garbage collector back on, but rarely: a full collection is felt as a stutter."""
    gc.freeze()
    gc.set_threshold(4_000, 4, 1_000)
    gc.enable()
