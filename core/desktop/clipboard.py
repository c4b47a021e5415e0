"""Reads the clipboard, and copies to it by every route that may work, saying whether one is known to have worked."""

import base64
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass

from lamina.core.messages import tr

_TIMEOUT = 5
_WORKER = (sys.executable, "-P", "-m", "lamina.core.desktop.clipboard_worker")


@dataclass(frozen=True)
class Copied:
    confirmed: bool
    """The text is on the clipboard of the machine that the user sits at."""
    sent: bool
    message: str


def copy(text: str, send_to_terminal: Callable[[str], None] | None = None) -> Copied:
    """Copy text by the system's clipboard, tmux and the terminal (OSC 52), and report what is confirmed."""
    data = text.encode("utf-8", "replace")
    remote = any(os.environ.get(name) for name in ("SSH_CONNECTION", "SSH_TTY"))
    tmux = _copy_to_tmux(data) if os.environ.get("TMUX") else None
    # Over SSH a clipboard program fills the far machine's clipboard, unless X11 is forwarded.
    system = (not remote or bool(os.environ.get("DISPLAY"))) and _to_system(data)
    if send_to_terminal:
        send_to_terminal(data.decode())
    if system and not remote:
        return Copied(
            True, True, tr("Copied to the clipboard and the tmux buffer.") if tmux else tr("Copied to the clipboard.")
        )
    if tmux == "forwarded":
        message = tr("Copied to the tmux buffer. tmux passed it on to your terminal's clipboard, which is unconfirmed.")
    elif tmux:
        message = tr("Copied to the tmux buffer only: this tmux is too old to reach your clipboard.")
    elif send_to_terminal:
        message = tr("Sent to your terminal's clipboard by OSC 52. That is unconfirmed: some terminals ignore it.")
    elif system:
        message = tr("Copied to the clipboard of this SSH session's display. Whether that is yours is unconfirmed.")
    else:
        return Copied(False, False, tr("Not copied: there is no clipboard program, tmux or terminal to take it."))
    return Copied(False, True, message)


def read_clipboard() -> str:
    """Return the text on the system's clipboard, or "" if there is none to be had."""
    try:
        done = subprocess.run([*_WORKER, "read"], stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.decode("utf-8", "replace")


def osc52(text: str) -> str:
    """Return the escape sequence that asks a terminal to put this text on the clipboard."""
    return f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a"


def _copy_to_tmux(data: bytes) -> str | None:
    # By default tmux drops OSC 52 from programs in a pane; `-w` (tmux 3.2) has it send its own.
    for outcome, flags in (("forwarded", ["-w"]), ("kept", [])):
        try:
            done = subprocess.run(
                ["tmux", "load-buffer", *flags, "-"], input=data, capture_output=True, timeout=_TIMEOUT
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        if done.returncode == 0:
            return outcome
    return None


def _to_system(data: bytes) -> bool:
    """Copy to the system's clipboard in a child process. True if the text could be read back."""
    command, nowhere = _WORKER, subprocess.DEVNULL
    try:
        # On X11 and Wayland a program stays to serve the text, and in its own session it outlives the terminal.
        done = subprocess.run(
            command, input=data, stdout=nowhere, stderr=nowhere, timeout=_TIMEOUT, start_new_session=True
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
