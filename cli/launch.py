"""Starting the app: the only place where the command line touches it."""

import gc
import sys

from lamina.core.errors import UserError
from lamina.core.workspace.workspace import Workspace


def launch(workspace: Workspace) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UserError("The app needs a terminal.", hint="`lamina --help` lists the commands that do not.")
    gc.disable()  # imports only allocate, so collecting during them delays the first paint for nothing
    from lamina.tui.app import LaminaApp

    gc.freeze()
    gc.enable()
    app = LaminaApp(workspace)
    app.run()
    sys.exit(app.return_code)
