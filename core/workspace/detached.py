"""Starts one of Lamina's modules as a process that outlives this one. It loads quickly enough for a hook."""

import os
import sys


def start_detached(module: str, argument: str, errors: str = os.devnull) -> None:
    """Run a module in a session of its own, and do not wait. What it writes to stderr goes to the file `errors`."""
    import subprocess

    # -P keeps the current folder, which may be a stranger's project, off the import path.
    command, nowhere = [sys.executable, "-P", "-W", "ignore", "-m", module, argument], subprocess.DEVNULL
    with open(errors, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=file, start_new_session=True)
