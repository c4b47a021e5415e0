"""The lessons that the user has made global. They are one Markdown list, and are recalled in every project."""

from pathlib import Path

from lamina.core.workspace.homes import GLOBAL_LESSONS, Homes
from lamina.core.workspace.layer import Layer, MemoryFile


def global_lessons_path(homes: Homes) -> Path:
    """Return the file of the global lessons, which is beside the user's config and may not exist yet."""
    return homes.config_file.with_name(GLOBAL_LESSONS)


def global_lessons_file(homes: Homes) -> MemoryFile | None:
    """Return the file, ready to be read, if there is one. It is in no project's memory, so no review counts it."""
    if not (path := global_lessons_path(homes)).is_file():
        return None
    status = path.stat()
    return MemoryFile(Layer.LEARNINGS, path, path.as_posix(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
