"""Making each step of a command go wrong in turn, in a process of its own.

The steps are not listed here. Python reports every file operation and every new process to an audit hook, so a step
that the code gains is tried too.
"""

import errno
import json
import os
import shutil
import signal
import sys
import tarfile
import tempfile
import traceback
import warnings
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest

_CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.chown", "os.utime", "os.truncate"}
_FOLDER_CHANGES = {"create", "os.rename", "os.remove", "os.mkdir", "os.rmdir"}


@pytest.fixture
def no_fsync(monkeypatch):
    """Thousands of writes are quicker without it, and only a power cut would tell."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


class Step(NamedTuple):
    kind: str
    path: str
    """For a rename, its source. For git, its arguments."""
    target: str = ""


class Mishap:
    """Strikes at one of the steps that it suits, and may go on to affect the later ones."""

    def suits(self, step):
        return step.kind != "read"

    def strike(self, step):
        self.afterwards(step)

    def afterwards(self, step):
        pass


class Kill(Mishap):
    def strike(self, step):
        if step.kind == "fsync":  # so that it dies in the middle of the write
            os.truncate(step.path, os.path.getsize(step.path) // 2)
        os.kill(os.getpid(), signal.SIGKILL)


class FullDisk(Mishap):
    """It stays full."""

    def suits(self, step):
        return step.kind in ("create", "fsync", "os.mkdir", "git")

    def afterwards(self, step):
        if self.suits(step):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), step.path)


class ReadOnlyFolder(Mishap):
    """The step's folder turns read-only, and stays so."""

    def suits(self, step):
        return step.kind in _FOLDER_CHANGES

    def strike(self, step):
        self.folder = os.path.dirname(step.path)
        self.afterwards(step)

    def afterwards(self, step):
        if self.suits(step) and self.folder in map(os.path.dirname, (step.path, step.target)):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), step.path)


class VanishedFile(Mishap):
    """The step's file is deleted just before it."""

    def suits(self, step):
        return os.path.isfile(step.path)

    def strike(self, step):
        os.unlink(step.path)


class Ending(NamedTuple):
    step: Step | None
    """Where the mishap struck; None if the work had no more steps."""
    code: int | None
    """None if the process was killed."""
    said: str


def with_mishap(mishap, number, within, work):
    """Run `work`, which returns a CLI result, in a child process in which the mishap strikes at this step."""
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # the child needs no other thread
        child = os.fork()
    if not child:
        report = {"crash": "It did not end."}
        try:
            _watch(mishap, number, tuple(map(str, within)), lambda step: _send(writing, {"step": step}))
            result = work()
            report = {"code": result.exit_code, "said": result.stderr}
        except BaseException:
            report = {"crash": traceback.format_exc()}
        finally:
            _send(writing, report)
            os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        told = {key: value for line in pipe for key, value in json.loads(line).items()}
    _, status = os.waitpid(child, 0)
    assert "crash" not in told, f"{told.get('step')}\n{told['crash']}"
    assert "code" in told or os.WTERMSIG(status) == signal.SIGKILL
    return Ending(Step(*told["step"]) if "step" in told else None, told.get("code"), told.get("said", ""))


def at_every_step(mishap, folders, work):
    """Yield each ending. Every round starts from the folders as they are now."""
    with Snapshot(folders) as start:
        for number in count():
            start.restore()
            if (ending := with_mishap(mishap, number, folders, work)).step is None:
                return
            yield ending


class Snapshot:
    """The folders themselves stay, since a workspace is known by its inode."""

    def __init__(self, folders):
        self._folders, self._file = folders, tempfile.TemporaryFile()  # noqa: SIM115
        with tarfile.open(fileobj=self._file, mode="w") as archive:
            for folder in folders:
                archive.add(folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._file.close()

    def restore(self):
        for path in (path for folder in self._folders for path in folder.iterdir()):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        self._file.seek(0)
        with tarfile.open(fileobj=self._file) as archive:
            archive.extractall(self._folders[0].anchor, filter="fully_trusted")


def _send(pipe, record):
    os.write(pipe, json.dumps(record).encode() + b"\n")


def _watch(mishap, number, within, report):
    seen, names, is_busy, has_struck = count(), set(), False, False

    def take(step):
        nonlocal is_busy, has_struck
        if is_busy or not (step.kind == "git" or step.path.startswith(within)):
            return
        is_busy = True
        try:
            if has_struck:
                mishap.afterwards(step)
            elif mishap.suits(step) and next(seen) == number:
                has_struck = True
                report(step)
                mishap.strike(step)
        finally:
            is_busy = False

    def on_event(event, arguments):
        if event == "subprocess.Popen":
            take(Step("git", " ".join(map(str, arguments[1]))))
        elif (event == "open" or event in _CHANGES) and isinstance(arguments[0], str | Path):
            path = str(arguments[0])
            if event == "open":
                is_new = arguments[2] & os.O_CREAT and not os.path.exists(path)
                event = "create" if is_new else "write" if arguments[2] & (os.O_WRONLY | os.O_RDWR) else "read"
                names.add(path)
            # Making a folder that is there, or deleting what is not, changes nothing and needs nothing.
            if event in ("create", "read") or os.path.lexists(path) != (event == "os.mkdir"):
                take(Step(event, path, str(arguments[1]) if event == "os.rename" else ""))

    def fsync(descriptor):
        for path in list(names):
            is_it = False
            with suppress(OSError):
                is_it = os.path.isfile(path) and os.path.samestat(os.stat(path), os.fstat(descriptor))
            if is_it:
                take(Step("fsync", path))
                break

    os.fsync = fsync  # it raises no audit event
    sys.addaudithook(on_event)
