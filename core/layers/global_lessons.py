"""The lessons that the user has made global. They are one Markdown list, and are recalled in every project."""

from lamina.core.workspace.homes import Homes
from lamina.core.workspace.layer import Layer, MemoryFile


def global_lessons_file(homes: Homes) -> MemoryFile | None:
    """Return the file, ready to be read, if there is one. It is in no project's memory, so no review counts it."""
    if not (path := homes.global_lessons).is_file():
        return None
    status = path.stat()
    return MemoryFile(Layer.LEARNINGS, path, path.as_posix(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
