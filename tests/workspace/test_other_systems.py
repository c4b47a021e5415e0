"""What differs on macOS and Windows, as far as Linux can stand in for them."""

import ntpath
import os
import shlex
import signal
import sys
import unicodedata
from contextlib import nullcontext
from unittest import mock

import pytest

from lamina.agent.hooks.deadline import deadline
from lamina.core.desktop.editor import editor_command
from lamina.core.errors import UserError
from lamina.core.workspace.layer import is_outside
from lamina.core.workspace.letter_case import ignores_case
from lamina.core.workspace.programs import full_path, split_command
from lamina.core.workspace.replacing import replace_file
from lamina.core.workspace.storage import store
from tests.blind_disk import ignore_spelling_under
from tests.support import Folder
from tests.transcripts import Talk


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r'"C:\Program Files\Vim\vim.exe" -p', [r"C:\Program Files\Vim\vim.exe", "-p"]),
        (r"C:\Users\O'Neil\draft.exe" + ' --tools ""', [r"C:\Users\O'Neil\draft.exe", "--tools", ""]),
        (r"\\server\C#\edit.exe", [r"\\server\C#\edit.exe"]),
    ],
)
def test_a_command_keeps_its_backslashes_on_windows(command, words):
    with mock.patch.object(sys, "platform", "win32"):
        assert split_command(command) == words


@pytest.mark.parametrize("command", [r"my\ editor -w", "claude -p --tools '' #x", 'a "b c"'])
def test_a_command_is_split_as_a_shell_does_elsewhere(command):
    with mock.patch.object(sys, "platform", "linux"):
        assert split_command(command) == shlex.split(command)


def test_a_name_with_a_drive_is_outside_the_workspace_on_windows():
    with mock.patch.object(os, "path", ntpath):
        verdicts = [is_outside(name) for name in ("C:/Users/ana/a.md", "//server/share/a.md", "facts/a.md")]
    assert verdicts == [True, True, False]


@pytest.mark.parametrize("typed", ["CAFÉ/Kiln", "café/kiln", unicodedata.normalize("NFD", "Café/Kiln")])
def test_a_workspace_is_the_same_one_however_its_path_is_typed(tmp_path, monkeypatch, typed):
    ignore_spelling_under(top := tmp_path.resolve(), monkeypatch)
    (project := Folder(top / "Café" / "Kiln")).write("CLAUDE.md", "# Kiln\n")
    project.run("remember", "Wedge the clay twice", "--yes")

    assert ignores_case(project.root)
    assert Folder(top / typed).workspace == project.workspace
    Folder(top / typed).run("undo", "--yes")
    assert project.names() == ["CLAUDE.md"]


@pytest.mark.parametrize("system", ["linux", "win32"])
def test_a_hook_gives_up_at_its_deadline_and_leaves_no_alarm_behind(system):
    handlers = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGALRM)]
    with mock.patch.object(sys, "platform", system):
        with pytest.raises(TimeoutError), deadline(0.01):
            while True:
                pass
        with deadline(3_600):
            pass
    assert [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGALRM)] == handlers
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


@pytest.fixture
def programs(project, monkeypatch):
    """As on Windows, in a workspace that has programs of its own."""
    folder = Folder(project.root.with_name("programs"))
    for name in ("code", "code.cmd", "git.exe"):
        folder.write(name)
    for name in ("code.exe", "git.exe", "vim.exe"):
        project.write(name)
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("PATH", os.pathsep.join([".", str(folder.root)]))
    monkeypatch.setenv("EDITOR", "code -w")
    return folder.root


@pytest.mark.parametrize(("typed", "found"), [("code", "code.cmd"), ("git", "git.exe"), ("git.exe", "git.exe")])
def test_windows_finds_a_program_by_its_suffix_and_never_in_the_workspace(programs, typed, found):
    with mock.patch.object(sys, "platform", "win32"):
        assert full_path(typed) == full_path(str(programs / typed)) == str(programs / found)
        with pytest.raises(FileNotFoundError):
            full_path("vim")


def test_an_editor_that_is_a_batch_file_gets_no_name_that_it_would_run(project, programs):
    with mock.patch.object(sys, "platform", "win32"):
        command = editor_command(project.root / "a.md", 7)
        with pytest.raises(UserError, match="would run"):
            editor_command(project.root / "R&D.md", 7)
    assert command == [str(programs / "code.cmd"), "-w", "--goto", f"{project.root}/a.md:7"]


@pytest.mark.parametrize("path", [r"D:\Kiln\src\a.py", r"d:\kiln\src\a.py", "d:/Kiln/src/a.py"])
def test_a_file_of_a_windows_session_is_in_the_project_in_either_case(project, path):
    talk = Talk(project).user("Fit it", cwd=r"D:\Kiln").tool("Edit", file_path=path)
    project.run("sessions", "import", talk.path.rename(project.root / "talk.jsonl"), "--yes")
    assert project.json("sessions")[0]["files"] == ["src/a.py"]


@pytest.mark.parametrize(
    ("system", "refusals", "lands"), [("win32", 2, True), ("win32", 99, False), ("linux", 1, False)]
)
def test_only_on_windows_a_file_that_is_held_open_for_a_moment_is_still_replaced(tmp_path, system, refusals, lands):
    (new := tmp_path / "new").write_text("new")
    (old := tmp_path / "old").write_text("old")
    outcomes = [PermissionError] * refusals + [mock.DEFAULT]

    with (
        mock.patch.object(sys, "platform", system),
        mock.patch("os.replace", side_effect=outcomes, wraps=os.replace),
        mock.patch("time.sleep"),
        nullcontext() if lands else pytest.raises(PermissionError),
    ):
        replace_file(new, old)

    assert old.read_text() == ("new" if lands else "old")


def test_on_macos_a_flush_reaches_past_the_drives_cache(tmp_path):
    fcntl = mock.Mock()
    with mock.patch.object(sys, "platform", "darwin"), mock.patch.dict(sys.modules, fcntl=fcntl):
        store(tmp_path / "record", b"{}")
    fcntl.fcntl.assert_called_once_with(mock.ANY, fcntl.F_FULLFSYNC)
