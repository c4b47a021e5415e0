"""Where Codex keeps its sessions, which it calls rollouts.

They are filed by day and not by project, so each one's first line is read once, and its folder is cached.
"""

import json
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

from lamina.core.messages import tr
from lamina.core.text.regex import regex
from lamina.core.workspace.homes import Homes
from lamina.core.workspace.storage import NewerFormat, load_any_version, save_record

# After a rewind, a session goes on in a new file, whose name has a second ID.
_NAME = regex(r"rollout-[\dT-]{19}-([0-9a-f-]{36})(?:_([0-9a-f-]{36}))?\.jsonl(?:\.zst)?")
_CURRENT, _ARCHIVED = "sessions", "archived_sessions"
_CACHE = "codex-rollouts-1.json"
_LONGEST_FIRST_LINE = 4_000_000
# A folder's time moves in steps, so it says nothing of a file that came just now.
_SETTLED_NS = 2_000_000_000


def rollout_ids(path: str | Path) -> tuple[str, str] | None:
    """Return the ID of a rollout's session and that of the file itself, or None if it is not named like a rollout."""
    name = _NAME.fullmatch(os.path.basename(path))
    return (name[1], name[2] or name[1]) if name else None


def made_at_ns(name: str) -> int | None:
    """Return the time that is in one of Codex's IDs, which are UUIDs of version 7."""
    return int(name[:8] + name[9:13], 16) * 10**6 if re.match(r"0[0-9a-f]{7}-[0-9a-f]{4}-7", name) else None


def is_archived(path: str) -> bool:
    return os.path.basename(os.path.dirname(path)) == _ARCHIVED


@contextmanager
def opened(path: str | Path) -> Iterator[BinaryIO]:
    """Open a rollout, and unpack it if Codex has packed it. Raises OSError if that is damaged."""
    if not str(path).endswith(".zst"):
        with open(path, "rb", buffering=1 << 16) as stream:
            yield stream
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path) as packed:
            yield cast(BinaryIO, packed)
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(tr("it cannot be unpacked ({error})", error=error)) from None


def rollouts_by_cwd(homes: Homes) -> dict[str, list[str]]:
    """Return the paths of all rollouts but subagents', by the folder in which each began."""
    if not (days := list(_folders(homes.codex))):
        return {}
    stored = (load_any_version(homes.cache / _CACHE) or {}).get("folders")
    before: dict[str, Any] = stored if isinstance(stored, dict) else {}
    now = {folder: _listing_of(folder, before.get(folder)) for folder in days}
    if now != before:
        with suppress(OSError, NewerFormat, UnicodeEncodeError):  # without a cache, it only takes longer
            save_record(homes.cache / _CACHE, {"folders": now}, durable=False)
    found: dict[str, list[str]] = {}
    for folder, (_, by_cwd) in now.items():
        for cwd, names in by_cwd.items():
            found.setdefault(cwd, []).extend(f"{folder}{os.sep}{name}" for name in names)
    found.pop("", None)
    return found


def cwd_of(path: str) -> str | None:
    """Return the folder in which a rollout began. It is empty for a subagent's, and None if that cannot be read yet."""
    with suppress(OSError), opened(path) as stream:
        if not (line := stream.readline(_LONGEST_FIRST_LINE)).endswith(b"\n"):
            return None
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            about = json.loads(line)["payload"]
            is_a_helper = isinstance(about.get("source"), dict) and "custom" not in about["source"]
            return "" if is_a_helper else str(about["cwd"]).encode().decode()
        return ""
    return None


def earlier_rollout(beside: Path, file_id: str) -> Path | None:
    """Return the rollout with this ID of its own, from the same Codex home or folder as another."""
    home = next((each.parent for each in beside.parents[:4] if each.name in (_CURRENT, _ARCHIVED)), None)
    for folder in (str(beside.parent), *(_folders(home) if home else ())):
        for name in _names_in(folder):
            if file_id in name and (ids := rollout_ids(name)) and ids[1] == file_id:
                return Path(folder, name)
    return None


def title_of(path: Path, session: str) -> str:
    """Return the name that Codex or the user last gave to a session, if any."""
    home = next((each.parent for each in path.parents[:4] if each.name in (_CURRENT, _ARCHIVED)), path.parent)
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        names = (home / "session_index.jsonl").read_bytes()
        if session and (at := names.rfind(f'"{session}"'.encode())) >= 0:
            line = names[names.rfind(b"\n", 0, at) + 1 :].partition(b"\n")[0]
            return str(json.loads(line)["thread_name"]).encode().decode()
    return ""


def newest_folders(homes: Homes) -> list[Path]:
    """Return the folders in which the next rollout, or the next day's folder, will appear."""
    folders = [homes.codex / _CURRENT]
    for _ in ("year", "month", "day"):
        folders += [folders[-1] / name for name in sorted(filter(str.isdigit, _names_in(folders[-1])))[-1:]]
    return [*filter(os.path.isdir, folders)]


def _folders(home: Path) -> Iterator[str]:
    level = [str(home / _CURRENT)]
    for _ in ("year", "month", "day"):
        level = [os.path.join(folder, name) for folder in level for name in _names_in(folder) if name.isdigit()]
    yield from level
    yield from filter(os.path.isdir, [str(home / _ARCHIVED)])


def _listing_of(folder: str, known: list[Any] | None) -> list[Any]:
    """Return a folder's time and its rollouts by cwd. The time is 0 if it has to be looked at again."""
    try:
        changed = os.stat(folder).st_mtime_ns
    except OSError:
        return [0, {}]
    if known and known[0] == changed:
        return known
    cwds = {name: cwd for cwd, names in known[1].items() for name in names} if known else {}
    by_cwd: dict[str, list[str]] = {}
    for name in sorted(filter(rollout_ids, _names_in(folder))):
        if (cwd := cwds[name] if name in cwds else cwd_of(os.path.join(folder, name))) is None:
            changed = 0
        else:
            by_cwd.setdefault(cwd, []).append(name)
    return [changed if time.time_ns() - changed > _SETTLED_NS else 0, by_cwd]


def _names_in(folder: str | Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
