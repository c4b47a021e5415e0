"""Looking at the memory for Tab, which must be quick and silent, and may not write even a cache."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from lamina.core.layers.memory import Memory
from lamina.core.workspace.workspace import Workspace

T = TypeVar("T")
_CPU_SECONDS = 2
_SECONDS = 20
_CHANGES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.utime", "os.chmod", "shutil.rmtree"}


class _Looking(threading.Thread):
    """To this thread every folder is read-only, which all code that only looks has to put up with anyway."""


def _refuse_writes(event: str, arguments: tuple[Any, ...]) -> None:
    writes = event in _CHANGES or (event == "open" and _is_to_write(*arguments))
    if writes and isinstance(threading.current_thread(), _Looking):
        raise PermissionError("completion writes nothing")


def _is_to_write(file: object, mode: object, flags: int) -> bool:
    """A descriptor, such as a pipe to git, is no file of anyone's."""
    return bool(flags & (os.O_WRONLY | os.O_RDWR)) and file != os.devnull and not isinstance(file, int)


sys.addaudithook(_refuse_writes)


def glance(folder: Path | None, look: Callable[[Memory], Iterable[T]]) -> list[T]:
    """What `look` has found when it ends, fails or runs out of time."""
    found: list[T] = []

    def collect() -> None:
        with suppress(Exception):  # the command itself says what is wrong, once it is run
            for each in look(Memory(Workspace.at(Path(os.path.expandvars(folder or "."))))):
                found.append(each)

    cpu_limit, limit = time.process_time() + _CPU_SECONDS, time.monotonic() + _SECONDS
    (thread := _Looking(target=collect, daemon=True)).start()
    while thread.is_alive() and time.process_time() < cpu_limit and time.monotonic() < limit:
        thread.join(0.05)
    return list(found)
