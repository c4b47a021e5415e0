"""The project's files, as far as the doctor needs them to tell whether a name still leads anywhere."""

import os
import posixpath
from collections import defaultdict
from functools import cached_property

from lamina.core.layers.caching import once
from lamina.core.layers.memory import Memory
from lamina.core.workspace import git
from lamina.core.workspace.walk import Walk

_COMMITS = 5_000
_IN_ANY_FOLDER = ("readme", "index", "skill", "main", "__init__")


class ProjectFiles:
    """Looks up which files the project has, had, or has renamed."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def exists(self, name: str) -> bool:
        """True if the path exists, or is outside the workspace, where Lamina does not look."""
        path = self._memory.workspace.locate(name)
        return "\0" in name or not self._memory.workspace.holds(path) or os.path.lexists(path)

    def ending_in(self, name: str) -> list[str]:
        """Return the files and folders whose path ends like this, as people often leave the start out."""
        return [
            found
            for found in self._paths_by_basename.get(posixpath.basename(name), ())
            if f"/{found}".endswith(f"/{name}")
        ]

    def new_name_of(self, name: str) -> str:
        """Return where a missing file went, by git's renames or as the only file of that name, or ""."""
        moved = name
        for _ in range(5):
            if (moved := self.departed.get(moved, "")) and self.exists(moved):
                return moved
        namesakes = self._paths_by_basename.get(posixpath.basename(name), [])
        is_distinctive = posixpath.basename(name).lower().partition(".")[0] not in _IN_ANY_FOLDER
        return namesakes[0] if len(namesakes) == 1 and is_distinctive and name not in self.departed else ""

    def was_tracked(self, name: str) -> bool:
        """True if git's history has a file or folder of this name that was deleted or renamed."""
        return name in self._departed_with_folders

    @cached_property
    def names(self) -> list[str]:
        """The path of every file in the project, sorted."""
        workspace = self._memory.workspace
        walked = (workspace.name_of(path) for path in Walk(workspace).material(workspace.root))
        tracked = (name for name in git.tracked_files(workspace.root) if name.startswith(".") or "/." in name)
        own = (file.name for file in self._memory.discovery.files if not file.outside)
        return sorted({*walked, *own, *filter(self.exists, tracked)})

    @cached_property
    def suffixes(self) -> set[str]:
        """The file extensions that occur in the project."""
        return {posixpath.splitext(name)[1] for name in self.names}

    @cached_property
    def departed(self) -> dict[str, str]:
        """Each path that git saw deleted or renamed, with its new name if it has one."""
        return git.departed_files(self._memory.root, _COMMITS)

    @cached_property
    def _departed_with_folders(self) -> set[str]:
        """The paths, folders and bare names of the files that git saw deleted or renamed."""
        return {
            form
            for name in self.departed
            for path in _path_and_its_folders(name)
            for form in (path, posixpath.basename(name))
        }

    @cached_property
    def _paths_by_basename(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path in {path for name in self.names for path in _path_and_its_folders(name)}:
            found[posixpath.basename(path)].append(path)
        return found


@once
def project_files(memory: Memory) -> ProjectFiles:
    return ProjectFiles(memory)


def _path_and_its_folders(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
