"""Asks git which files it ignores."""

import os
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from lamina.core.workspace import git
from lamina.core.workspace.checkout import checkout_top

RULES_FILE = ".gitignore"


class Ignores:
    """Tells which paths under a folder git ignores, whether they exist or not.

    A link stands for its target. Where no repository has a say in the folder, the .gitignore files inside it still
    count.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.realpath(folder))
        self.failed = False
        """True once git could not answer. Its answer then counts as "none"."""

    def files(self, paths: Iterable[Path]) -> set[Path]:
        """Return the paths that git ignores. It ignores no file that it tracks."""
        return self._ignored_among(paths, untracked=True)

    def matched(self, paths: Iterable[Path]) -> set[Path]:
        """Return the paths that an ignore rule matches, tracked or not."""
        return self._ignored_among(paths, untracked=False)

    def _ignored_among(self, paths: Iterable[Path], *, untracked: bool) -> set[Path]:
        real_folder, inside = cache(os.path.realpath), os.path.join(self.folder, "")
        names = {}
        for path in paths:
            folder, name = os.path.split(path)
            real = os.path.realpath(path) if os.path.islink(path) else os.path.join(real_folder(folder), name)
            if real.startswith(inside):
                names[path] = real.removeprefix(inside).replace(os.sep, "/")
        found = self._answer(sorted(set(names.values())), untracked=untracked) if names else set()
        return {path for path, name in names.items() if name in found}

    def _answer(self, names: Sequence[str], *, untracked: bool) -> set[str]:
        """Ask git which of these names it ignores."""
        rules = git.deciding_rules(self.folder, names) if self._is_in_a_repository else None
        if rules is None and (self._is_in_a_repository or any(map(os.path.exists, self._rule_files(names)))):
            rules = git.deciding_rules(self.folder, names, alone=True)
            self.failed |= rules is None
        found = {name for name, rule in (rules or {}).items() if rule.ignores}
        return found - set(git.tracked_files(self.folder)) if found and untracked else found

    def _rule_files(self, names: Iterable[str]) -> list[Path]:
        """Return the .gitignore paths, inside the folder, that could apply to these names."""
        folders = {
            folder for name in {name.rpartition("/")[0] for name in names} for folder in _folder_and_ancestors(name)
        }
        return [self.folder / folder / RULES_FILE for folder in sorted(folders)]

    @cached_property
    def _is_in_a_repository(self) -> bool:
        """True if the folder is in a git repository that does not ignore it whole."""
        if (top := checkout_top(self.folder)) in (None, self.folder):
            return top is not None
        return not git.would_ignore(self.folder, ".")


def _folder_and_ancestors(folder: str) -> list[str]:
    parts = folder.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]
