"""Telling what git did to the project's files from what the user did to them.

A checkout, stash, reset or rebase puts another version of a file in place. That is no edit: only what has changed
since that version is. Such a file is said to be *behind*, and that version is its *start*.
"""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from lamina.core.changes.contents import digest_of
from lamina.core.changes.earlier_edits import Edits
from lamina.core.changes.removals import Removals
from lamina.core.checks.gate import layer_for
from lamina.core.layers.memory import Memory
from lamina.core.layers.shareable import PERSONAL, PRIVATE, path_of
from lamina.core.sync.merging.merge_file import Style
from lamina.core.sync.state import Ledger
from lamina.core.text.regex import regex
from lamina.core.workspace.git_process import Git, blob_id, checkout_at

# How the reflog names the moves that add work to a branch. Every other move is a jump.
_ADDS_WORK = regex(r"(?:commit|merge|cherry-pick|revert|am)\b|pull[^(:]*:")
_UNTRACKED_IN_STASH = "refs/stash^3"


class HeadMove(NamedTuple):
    """One change of the project's HEAD, from the reflog."""

    old: str
    new: str
    how: str


class Start(NamedTuple):
    """The version of a file that git put in place."""

    content: bytes | None
    """None if there was no such file."""


class Checkouts:
    """Reads how the project's HEAD has moved since the last sync."""

    def __init__(self, memory: Memory, ledger: Ledger, was_shared: Callable[[str, str], bool]) -> None:
        self._memory, self._ledger, self._was_shared = memory, ledger, was_shared
        self._git = checkout_at(memory.root)
        self._edits, self._removals = Edits(memory.workspace), Removals(memory.workspace)
        self.head = self._git_output("rev-parse", "--verify", "--quiet", "HEAD")
        self.stash = self._git_output("rev-parse", "--verify", "--quiet", "refs/stash")
        listing = self._git_output("log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--") if self.head else ""
        self.reflog = [(commit, how) for commit, _, how in (row.partition(" ") for row in listing.splitlines())][::-1]
        self._versions: dict[str, bytes] = {}

    def starts(
        self, files: Mapping[str, tuple[bytes | None, bytes | None]], stored: Mapping[str, bytes]
    ) -> dict[str, bytes | None]:
        """Return the start of each file that is behind.

        `files` has each one's base and its content now. `stored` has the blobs of the starts that the ledger names.
        """
        commits = {self.head, _UNTRACKED_IN_STASH, *(each for move in self._moves for each in move[:2])}
        self._versions = self._read_blobs(f"{commit}:./{name}" for commit in commits if commit for name in files)
        stored = {**self._read_blobs({*self._ledger.behind.values()} - stored.keys() - {""}), **stored}
        found = {}
        for name, (base, here) in files.items():
            known = self._ledger.behind.get(name)
            start = None if known is None else Start(stored.get(known))
            if not name.startswith((PRIVATE, PERSONAL)):
                start = self._start_after_head_moves(name, base, here, start)
            if start and not self._has_caught_up(name, start.content, base, here):
                found[name] = start.content
        return found

    @cached_property
    def _moves(self) -> list[HeadMove]:
        """The moves of HEAD since the last sync, oldest first. If the reflog is too short, one stands for all."""
        was, commits = self._ledger.head, [commit for commit, _ in self.reflog]
        if not was or not self.head:
            return []
        if was in commits and commits[-1] == self.head:
            counted = self._ledger.moves - 1
            latest = len(commits) - 1 - commits[::-1].index(was)
            since = self.reflog[counted if commits[counted : counted + 1] == [was] else latest :]
            moves = [HeadMove(old, new, how) for (old, _), (new, how) in pairwise(since)]
        else:
            moves = [
                HeadMove(
                    was, self.head, "commit" if self._git_output("merge-base", was, self.head) == was else "checkout"
                )
            ]
        has_stashed = self.stash not in ("", self._ledger.stash)
        return [HeadMove(was, was, "reset"), *moves] if has_stashed else moves

    def _start_after_head_moves(
        self, name: str, base: bytes | None, here: bytes | None, start: Start | None
    ) -> Start | None:
        """Replay the moves of HEAD, and return the version of the file that git put in place, if it did."""
        own, landed_on = [base], ""  # the shared version, and those that the user has committed on top of it
        for move in self._moves:
            old, new = (self._version(commit, name, here or base) for commit in move[:2])
            if old == new:
                if move.how.startswith("reset") and not start and own == [base] and self._could_discard(name, base):
                    start = Start(new)
            elif new in own:
                start, landed_on = None, ""
            elif not _ADDS_WORK.match(move.how):
                start, landed_on = Start(new), move.new
            elif not start:
                own.append(new)
        if start and start.content is not None and landed_on:
            return self._start_on_branch(name, start.content, landed_on)
        if self._is_restored(name, here) and (start or own == [base]) and self._is_old(name, here, start):
            return Start(here)
        return start

    def _start_on_branch(self, name: str, content: bytes, commit: str) -> Start:
        """Return a file's start after a switch of branch: the fork's version, if the branch's own is still to send."""
        if self._was_shared(name, blob_id(content)):
            return Start(content)
        fork = self._git_output("merge-base", self._ledger.head, commit)
        self._versions |= self._read_blobs([f"{fork}:./{name}"] if fork else [])
        at_the_fork = self._version(fork, name, content)
        only_grows = Style.of(layer_for(self._memory, name)) is Style.LOG
        return Start(None if only_grows and at_the_fork != content else at_the_fork)

    def _could_discard(self, name: str, base: bytes | None) -> bool:
        """True if a reset or a stash reaches this file: git tracks it, or has taken it in."""
        if base is None:
            return False
        is_known = any(f"{commit}:./{name}" in self._versions for commit in (self.head, _UNTRACKED_IN_STASH))
        return is_known or bool(self._git_output("cat-file", "-t", blob_id(base)))

    def _is_restored(self, name: str, here: bytes | None) -> bool:
        """True if the file is as git last wrote it. Only the index shows a `git restore`: the reflog does not."""
        return here is not None and name in self._files_untouched_since_git_wrote_them

    def _is_old(self, name: str, here: bytes | None, start: Start | None) -> bool:
        """True if this content is an earlier version that was already synced, and so not a new edit."""
        is_the_heads = here == self._version(self.head, name, here) == self._version(self._ledger.head, name, here)
        was_sent = name in self._ledger.base and not start
        return here is not None and ((is_the_heads and was_sent) or self._was_shared(name, blob_id(here)))

    def _has_caught_up(self, name: str, start: bytes | None, base: bytes | None, here: bytes | None) -> bool:
        """True if the file is made from the shared version after all, as after `git stash pop` or a soft reset."""
        if start == base:
            return True
        if base is None:
            return here is None
        path = path_of(self._memory.workspace, name)
        if here is None and start is None and self._removals.has(path):
            return True
        shared, had, has = (set((each or b"").splitlines()) for each in (base, start, here))
        if shared - had and shared - had <= has:
            return True
        return digest_of(base) in self._edits.leading_to(path, here)

    @cached_property
    def _files_untouched_since_git_wrote_them(self) -> set[str]:
        if not self._ledger.head:
            return set()
        by_time_and_size = ("-c", "core.checkStat=minimal", "-c", "core.trustCtime=false")
        touched = self._git_output(
            *by_time_and_size, "diff-files", "--name-only", "--relative", "-z", "--ignore-submodules"
        )
        return set(self._git_output("ls-files", "-z").split("\0")) - set(touched.split("\0"))

    def _version(self, commit: str, name: str, like: bytes | None) -> bytes | None:
        """Return a file's content in a commit, with the line ends that git gives it in this checkout."""
        content = self._versions.get(f"{commit}:./{name}")
        is_converted = content and like and b"\r\n" in like and b"\r" not in content and b"\0" not in content
        return content.replace(b"\n", b"\r\n") if content and is_converted else content

    def _read_blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        return _blobs(self._git, [name for name in names if "\n" not in name]) if self._git else {}

    def _git_output(self, *arguments: str) -> str:
        return (self._git and self._git.answer(*arguments)) or ""


def _blobs(git: Git, names: Collection[str]) -> dict[str, bytes]:
    """Return the content of each named git blob that exists. A version that many commits have is read once."""
    given = os.fsencode("".join(f"{name}\n" for name in names))
    rows = git.run("cat-file", "--batch-check=%(objectname) %(objecttype)", given=given).splitlines() if names else []
    ids = {name: row.split()[0].decode() for name, row in zip(names, rows, strict=True) if row.endswith(b" blob")}
    contents = git.objects(ids.values())
    return {name: contents[blob] for name, blob in ids.items() if blob in contents}
