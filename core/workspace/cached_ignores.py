"""Keeps git's answers about ignored files, so that a start or a search need not run git."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from lamina.core.workspace import git
from lamina.core.workspace.file_cache import digest_of
from lamina.core.workspace.ignoring import RULES_FILE, Ignores
from lamina.core.workspace.storage import NewerFormat, load_any_version, save_record
from lamina.core.workspace.workspace import Workspace


class CachedIgnores(Ignores):
    """Reuses an answer until the question, or one of the files that git read for it, changes."""

    def __init__(self, workspace: Workspace, name: str = "ignored.json") -> None:
        super().__init__(workspace.root)
        self._path = workspace.cache / name
        stored = load_any_version(self._path) or {}
        settings, answers = stored.get("settings"), stored.get("answers")
        self._settings = list(map(str, settings)) if isinstance(settings, list) else []
        self._stored = answers if isinstance(answers, dict) else {}
        self._answers: dict[str, list[str]] = {}
        self._has_asked = False

    def save(self) -> None:
        """Write git's answers to the cache, if any are new."""
        if self._has_asked and not self.failed:
            with suppress(OSError, NewerFormat):
                save_record(self._path, {"settings": self._settings, "answers": self._answers}, durable=False)

    def _answer(self, names: Sequence[str], *, untracked: bool) -> set[str]:
        """Return the names that git ignores, from the cache if it has the answer."""
        if not isinstance(found := self._stored.get(key := self._cache_key(names, untracked)), list):
            if not self._has_asked:
                self._has_asked, self._settings = True, git.ignore_settings(self.folder)
                key = self._cache_key(names, untracked)
            found = sorted(super()._answer(names, untracked=untracked))
        self._answers[key] = found
        return set(found)

    def _cache_key(self, names: Sequence[str], untracked: bool) -> str:
        """Return a cache key that changes with the question and with any file that git reads to answer it."""
        above = [folder / RULES_FILE for folder in self.folder.parents]
        settings = [path for path in self._settings if untracked or os.path.basename(path) != "index"]
        repositories = [os.path.exists(folder / ".git") for folder in (self.folder, *self.folder.parents)]
        homes = [os.environ.get(name) for name in ("HOME", "XDG_CONFIG_HOME")]
        files = list(_sizes_and_times([*self._rule_files(names), *above, *settings]))
        return digest_of(self.folder, names, untracked, repositories, homes, files)


def _sizes_and_times(paths: Iterable[Path | str]) -> Iterable[tuple[str, int, int, int]]:
    for path in paths:
        with suppress(OSError, ValueError):
            status = os.stat(path)
            yield str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns
