"""Whatever goes wrong at whichever step of a sync, each side gets all or nothing, and the next sync finishes it."""

import os
import re
import shutil

import pytest

from lamina.core.changes import news
from lamina.core.changes.pending import is_pending
from lamina.core.sync.state import message_if_killed, sync_lock
from tests.machines import settle
from tests.mishaps import FullDisk, Kill, ReadOnlyFolder, Snapshot, VanishedFile, at_every_step, no_fsync
from tests.support import Folder

__all__ = ["no_fsync"]
pytestmark = pytest.mark.usefixtures("no_fsync")
STACK = "# Stack\n\n- Python 3.11\n- SQLite\n- A Raspberry Pi\n"


class VanishedFileOfLaminas(VanishedFile):
    """One of the person's that goes before the plan is made is a deletion to sync. A write's own test has the rest."""

    def suits(self, step):
        return super().suits(step) and (step.kind != "read" or "/sync/" in step.path)


def remote_state(remote):
    return remote.git("for-each-ref", "--format=%(refname) %(tree)")


@pytest.mark.slow
@pytest.mark.parametrize("mishap", [Kill, FullDisk, ReadOnlyFolder, VanishedFileOfLaminas])
def test_a_sync_that_both_takes_and_sends_can_go_wrong_at_any_step(laptop, desktop, remote, home, mishap):
    laptop.write("facts/stack.md", STACK)
    laptop.write("facts/old.md", "- Fire with wood\n")
    settle(laptop, desktop)
    laptop.edit("facts/stack.md", "3.11", "3.12")
    (laptop.root / "facts/old.md").unlink()
    laptop.sync()
    desktop.edit("facts/stack.md", "Pi", "Pi 4")
    desktop.write("facts/new.md", "- Fire with gas\n")
    folders, before = [desktop.root, remote.root, home], (desktop.contents(), remote_state(remote))
    with Snapshot(folders) as start:
        desktop.sync()
        after = desktop.contents(), remote_state(remote)
        start.restore()
    story = ""

    for step, code, said in at_every_step(mishap(), folders, lambda: desktop.run("sync", "--yes", code=(0, 1))):
        told = desktop.run("history").stderr
        here, there = desktop.contents(), remote_state(remote)
        if mishap is VanishedFileOfLaminas and re.search(r"facts/\w+\.md", step.path):
            continue
        assert (here, there) in (before, (after[0], before[1]), after), (step, said, told)
        assert code != 0 or (here, there) == after, (step, said)
        assert code != 1 or re.search("no space|permission denied|no such file|No remote", said, re.I), (step, said)
        assert "before it sent" not in told or there == before[1], (step, told)
        assert not is_pending(desktop.workspace)
        story += "!" if "sync was interrupted" in told else "-" if (here, there) == before else "+" if (here, there) == after else "?"  # fmt: skip
        desktop.sync()
        if "No remote" in said:  # with its record gone, the next is a first sync, which keeps both sides' lines
            assert all(line in desktop.text() for line in ("Python 3.12", "Pi 4", "Fire with gas"))
        else:
            assert (desktop.contents(), remote_state(remote)) == after, (step, said, told)

    assert re.fullmatch(r"-+!{20,}\+*" if mishap is Kill else r".{10,}", story), story


@pytest.mark.slow
def test_a_first_sync_on_a_full_disk_does_not_start_a_second_branch(laptop, desktop, remote, home):
    class OneGitCall(FullDisk):
        def suits(self, step):
            return step.kind == "git"

        def strike(self, step):
            super().afterwards(step)

        def afterwards(self, step):
            pass

    laptop.write("facts/stack.md", STACK)
    laptop.sync()
    desktop.write("facts/new.md", "- Fire with gas\n")
    folders = [desktop.root, remote.root, home]

    def first_sync(code=(0, 1)):
        return desktop.run("sync", "--remote", remote.root, "--yes", code=code)

    for ending in at_every_step(OneGitCall(), folders, first_sync):
        first_sync(code=0)
        assert desktop.names() == ["facts/new.md", "facts/stack.md"], ending
        assert len(remote_state(remote).splitlines()) == 1, ending


def test_a_sync_that_is_still_running_is_no_news(laptop):
    with sync_lock(laptop.workspace), message_if_killed(laptop.workspace) as if_killed:
        if_killed("A sync was interrupted.")
        assert "interrupted" not in laptop.run("history").stderr
    assert news.take(laptop.workspace) == []


@pytest.mark.parametrize("step", ["fetch", "fast-import"])
def test_a_full_disk_under_git_is_not_blamed_on_the_connection(laptop, desktop, home, monkeypatch, step):
    laptop.write("facts/stack.md", STACK)
    laptop.sync()
    desktop.write("facts/new.md", "- Fire with gas\n")
    failing = f'case " $* " in *" {step} "*) echo "fatal: No space left on device" >&2; exit 128;; esac'
    Folder(home).write("bin/git", f'#!/bin/sh\n{failing}\nexec {shutil.which("git")} "$@"\n').chmod(0o755)

    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
        said = desktop.run("sync", "--remote", desktop.remote.root, "--yes", code=1).stderr

    assert f"no space left on the disk that holds {desktop.workspace.data}" in said and "connection" not in said
    settle(desktop, laptop)
