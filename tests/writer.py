"""A process that writes many times, through the program's own entry points: `python -m tests.writer KIND ROOT`.

It reads one lesson per line. Starting a process for each would take most of the time, and lessen the crowding.
"""

import io
import json
import sys
from pathlib import Path

from lamina.agent import hook
from tests.support import Folder

CATEGORIES = ("clay", "glaze", "firing", "tools", "safety")


def by_hook(root, category, lesson):
    said = f"[LEARN] {category}: {lesson}"
    event = {"hook_event_name": "Stop", "session_id": "many", "cwd": str(root), "last_assistant_message": said}
    sys.stdin = io.TextIOWrapper(io.BytesIO(json.dumps(event).encode()))
    hook.run([])


def by_command(root, category, lesson):
    Folder(root).run("remember", lesson, "--to", "learnings", "--category", category, "--keep-both", "--yes")


if __name__ == "__main__":
    write = {"hook": by_hook, "command": by_command}[sys.argv[1]]
    for number, lesson in enumerate(sys.stdin.read().splitlines()):
        write(Path(sys.argv[2]), CATEGORIES[number % len(CATEGORIES)], lesson)
