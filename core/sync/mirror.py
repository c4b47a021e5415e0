"""The sync's own git directory. It has no work tree, so nothing that a remote sends is ever checked out."""

import os
import platform
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.removals import hashed
from lamina.core.errors import UserError
from lamina.core.layers.shareable import MANIFEST, sync_home
from lamina.core.messages import tr
from lamina.core.sync.address import redact_url
from lamina.core.workspace.git_process import DiskFull, Git, GitFailed
from lamina.core.workspace.storage import store
from lamina.core.workspace.workspace import Workspace

OWN_BRANCH = "lamina-memory"
_FETCHED, _OUTGOING = "refs/lamina/fetched", "refs/lamina/outgoing"
_TRIAL_CLONE = "tmp"
_TRIMMED = "trimmed"
"""In a copy without its history, this file has what `past_versions` would have found there."""
_ANSWER_SECONDS, _TRANSFER_SECONDS = 60, 900
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")


class Unreachable(UserError):
    """The remote cannot be reached."""

    def __init__(self, address: str, failure: GitFailed) -> None:
        super().__init__(
            tr("{address} cannot be reached: {failure}", address=redact_url(address), failure=redact_url(str(failure))),
            hint=tr("Nothing is lost. Check the address and the connection, and sync again."),
        )


class Blob(NamedTuple):
    """One entry of a git tree."""

    id: str
    size: int
    is_file: bool
    """Not a link, and not a submodule."""


class Mirror:
    """The local bare copy of the remote, through which a sync fetches, commits and pushes."""

    def __init__(
        self, workspace: Workspace, address: str, may_ask: bool = False, waiting: Callable[[], object] = lambda: None
    ) -> None:
        self.address, self._folder = address, sync_home(workspace) / "git"
        self.git = Git(sync_home(workspace), (f"--git-dir={self._folder}",), may_ask=may_ask, waiting=waiting)

    def prepare(self) -> None:
        """Create or repair the git directory, which can all be fetched again. Call with the sync's lock held."""
        is_half_trimmed = (self._folder / "shallow").exists() and not self.is_trimmed
        if is_half_trimmed or not all((self._folder / each).exists() for each in ("HEAD", "refs", "objects")):
            self.discard()
            self.git.run("init", "--quiet", "--bare", "--template=")
        for left_by_a_kill in (*self._folder.glob("*.lock"), *self._folder.glob("refs/**/*.lock")):
            left_by_a_kill.unlink()
        self._remove_trial_clones()

    def discard(self) -> None:
        """Delete the local copy of the remote."""
        shutil.rmtree(self._folder, ignore_errors=True)
        self._remove_trial_clones()

    @property
    def is_trimmed(self) -> bool:
        """True if this copy is kept without its history."""
        return (self._folder / _TRIMMED).exists()

    def trim(self, commit: str, needed: Iterable[str]) -> None:
        """Delete all but this commit's files and the `needed` blobs. Later fetches bring only what is newer."""
        past, blobs = (
            self.past_versions(commit),
            self.git.objects({*needed} - {each.id for each in self.tree(commit).values()}),
        )
        store(self._folder / "shallow", f"{commit}\n".encode())
        for ref in (_FETCHED, _OUTGOING):
            self.git.run("update-ref", ref, commit)
        self.git.run("repack", "-a", "-d", "-q", "--no-write-bitmap-index", seconds=_TRANSFER_SECONDS)
        self.git.run("prune", "--expire=now")
        self.store_blobs(blobs.values())
        store(self._folder / _TRIMMED, "\n".join(past).encode())

    def store_blobs(self, contents: Iterable[bytes]) -> None:
        """Store versions that no commit has, for a later merge."""
        if stream := b"".join(b"blob\n" + _fast_import_data(content) for content in contents):
            self.git.run("fast-import", "--quiet", "--done", given=stream + b"done\n")

    def _remove_trial_clones(self) -> None:
        for clone in self.git.folder.glob(f"{_TRIAL_CLONE}*"):
            shutil.rmtree(clone, ignore_errors=True)

    def fetch(self, branch: str, *, is_shared: bool = False) -> tuple[str, str | None]:
        """Fetch the memory's branch, which is chosen if none is given. Return it and its latest commit."""
        try:
            heads = self._remote_branches(f"refs/heads/{branch}" if branch else "")
            branch = branch or (OWN_BRANCH if is_shared else self._choose_branch(heads))
            if branch in heads and self.git.answer("rev-parse", "--verify", "--quiet", _FETCHED) != heads[branch]:
                spec = f"+refs/heads/{branch}:{_FETCHED}"
                self.git.run(*_FETCH, "--", self.address, spec, seconds=_TRANSFER_SECONDS)
                heads[branch] = self.git.text("rev-parse", "--verify", _FETCHED)
        except DiskFull:
            raise
        except GitFailed as failure:
            raise Unreachable(self.address, failure) from None
        return branch, heads.get(branch)

    def tree(self, commit: str | None) -> dict[str, Blob]:
        """Return the files of a commit, by name."""
        found = {}
        for entry in self.git.names("ls-tree", "-r", "-z", "-l", commit) if commit else ():
            facts, _, name = entry.partition("\t")
            mode, _, blob, size = facts.split()
            found[name] = Blob(blob, int(size) if size.isdigit() else 0, mode.startswith("100"))
        return found

    def merge_base(self, one: str | None, other: str | None) -> str | None:
        return one if one == other else one and other and self.git.answer("merge-base", one, other)

    def past_versions(self, commit: str | None) -> set[str]:
        """Return every version of every file that the history has had, as `version_key` gives it."""
        options = ("--raw", "--root", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--format=")
        fields = self.git.names("log", *options, commit, "--") if commit else []
        found = {version_key(name, facts.split()[3]) for facts, name in zip(fields[::2], fields[1::2], strict=False)}
        return found | set((self._folder / _TRIMMED).read_text().split() if commit and self.is_trimmed else ())

    def versions_of(self, name: str, bases: Iterable[str]) -> list[bytes]:
        """Return every version of a file that this copy has: in any commit, or among these stored blobs."""
        if not self._folder.is_dir():
            return []
        commits = self.git.text("rev-list", "--all", "--full-history", "--", name).split()
        return list(self.git.objects({*bases, *(f"{commit}:{name}" for commit in commits)}).values())

    def project_commit(self, commit: str | None, *, first: bool = False) -> str | None:
        """Return the commit at which the project's own git stood at this sync, or at the first one."""
        which = "--max-parents=0" if first else "--max-count=1"
        message = commit and self.git.answer("log", which, "--format=%B", commit, "--")
        return found[1] if (found := re.search(r"(?m)^Project-commit: ([0-9a-f]{7,64})$", message or "")) else None

    def commit(self, parent: str | None, files: Mapping[str, bytes | None], project_commit: str | None) -> str:
        """Make a commit that writes or deletes these files, and return its ID."""
        now = clock.now()
        message = f"Sync from {platform.node() or 'a machine'}\n"
        message += f"\nProject-commit: {project_commit}\n" if project_commit else ""
        stream = [
            f"reset {_OUTGOING}\ncommit {_OUTGOING}\n".encode(),
            f"committer Lamina <lamina@localhost> {int(now.timestamp())} {now:%z}\n".encode(),
            _fast_import_data(message.encode("utf-8", "replace")),
            f"from {parent}\n".encode() if parent else b"",
        ]
        for name, content in sorted(files.items(), key=lambda pair: pair[1] is not None):
            quoted = b'"%s"' % os.fsencode(name).replace(b'"', b'\\"')
            stream.append(
                b"D %s\n" % quoted if content is None else b"M 100644 inline %s\n" % quoted + _fast_import_data(content)
            )
        self.git.run("fast-import", "--quiet", "--force", "--done", given=b"".join([*stream, b"done\n"]))
        return self.git.text("rev-parse", "--verify", _OUTGOING)

    def push(self, commit: str, branch: str) -> None:
        spec = f"{commit}:refs/heads/{branch}"
        options = ("--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        self.git.run("push", *options, "--", self.address, spec, seconds=_TRANSFER_SECONDS)
        self.git.run("update-ref", _FETCHED, commit)

    def _remote_branches(self, pattern: str) -> dict[str, str]:
        listing = self.git.text(
            "ls-remote", "--heads", "--", self.address, *filter(None, [pattern]), seconds=_ANSWER_SECONDS
        )
        rows = (line.partition("\t") for line in listing.splitlines())
        return {name.removeprefix("refs/heads/"): commit for commit, _, name in rows}

    def _choose_branch(self, heads: Mapping[str, str]) -> str:
        """Pick the default branch, so that a plain clone shows the memory, unless that branch holds something else."""
        if OWN_BRANCH in heads:
            return OWN_BRANCH
        with tempfile.TemporaryDirectory(prefix=_TRIAL_CLONE, dir=self.git.folder) as folder:
            outside, inside = (replace(self.git, options=each) for each in ((), (f"--git-dir={Path(folder)}",)))
            only = ("--branch", *heads) if len(heads) == 1 else ()
            options = ("--quiet", "--bare", "--template=", "--no-local", "--depth=1", *only)
            outside.run("clone", *options, "--", self.address, folder, seconds=_TRANSFER_SECONDS)
            # Not asked by exit code: a git that fails would seem to say no, and the memory would get a second branch.
            default = inside.text("branch", "--show-current")
            holds_memory = default in heads and inside.text("ls-tree", "HEAD", "--", MANIFEST)
        return default if default and (holds_memory or not heads) else OWN_BRANCH


def version_key(name: str, blob: str) -> str:
    """Return a hash that identifies one version of one file."""
    return hashed(f"{blob} {name}")


def _fast_import_data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)
