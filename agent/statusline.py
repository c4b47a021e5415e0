"""`lamina statusline`. It runs after every reply, so like a hook it does without `pathlib` and click."""

import json
import os
import sys

from lamina.core import limits
from lamina.core.statusline.line import status_line
from lamina.core.workspace.connection import connection_at
from lamina.core.workspace.detached import start_detached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def run(kept: str = "", folder: str = "") -> None:
    """Print the line for the JSON on stdin, after what the user's own command, `kept`, prints for the same."""
    given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(limits.RECORD_BYTES)
    theirs = _output_of(kept, given) if kept else b""
    try:
        ours = _line_for(json.loads(given), folder)
    except (ValueError, TypeError, AttributeError, LookupError, OSError) as error:
        ours = ""  # the user's own line is shown all the same
        sys.stderr.write(f"lamina: No status line could be made from Claude Code's JSON on stdin: {error}\n")
    sys.stdout.buffer.write(" · ".encode().join(filter(None, (theirs, ours.encode()))) + b"\n")
    sys.stdout.buffer.flush()


def _line_for(given: "dict[str, Any]", folder: str) -> str:
    folders = [folder] if folder else [given.get("cwd"), (given.get("workspace") or {}).get("project_dir")]
    connection = next(filter(None, map(connection_at, filter(None, folders))), None)
    line, is_due = status_line(connection, str(given.get("session_id", "")), given.get("context_window") or {})
    if connection and is_due:
        start_detached("lamina.core.statusline.counting", connection.root)
    return line


def _output_of(command: str, given: bytes) -> bytes:
    """Run a status line's command in the shell that Claude Code would use."""
    import shutil
    import subprocess

    shell = "/bin/sh" if os.name == "posix" else shutil.which("bash") or "powershell"
    return subprocess.run([shell, "-c", command], input=given, stdout=subprocess.PIPE).stdout.rstrip()
