"""Running git in the public repository. Only what Lamina published is committed, never the user's own files."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from lamina.core.errors import UserError
from lamina.core.layers.shareable import is_safe
from lamina.core.messages import tr
from lamina.core.workspace.git_process import FALLBACK_IDENTITY, Git, GitFailed, checkout_at

# It says nothing of the files, and it is how any clone knows which of them Lamina published.
_TRAILER = "Published-by: lamina"


class PublicRepository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def exists(self) -> bool:
        return (self.folder / ".git").is_dir()

    @cached_property
    def git(self) -> Git:
        """The git runner for this repository, which has to exist."""
        return checkout_at(self.folder) or Git(self.folder)

    def create(self) -> None:
        """Make the folder a git repository, if it is not one yet."""
        if not self.exists:
            self.folder.mkdir(parents=True, exist_ok=True)
            branch = Git(self.folder).answer("config", "init.defaultBranch") or "main"
            Git(self.folder).run("init", "--quiet", f"--initial-branch={branch}")

    def published(self) -> set[str]:
        """Return the files that Lamina last added or changed, rather than removed."""
        return {name for name, status in self.ever_published().items() if status.strip() != "D" and is_safe(name)}

    def ever_published(self) -> dict[str, str]:
        """Map each file that Lamina ever published to git's letter for what it last did to it."""
        return self._last_changes("--fixed-strings", f"--grep={_TRAILER}")

    def ever_removed(self) -> set[str]:
        """Return the files that any commit has deleted."""
        return set(self._last_changes("--diff-filter=D"))

    def _last_changes(self, *choice: str) -> dict[str, str]:
        """Map each file in the chosen commits to git's letter for its latest change."""
        if not self.exists or self.git.answer("rev-parse", "--verify", "--quiet", "HEAD") is None:
            return {}
        options = ("--name-status", "--root", "-z", "--no-renames", "--no-ext-diff", "--format=", "--reverse")
        fields = self.git.names("log", *options, *choice, "HEAD", "--")
        return dict(zip(fields[1::2], fields[::2], strict=False))

    def uncommitted(self) -> set[str]:
        """Return the files that differ from the last commit, untracked and ignored ones included."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored", "--ignore-submodules=all")
        return {entry[3:] for entry in self.git.names("status", *options)} if self.exists else set()

    def commit(self, names: Sequence[str]) -> None:
        identity = {key: value for key, value in FALLBACK_IDENTITY.items() if not self.git.answer("config", key)}
        git = replace(self.git, settings={**self.git.settings, **identity})
        try:
            git.names("update-index", "--add", "--remove", "--replace", "-z", "--stdin", given=names)
            if staged := set(git.names("diff", "--cached", "--name-only", "--no-renames", "-z")) & set(names):
                listed = b"\0".join(map(os.fsencode, staged))
                options = ("--quiet", "--only", "--pathspec-from-file=-", "--pathspec-file-nul")
                git.run("commit", *options, "--message", f"Publish the memory\n\n{_TRAILER}", given=listed)
        except GitFailed as failure:
            message = tr(
                "The files are in {folder}, but git could not commit them: {failure}",
                folder=self.folder,
                failure=failure,
            )
            raise UserError(message, hint=tr("Publish again once that is fixed.")) from None
