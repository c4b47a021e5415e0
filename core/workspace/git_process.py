"""Running git to change a repository or reach a remote. Unlike a reading, it says why it failed."""

import hashlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lamina.core.errors import UserError, cause
from lamina.core.privacy.credentials import mask
from lamina.core.workspace.git_settings import LIST_FILTERS, RUNS_NOTHING, checkout_top, overriding, without_filters
from lamina.core.workspace.programs import end_with_its_children, full_path

# Set when Lamina is started from a git hook, and each would point git at another repository.
_OF_ANOTHER_REPOSITORY = {
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH",
    "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}  # fmt: skip
_DISARMED = {**RUNS_NOTHING, "commit.gpgSign": "false", "gc.auto": "0", "maintenance.auto": "false"}
# A rebase comes first, since it may itself be merging or picking.
_UNDER_WAY = {
    "rebase-apply/applying": "am", "rebase-apply": "rebase", "rebase-merge": "rebase", "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert",
}  # fmt: skip
_POLL_SECONDS = 0.2
_LITTLE_ROOM = 16_384
FALLBACK_IDENTITY = {"user.name": "Lamina", "user.email": "lamina@localhost"}


class GitFailed(UserError):
    """The message is git's own."""


class DiskFull(GitFailed):
    def __init__(self, folder: Path) -> None:
        message = f"There is no space left on the disk that holds {folder}."
        super().__init__(message, hint="Nothing is lost. Make room, and try again.")


@dataclass(frozen=True)
class Git:
    folder: Path
    options: tuple[str, ...] = ()
    settings: Mapping[str, str] = field(default_factory=dict)
    may_ask: bool = False
    """git and ssh may use the terminal, for a password or a host key."""
    waiting: Callable[[], object] = lambda: None
    """Called while git is slow. If it raises, git is stopped."""

    def run(self, *arguments: str, given: bytes = b"", seconds: int = 120) -> bytes:
        overrides, values = overriding({**_DISARMED, **self.settings})
        # Files, not pipes: an ssh master that outlives git would keep a pipe open.
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as errors:
            source.write(given)
            source.seek(0)
            try:
                process = subprocess.Popen(
                    [full_path("git"), "--no-pager", "--no-replace-objects", *overrides, *self.options, *arguments],
                    cwd=self.folder,
                    env=self._environment() | values,
                    stdin=source,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    start_new_session=not self.may_ask,
                )
            except OSError as error:
                raise GitFailed(f"git could not be started: {cause(error)}.", hint="Is it installed?") from None
            with process:
                output = self._output(process, seconds)
            errors.seek(0)
            if process.returncode:
                said = errors.read(20_000) or output
                if said and _is_out_of_room(self.folder, said):
                    raise DiskFull(self.folder)
                raise GitFailed(_complaint(said) or f"git {arguments[0]} failed.")
        return output

    def text(self, *arguments: str, seconds: int = 120) -> str:
        return os.fsdecode(self.run(*arguments, seconds=seconds)).rstrip("\n")

    def answer(self, *arguments: str) -> str | None:
        """For a question that git answers with its exit code: None for no."""
        try:
            return self.text(*arguments)
        except GitFailed:
            return None

    def names(self, *arguments: str, given: Iterable[str] = ()) -> list[str]:
        """For commands that read and print with `-z`."""
        output = self.run(*arguments, given=b"".join(os.fsencode(name) + b"\0" for name in given))
        return [name for name in os.fsdecode(output).split("\0") if name]

    def operation_under_way(self) -> str | None:
        """The git command that has stopped part-way, and takes `--continue`."""
        own = self.text("rev-parse", "--absolute-git-dir")
        return next((command for name, command in _UNDER_WAY.items() if os.path.exists(f"{own}/{name}")), None)

    def objects(self, names: Iterable[str]) -> dict[str, bytes]:
        """The content of each object that exists."""
        wanted = [name for name in dict.fromkeys(names) if "\n" not in name]
        output = self.run("cat-file", "--batch", given=os.fsencode("\n".join([*wanted, ""]))) if wanted else b""
        found, position = {}, 0
        for name in wanted:
            header = output[position : output.index(b"\n", position)]
            position += len(header) + 1
            if (size := header.rpartition(b" ")[2]).isdigit():
                found[name] = output[position : position + int(size)]
                position += int(size) + 1
        return found

    def _output(self, process: "subprocess.Popen[bytes]", seconds: int) -> bytes:
        deadline = time.monotonic() + seconds
        try:
            while time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    return process.communicate(timeout=_POLL_SECONDS)[0]
                self.waiting()
            raise GitFailed(f"There was no answer in {seconds} seconds.")
        except BaseException:
            if self.may_ask:
                process.terminate()
            else:
                end_with_its_children(process, by_force=False)
            raise

    def _environment(self) -> dict[str, str]:
        environment = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
        environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_LITERAL_PATHSPECS": "1"}
        environment["GIT_DEFAULT_HASH"] = "sha1"  # which `blob_id` works out, whatever the user's own default is
        return environment if self.may_ask else environment | {"GIT_TERMINAL_PROMPT": "0"}


def checkout_at(folder: Path) -> Git | None:
    """git for the checkout that holds this folder, with no filter to run and no remote to reach."""
    if (top := checkout_top(folder)) is None:
        return None
    options = (f"--work-tree={top}",)
    no_filters = without_filters(Git(folder, options).answer(*LIST_FILTERS))
    return Git(folder, options, {**no_filters, "protocol.allow": "never"})


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def _is_out_of_room(folder: Path, said: bytes) -> bool:
    """git does not always give the cause, nor always in English. A remote's own disk is not this one."""
    with suppress(OSError):
        if (usage := shutil.disk_usage(folder)).free < _LITTLE_ROOM < usage.total:
            return True
    return b"remote" not in said and (b"No space left" in said or b"Out of diskspace" in said)


def _complaint(output: bytes) -> str:
    lines = (line.strip() for line in output.decode("utf-8", "replace").splitlines())
    told = [line.removeprefix("fatal: ").removeprefix("error: ") for line in lines if line and line[:5] != "hint:"]
    advice = ("Please make sure you have", "and the repository exists", "Cloning into", "Could not read from remote")
    return mask(" ".join(f"{line.rstrip('.')}." for line in told[:4] if not line.startswith(advice)))[:500]
