import os
import shutil
import subprocess
import tempfile

import pyperclip
import pytest

from lamina.core.errors import UserError
from lamina.core.handoff.clipboard import copy
from lamina.core.handoff.editor import editor_command

TEXT = "Đà Nẵng ★\n"


@pytest.fixture
def system_clipboard(monkeypatch):
    held = []
    monkeypatch.setattr(pyperclip, "copy", held.append)
    monkeypatch.setattr(pyperclip, "paste", lambda: held[-1])
    return held


def test_a_working_clipboard_is_confirmed(system_clipboard):
    assert copy(TEXT).confirmed
    assert system_clipboard == [TEXT]


def test_a_clipboard_program_that_fails_silently_is_not_believed(system_clipboard, monkeypatch):
    monkeypatch.setattr(pyperclip, "paste", lambda: "something older")
    assert not copy(TEXT).sent


def test_over_ssh_the_terminal_is_used_and_the_doubt_is_stated(system_clipboard, monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "set")
    sent = []
    copied = copy(TEXT, sent.append)
    assert (sent, system_clipboard, copied.confirmed) == ([TEXT], [], False)
    assert "OSC 52" in copied.message
    assert "unconfirmed" in copied.message


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_in_tmux_the_text_reaches_its_buffer(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own paths are too long for a socket
        tmux = ["tmux", "-u", "-S", f"{folder}/socket", "-f", os.devnull]
        subprocess.run([*tmux, "new-session", "-d", "sleep 60"], check=True)
        try:
            monkeypatch.setenv("TMUX", f"{folder}/socket,0,0")
            assert "tmux buffer" in copy(TEXT).message
            assert subprocess.run([*tmux, "show-buffer"], capture_output=True).stdout.decode() == TEXT
        finally:
            subprocess.run([*tmux, "kill-server"], check=True)


def test_with_no_route_the_command_fails_prints_the_text_and_offers_a_file(demo):
    result = demo.run("context", "--copy", code=1)
    assert "Not copied" in result.stderr
    assert "context.md" in result.stderr
    assert "## Status" in result.stdout


@pytest.mark.parametrize(
    ("setting", "arguments"), [("vim", ["+7", "{}"]), ("code -w", ["-w", "--goto", "{}:7"]), ("hx", ["{}:7"])]
)
def test_the_editor_opens_at_the_line(project, monkeypatch, setting, arguments):
    project.write(f"my bin/{setting.split()[0]}").chmod(0o755)
    monkeypatch.setenv("PATH", str(project.root / "my bin"))
    monkeypatch.setenv("EDITOR", setting)
    path = project.root / "a; b.md"
    assert editor_command(path, 7)[1:] == [argument.format(path) for argument in arguments]


def test_a_missing_editor_is_named(project, monkeypatch):
    monkeypatch.setenv("EDITOR", "no-such-editor")
    with pytest.raises(UserError, match="no-such-editor"):
        editor_command(project.root / "a.md", 1)
