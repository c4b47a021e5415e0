"""What differs on macOS and Windows, as far as Linux can stand in for them."""

import ntpath
import os
import shlex
import sys
import unicodedata
from unittest import mock

import pytest

from lamina.core.workspace.layer import is_outside
from lamina.core.workspace.programs import split_command
from lamina.core.workspace.spelling import ignores_case
from tests.blind_disk import ignore_spelling_under
from tests.support import Folder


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
