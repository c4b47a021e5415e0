"""Runs git, in a way that lets no repository's config run a program."""

import hashlib
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from lamina.core.errors import UserError, cause
from lamina.core.messages import tr
from lamina.core.privacy.credentials import mask
from lamina.core.workspace.checkout import checkout_top
from lamina.core.workspace.programs import end_with_its_children, full_path

# Set when Lamina is started from a git hook, and each would point git at another repository.
_OF_ANOTHER_REPOSITORY = {
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH",
    "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_NOGLOB_PATHSPECS",
}  # fmt: skip
_DISARMED = {
    "core.fsmonitor": "false", "core.hooksPath": os.devnull, "log.showSignature": "false", "commit.gpgSign": "false",
    "gc.auto": "0", "maintenance.auto": "false", "log.mailmap": "false", "log.showRoot": "true",
    "i18n.logOutputEncoding": "UTF-8",
}  # fmt: skip
# A rebase comes first, since it may itself be merging or picking.
_UNDER_WAY = {
    "rebase-apply/applying": "am", "rebase-apply": "rebase", "rebase-merge": "rebase", "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert",
}  # fmt: skip
_POLL_SECONDS = 0.2
_READING_SECONDS = 20
_LITTLE_ROOM = 16_384
FALLBACK_IDENTITY = {"user.name": "Lamina", "user.email": "lamina@localhost"}


class GitFailed(UserError):
    """git failed. The message is git's own."""


class DiskFull(GitFailed):
    def __init__(self, folder: Path) -> None:
        message = tr("There is no space left on the disk that holds {folder}.", folder=folder)
        super().__init__(message, hint=tr("Nothing is lost. Make room, and try again."))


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
        """Run git and return its output. Raise GitFailed, with git's reason, if it fails."""
        import tempfile  # slow to load, and a start hook only reads

        # Files, not pipes: an ssh master that outlives git would keep a pipe open.
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as errors:
            source.write(given)
            source.seek(0)
            try:
                command, environment = self._invocation(arguments)
                process = subprocess.Popen(
                    command,
                    cwd=self.folder,
                    env=environment,
                    stdin=source,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    start_new_session=not self.may_ask,
                )
            except OSError as error:
                raise GitFailed(
                    tr("git could not be started: {cause}.", cause=cause(error)), hint=tr("Is it installed?")
                ) from None
            with process:
                output = self._output(process, seconds)
            errors.seek(0)
            if process.returncode:
                said = errors.read(20_000) or output
                if said and _is_out_of_room(self.folder, said):
                    raise DiskFull(self.folder)
                raise GitFailed(_complaint(said) or tr("git {arguments} failed.", arguments=arguments[0]))
        return output

    def read(
        self, *arguments: str, given: bytes = b"", literal: bool = True, fine: tuple[int, ...] = (0,)
    ) -> bytes | None:
        """Run a command that only looks, and return its output or None. It needs no room on the disk."""
        with suppress(OSError, subprocess.TimeoutExpired):
            command, environment = self._invocation(arguments)
            environment |= {"GIT_LITERAL_PATHSPECS": str(int(literal)), "GIT_ALLOW_PROTOCOL": ""}
            result = subprocess.run(
                command, cwd=self.folder, env=environment, input=given, capture_output=True, timeout=_READING_SECONDS
            )
            return result.stdout if result.returncode in fine else None
        return None

    def text(self, *arguments: str, seconds: int = 120) -> str:
        """Run git and return its output as text."""
        return os.fsdecode(self.run(*arguments, seconds=seconds)).rstrip("\n")

    def answer(self, *arguments: str) -> str | None:
        """Run git and return its output, or None if its exit code says no."""
        try:
            return self.text(*arguments)
        except GitFailed:
            return None

    def names(self, *arguments: str, given: Iterable[str] = ()) -> list[str]:
        """Run a git command that reads and prints with `-z`, and return the names that it prints."""
        output = self.run(*arguments, given=b"".join(os.fsencode(name) + b"\0" for name in given))
        return [name for name in os.fsdecode(output).split("\0") if name]

    def operation_under_way(self) -> str | None:
        """Return the git command that has stopped part-way and takes `--continue`, if any."""
        own = self.text("rev-parse", "--absolute-git-dir")
        return next((command for name, command in _UNDER_WAY.items() if os.path.exists(f"{own}/{name}")), None)

    def objects(self, names: Iterable[str]) -> dict[str, bytes]:
        """Return the content of each of these git objects that exists."""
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
        """Wait for git's output, and stop git if it takes too long or the wait is cancelled."""
        deadline = time.monotonic() + seconds
        try:
            while time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    return process.communicate(timeout=_POLL_SECONDS)[0]
                self.waiting()
            raise GitFailed(tr("There was no answer in {seconds} seconds.", seconds=seconds))
        except BaseException:
            if self.may_ask:
                process.terminate()
            else:
                end_with_its_children(process, by_force=False)
            raise

    def _invocation(self, arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
        """Return the command line and the environment with which git runs no program of a repository's."""
        overrides, values = _overriding({**_DISARMED, **self.settings})
        environment = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
        environment |= values | {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_LITERAL_PATHSPECS": "1"}
        environment["GIT_DEFAULT_HASH"] = "sha1"  # which `blob_id` works out, whatever the user's own default is
        environment["LANGUAGE"] = "en"  # a hint is told from a complaint by its first word
        environment |= {} if self.may_ask else {"GIT_TERMINAL_PROMPT": "0"}
        return [
            full_path("git"),
            "--no-pager",
            "--no-replace-objects",
            *overrides,
            *self.options,
            *arguments,
        ], environment


def checkout_at(folder: Path, has_filters: bool = True) -> Git | None:
    """Return git for the checkout that holds this folder, with no filter to run and no remote to reach.

    Listing the filters takes a run of git, which a command that compares no file's content can do without.
    """
    if (top := checkout_top(folder)) is None:
        return None
    git = Git(folder, (f"--work-tree={top}",), {"protocol.allow": "never"})
    listed = has_filters and git.read("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    keys = filter(None, os.fsdecode(listed or b"").split("\0"))
    return replace(
        git, settings={**git.settings, **{key: "false" if key.endswith(".required") else "" for key in keys}}
    )


@contextmanager
def new_repository_at(folder: Path) -> Iterator[Git]:
    """Yield git for this folder as if it were a new, empty repository. Nothing is written in it."""
    import tempfile

    with tempfile.TemporaryDirectory() as empty:
        for name in ("objects", "refs"):
            Path(empty, name).mkdir()
        Path(empty, "HEAD").write_bytes(b"ref: refs/heads/main\n")
        yield Git(folder, (f"--work-tree={folder}", f"--git-dir={empty}"))


def _overriding(settings: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """Return the options and variables that set these. Before 2.31, git would ignore GIT_CONFIG_COUNT."""
    options, environment = [], {}
    for number, (key, value) in enumerate(settings.items()):
        if "=" in key:  # `-c` would cut the key there. A git that lacks this option refuses to run.
            options.append(f"--config-env={key}=LAMINA_GIT_SETTING_{number}")
            environment[f"LAMINA_GIT_SETTING_{number}"] = value
        else:
            options += ["-c", f"{key}={value}"]
    return options, environment


def blob_id(content: bytes) -> str:
    """Return the hash that git gives a file with this content."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def _is_out_of_room(folder: Path, said: bytes) -> bool:
    """True if git failed because this disk is full. git does not always say so, nor in English."""
    import shutil

    with suppress(OSError):
        if (usage := shutil.disk_usage(folder)).free < _LITTLE_ROOM < usage.total:
            return True
    return b"remote" not in said and (b"No space left" in said or b"Out of diskspace" in said)


def _complaint(output: bytes) -> str:
    """Return git's error output as a short message, with credentials masked."""
    lines = (line.strip() for line in output.decode("utf-8", "replace").splitlines())
    told = [line.removeprefix("fatal: ").removeprefix("error: ") for line in lines if line and line[:5] != "hint:"]
    advice = ("Please make sure you have", "and the repository exists", "Cloning into", "Could not read from remote")
    return mask(" ".join(f"{line.rstrip('.')}." for line in told[:4] if not line.startswith(advice)))[:500]
