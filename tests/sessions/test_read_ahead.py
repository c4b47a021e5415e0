"""A long history is read by other processes, with the same result."""

import shutil
import sys

import pytest

from lamina.core.sessions import library, read_ahead
from lamina.core.sessions.library import Library
from lamina.core.sessions.reader import TranscriptReader
from tests.transcripts import Talk

KEY = "sk-ant-" + "q7Zx2Wv9Kj4Rb8Tm" * 2


@pytest.fixture
def read_here(project, monkeypatch):
    """Make a history that counts as long, and return the list of the transcripts that this process reads."""
    monkeypatch.setattr(library, "_WORTH_SHARING", 1)
    monkeypatch.setattr(library, "usable_cores", lambda: 2)
    monkeypatch.setattr(read_ahead, "_BATCH_BYTES", 2_000)
    for number in range(20):
        talk = Talk(project, branch="main").user(f"Fire kiln {number} with {KEY}").claude("It is firing.")
        talk.user("And the glaze?").tool("Read", "---\nsensitivity: PRIVATE\n---\n", file_path="glaze.md")
        talk.raw(b"half a line")
    paths, read_on = [], TranscriptReader.read_on
    monkeypatch.setattr(TranscriptReader, "read_on", lambda self, path: (paths.append(path), read_on(self, path)))
    return paths


def first_reading(project, *, to_the_end):
    shutil.rmtree(project.workspace.cache, ignore_errors=True)
    return list(Library(project.workspace).each(to_the_end=to_the_end))


def test_other_processes_read_mask_and_tag_as_this_one_does(project, read_here):
    shared = first_reading(project, to_the_end=True)

    assert (len(shared), read_here) == (20, [])
    assert all(each.blocks[0].prompt.endswith("[masked]") and each.blocks[1].tag == "PRIVATE" for _, each in shared)
    assert shared == first_reading(project, to_the_end=False)


@pytest.mark.parametrize("command", [["no-such-python"], [sys.executable, "-c", "print('not an answer')"]])
def test_what_a_worker_fails_to_read_is_read_here(project, read_here, monkeypatch, command):
    monkeypatch.setattr(read_ahead, "_COMMAND", command)

    assert len(first_reading(project, to_the_end=True)) == len(read_here) == 20


def test_stopping_early_ends_the_workers(project, read_here, monkeypatch):
    started, start = [], read_ahead.subprocess.Popen
    sessions = Library(project.workspace).each(to_the_end=True)
    monkeypatch.setattr(read_ahead.subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    next(sessions)
    assert [each.poll() for each in started] == [None, None]

    sessions.close()

    assert all(each.returncode is not None for each in started)
