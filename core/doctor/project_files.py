"""The project's files, as far as the doctor needs them to tell whether a name still leads anywhere."""

import os
import posixpath
import re
from collections import defaultdict
from functools import cached_property

from lamina.core.layers.caching import once
from lamina.core.layers.memory import Memory
from lamina.core.text.decoding import decode
from lamina.core.workspace import git
from lamina.core.workspace.walk import Walk

_COMMITS = 5_000
_LARGEST = 2_000_000
_IN_ANY_FOLDER = ("readme", "index", "skill", "main", "__init__")


class ProjectFiles:
    """Looks up which files the project has, had, or has renamed."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def exists(self, name: str) -> bool:
        """True if the path exists, or is outside the workspace, where Lamina does not look."""
        path = self._memory.workspace.locate(name)
        return "\0" in name or not self._memory.workspace.holds(path) or os.path.lexists(path)

    def named(self, pattern: str) -> list[str]:
        """Return the files whose own name matches a regular expression, from the top down."""
        names = filter(re.compile(pattern).fullmatch, self._paths_by_basename)
        paths = (path for name in names for path in self._paths_by_basename[name])
        return sorted(filter(self._is_a_plain_file, paths), key=lambda path: (path.count("/"), path))

    def text(self, name: str) -> str:
        """Return the text of a file that `named` gave, or nothing if it cannot be read."""
        try:
            with self._memory.workspace.locate(name).open("rb") as file:
                return decode(file.read(_LARGEST)).text
        except OSError:
            return ""

    def _is_a_plain_file(self, name: str) -> bool:
        path = self._memory.workspace.locate(name)  # git may track a link to any file
        return not os.path.islink(path) and os.path.isfile(path) and self._memory.workspace.holds(path)

    def ending_in(self, name: str) -> list[str]:
        """Return the files and folders whose path ends like this, as people often leave the start out."""
        return [
            found
            for found in self._paths_by_basename.get(posixpath.basename(name), ())
            if f"/{found}".endswith(f"/{name}")
        ]

    def is_short_for_a_file(self, name: str) -> bool:
        """True if the name is a file's path with some of its folders left out."""
        paths = self._paths_by_basename.get(posixpath.basename(name), ())
        return any(
            all(part in parts for part in name.split("/")) for parts in (iter(path.split("/")) for path in paths)
        )

    def is_a_name_in_a_module(self, name: str) -> bool:
        """True for the likes of `src/log.redact`, where `src/log.py` has that word and no file has such a suffix."""
        module, _, word = name.rpartition(".")
        if any(each.endswith(f".{word}") for each in self.names):
            return False
        modules = (each for each in self.names if each.rpartition(".")[0] == module and self._is_a_plain_file(each))
        return any(word in self.text(each) for each in modules)

    def new_name_of(self, name: str) -> str:
        """Return where a missing file went, by git's renames or as the only file of that name, or ""."""
        if (departure := self.departure_of(name)) is None:
            namesakes = self._paths_by_basename.get(basename := posixpath.basename(name), [])
            is_distinctive = "." in basename and basename.lower().partition(".")[0] not in _IN_ANY_FOLDER
            return namesakes[0] if len(namesakes) == 1 and is_distinctive else ""
        for _ in range(5):
            if departure and departure.new_name and self.exists(departure.new_name):
                return departure.new_name
            departure = departure and self._departed.get(departure.new_name)
        return ""

    def has_files_in(self, folder: str) -> bool:
        return folder in self._folders

    def is_in_a_submodule(self, name: str) -> bool:
        """True if the path leads into another repository, which may not have been checked out."""
        return name.startswith(self._submodules)

    def had(self, name: str) -> bool:
        """True if git saw a file or folder with just this path leave."""
        return name in self._departed_by_basename.get(posixpath.basename(name), {})

    def departure_of(self, name: str) -> git.Departure | None:
        """Return how git last saw a file or folder leave whose path is, or ends in, this name."""
        if name in self._departed:
            return self._departed[name]
        found = self._departed_by_basename.get(posixpath.basename(name), {})
        return next((departure for path, departure in found.items() if f"/{path}".endswith(f"/{name}")), None)

    @cached_property
    def names(self) -> list[str]:
        """The path of every file in the project, sorted."""
        workspace = self._memory.workspace
        walked = (workspace.name_of(path) for path in Walk(workspace).material(workspace.root))
        tracked = (name for name in git.tracked_files(workspace.root) if name.startswith(".") or "/." in name)
        own = (file.name for file in self._memory.discovery.files if not file.outside)
        return sorted({*walked, *own, *filter(self.exists, tracked)})

    @cached_property
    def has_only_memory(self) -> bool:
        """True if there is next to nothing here but Markdown and hidden files."""
        others = (name for name in self.names if not name.startswith(".") and not name.endswith((".md", ".txt")))
        return all(map(self._memory.has, others))

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for name in self.names for folder in _path_and_its_folders(name)[:-1]}

    @cached_property
    def _submodules(self) -> tuple[str, ...]:
        listed = self.text(".gitmodules") if self._is_a_plain_file(".gitmodules") else ""
        return tuple(f"{path.strip()}/" for path in re.findall(r"(?m)^[ \t]*path *=(.+)", listed))

    @cached_property
    def _departed(self) -> dict[str, git.Departure]:
        gone = (name for name in git.uncommitted_files(self._memory.root) if not self.exists(name))
        return git.departed_files(self._memory.root, _COMMITS) | dict.fromkeys(gone, git.Departure("", "", ""))

    @cached_property
    def _departed_by_basename(self) -> dict[str, dict[str, git.Departure]]:
        """The departed files and their folders, newest first. A folder went where its file did, if all else matches."""
        found: dict[str, dict[str, git.Departure]] = defaultdict(dict)
        for name, departure in self._departed.items():
            for path in _path_and_its_folders(name):
                rest, moved = name.removeprefix(path), departure.new_name
                new_name = moved.removesuffix(rest) if moved.endswith(rest) else ""
                found[posixpath.basename(path)].setdefault(path, departure._replace(new_name=new_name))
        return found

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
