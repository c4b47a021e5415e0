"""Any kind of file can be part of an exercise, so a remote may not name a folder of code as one."""

import json
import os

from lamina.core.layers.memory import Memory
from lamina.core.text.decoding import decode
from lamina.core.text.toml import parse_toml
from lamina.core.workspace.config import CONFIG_FILE
from lamina.core.workspace.records import EXERCISE_RECORD


def takes_over_a_folder(memory: Memory, name: str, content: bytes) -> str | None:
    """The folder, if this record would make the exercise of one that already holds something else."""
    try:
        if name == EXERCISE_RECORD:
            named = json.loads(decode(content).text)["folder"]
        else:
            named = parse_toml(decode(content).text)["paths"]["exercise"] if name == CONFIG_FILE else None
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    if not isinstance(named, str) or not named or "\0" in named:
        return None
    folder = memory.workspace.locate(named.replace("\\", "/") if name == CONFIG_FILE else named)
    if folder == memory.discovery.exercise_folder or not memory.workspace.can_hold_exercise(folder):
        return None
    holds_files = any(not file.startswith(".") for _, _, files in os.walk(folder) for file in files)
    return memory.workspace.name_of(folder) if holds_files or folder.is_file() else None
