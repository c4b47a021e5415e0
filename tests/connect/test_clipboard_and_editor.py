import os
import platform
import shutil
import subprocess
import sys
import tempfile

import pytest

from lamina.core.desktop import clipboard
from lamina.core.desktop.clipboard import _to_system, copy
from lamina.core.desktop.editor import editor_command
from lamina.core.errors import UserError

TEXT = "Đà Nẵng ★\n"


@pytest.fixture
def xclip(monkeypatch, tmp_path):
    """Makes a shell script the desktop's clipboard program, and gives the file that stands for the clipboard."""
    if sys.platform != "linux" or "microsoft" in platform.release().lower():
        pytest.skip("only here does a program on the PATH stand between pyperclip and the real clipboard")
    held, program = tmp_path / "held", tmp_path / "bin" / "xclip"

    def install(on_copy="cat > $held"):
        program.parent.mkdir()
        held.write_text("something older")
        program.write_text(f'#!/bin/sh\nheld={held}\ncase "$*" in *-o*) cat $held;; *) {on_copy};; esac\n')
        program.chmod(0o755)
        return held

    monkeypatch.setattr(clipboard, "_to_system", _to_system)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("DISPLAY", "none")
    return install


def test_a_working_clipboard_is_confirmed(xclip):
    held = xclip()
    assert copy(TEXT).confirmed
    assert held.read_bytes() == TEXT.encode()


@pytest.mark.parametrize("failure", ["cat > /dev/null", "echo No display; echo No display >&2; exit 1"])
def test_a_clipboard_program_that_fails_is_neither_believed_nor_heard(xclip, capfd, failure):
    xclip(failure)
    assert not copy(TEXT).sent
    assert capfd.readouterr() == ("", "")


def test_a_clipboard_program_that_hangs_gives_way_to_the_terminal(xclip, monkeypatch):
    xclip("sleep 5; cat > $held")
    monkeypatch.setattr(clipboard, "_TIMEOUT", 0.5)
    assert "OSC 52" in copy(TEXT, lambda _: None).message


def test_a_program_that_stays_to_serve_the_clipboard_holds_no_pipe_of_the_command(xclip, demo):
    held = xclip("cat > $held; (while [ ! -e $held.done ]; do sleep 0.1; done) & :")
    try:
        with demo.spawn("context", "--copy", text=True) as process:
            assert "Copied to the clipboard" in "".join(process.communicate(timeout=120))
    finally:
        held.with_suffix(".done").touch()
    assert "## Status" in held.read_text()


def test_over_ssh_the_terminal_is_used_and_the_doubt_is_stated(xclip, monkeypatch):
    held = xclip()
    monkeypatch.delenv("DISPLAY")
    monkeypatch.setenv("SSH_CONNECTION", "set")
    sent = []
    copied = copy(TEXT, sent.append)
    assert (sent, held.read_text(), copied.confirmed) == ([TEXT], "something older", False)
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
