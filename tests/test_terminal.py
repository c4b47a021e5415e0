"""The installed program, as a person meets it. LAMINA_PROGRAM names another installation to try."""

import base64
import os
import re
import signal
import sys
import time
from pathlib import Path

import pexpect
import pytest

from lamina.core.layers.saved_typing import unsent
from tests.support import Folder
from tests.terminal import Terminal

PROGRAM = os.environ.get("LAMINA_PROGRAM") or str(Path(sys.executable).with_name("lamina"))
CTRL_S, ESCAPE, TAB = "\x13", "\x1b", "\t"


@pytest.fixture
def course(project):
    assert pexpect.run(f"{PROGRAM} demo --into {project.root}", withexitstatus=True)[1] == 0
    return project


def start(*arguments, **variables):
    # As over SSH, so that the terminal is the only clipboard within reach.
    environment = os.environ | {"TERM": "xterm-256color", "SSH_CONNECTION": "test", **variables}
    return Terminal([PROGRAM, *map(str, arguments)], env=environment)


def test_a_session_ends_by_keyboard_and_its_context_reaches_the_terminal(course):
    with start("-C", course.root) as terminal:
        terminal.wait_for("Level 2, week 7")
        terminal.send("w", then="Filled in from 2 commits")
        terminal.send(f"{TAB * 4}Feed the axolotl{CTRL_S * 3}", then="Apply")
        terminal.send("\r", then="Enter copies the context")
        terminal.send("\r", then="OSC 52")
        terminal.send(ESCAPE, then="1 Status")
        terminal.send("q")
        terminal.child.expect(pexpect.EOF)

        assert terminal.child.wait() == 0
    copied = re.search(rb"\x1b\]52;c;([^\a]*)\a", terminal.output)[1]
    assert "Feed the axolotl" in base64.b64decode(copied).decode()
    assert "Feed the axolotl" in course.read("STATUS.md")


@pytest.mark.slow
def test_typing_survives_a_kill(course):
    with start("-C", course.root) as terminal:
        terminal.wait_for("Level 2, week 7")
        terminal.send("wHalf a thought", then="Half a thought")
        deadline = time.monotonic() + 30
        while "Half a thought" not in str(unsent(course.workspace, "wrap-up")) and time.monotonic() < deadline:
            time.sleep(0.05)
        terminal.child.kill(signal.SIGKILL)

    with start("-C", course.root) as terminal:
        terminal.wait_for("Level 2, week 7")
        terminal.send("w", then="Your draft is back")
        terminal.wait_for("Half a thought")


@pytest.mark.slow
def test_the_editor_gets_the_terminal_and_the_app_gets_it_back(tmp_path):
    editor = Folder(tmp_path).write("editor", '#!/bin/sh\necho "Say something"\nread line\necho "$line" > "$2"\n')
    editor.chmod(0o755)
    with start("demo", "--example", "course", EDITOR=str(editor)) as terminal:
        terminal.wait_for("Level 2, week 7")
        terminal.send("e", then="Say something")
        terminal.send("# Edited outside\r", then="▌Edited outside")
        assert "1 Status" in terminal.text
