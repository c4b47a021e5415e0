"""Whether the user has connected a project. It is kept in their data folder, so a clone cannot claim it.

A hook asks after every tool call, so this module does without `pathlib`, `json` and the rest of Lamina.
"""

import os
import sys
import zlib

from lamina.core.workspace.quick_json import parse_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CARD = "workspace.json"
ID_IN_GIT = "lamina.json"
ID_IN_FOLDER = ".lamina/local/id.json"
CLAUDE_CODE, CODEX = "claude-code", "codex"
"""The agents. A project is connected to each apart."""
CONNECTION_FILE = "connection.json"
FAULTS_FOLDER = "hook-errors"
FIRED_FOLDER = "hooks-fired"
QUEUE_FOLDER = "queue"
CHECKING = "LAMINA_HOOK_CHECK"
"""Set by the doctor: the hook does its work up to the first write, and then says whether it is connected."""
SILENCED = "LAMINA_NO_HOOKS"
"""Set for a drafter, whose own session is none of the project's."""
_VERSION = 1


class Connection:
    def __init__(self, root: str, data: str, choices: "dict[str, Any]") -> None:
        self.root, self.data = root, data
        self.agent: str = choices.get("agent", CLAUDE_CODE)
        self.observes = bool(choices.get("observe", True))
        self.shared = bool(choices.get("shared"))


def connection_of(root: str, data: str, agent: str = CLAUDE_CODE) -> Connection | None:
    """Return a project's connection, by the last connect or disconnect that was not undone. None if it is off."""
    for step in reversed(read_small(os.path.join(data, CONNECTION_FILE)).get("steps", [])):
        if step.get("agent", CLAUDE_CODE) != agent:
            continue
        change = read_small(os.path.join(data, "history", f"{step['change']}.json")) if step.get("change") else {}
        if change.get("undone_at") is None:
            return Connection(root, data, step) if step.get("on") else None
    return None


def connection_at(folder: str, agent: str = CLAUDE_CODE) -> Connection | None:
    """Return the connected project that this folder is in, by the signpost left when it was last seen.

    A signpost holds only while the files that showed whose folder it is are the very same.
    """
    home, folder = data_home(), os.path.realpath(folder)
    while True:
        post = read_small(signpost(home, folder))
        if post.get("path") == folder and all(stamp_of(path) == stamp for path, stamp in post["stamps"].items()):
            return connection_of(folder, os.path.join(home, "workspaces", post["id"]), agent)
        if is_a_root(folder) or os.path.dirname(folder) == folder:
            return None
        folder = os.path.dirname(folder)


def is_a_root(folder: "str | os.PathLike[str]") -> bool:
    """True if the folder has `.git` or `.lamina`, and so is the top of a project."""
    return os.path.exists(os.path.join(folder, ".git")) or os.path.isdir(os.path.join(folder, ".lamina"))


def signpost(home: str, folder: str) -> str:
    """Return the path of the small file that tells a hook which project a folder belongs to."""
    return os.path.join(home, "connected", f"{zlib.crc32(os.fsencode(folder)):08x}.json")


def stamp_of(path: "str | os.PathLike[str]") -> str:
    """Return a file's inode and change time, which tell it from any copy or later version, but survive a move."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino}-{status.st_ctime_ns}"


def data_home() -> str:
    """Return Lamina's data folder. It equals `Homes.data`, which takes too long to work out in a hook."""
    if home := os.environ.get("LAMINA_HOME"):
        return os.path.join(os.path.realpath(os.path.expanduser(home)), "data")
    if sys.platform in ("linux", "darwin") and not os.environ.get("XDG_DATA_HOME"):
        base = "~/.local/share" if sys.platform == "linux" else "~/Library/Application Support"
        return os.path.join(os.path.expanduser(base), "lamina")
    if sys.platform == "linux" and os.path.isabs(os.environ["XDG_DATA_HOME"]):
        return os.path.join(os.environ["XDG_DATA_HOME"], "lamina")
    from lamina.core.workspace.homes import Homes

    return str(Homes.from_environment().data)


def read_small(path: str) -> "dict[str, Any]":
    """Read a small JSON record. It is empty if it is missing, damaged or of a newer format."""
    return record if (record := _read_json_object(path)).get("version") == _VERSION else {}


def write_small(path: str, record: "dict[str, Any]") -> None:
    """Write a small JSON record atomically, unless a newer Lamina wrote the one that is there."""
    import json

    from lamina.core.workspace.replacing import replace_file

    if (former := _read_json_object(path)).get("version", _VERSION) != _VERSION:
        from lamina.core.workspace.storage import require_known_version

        require_known_version(former, path)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    temporary = f"{path}.{os.getpid()}.tmp"
    with open(temporary, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(json.dumps({"version": _VERSION, **record}).encode())
    replace_file(temporary, path)


def _read_json_object(path: str) -> "dict[str, Any]":
    try:
        with open(path, "rb") as file:
            record = parse_json(file.read().decode())
    except (OSError, ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}
