import json
import re
import subprocess
import sys

import pytest

from tests.support import Folder
from tests.tui.driver import NARROW, in_the_app, opened

THEIRS = {"statusLine": {"type": "command", "command": 'echo "it\'s $((1 + 1))" # mine', "padding": 2}, "model": "ñ"}


@pytest.fixture
def claude(home):
    return Folder(home / "claude")


def command_in(claude):
    return json.loads(claude.read("settings.json")).get("statusLine", {}).get("command")


def test_it_is_offered_and_not_added_unasked(project, claude):
    assert "--statusline" in project.run("connect", "--yes").output
    assert command_in(claude) is None


@pytest.mark.skipif(sys.platform == "win32", reason="the user's command is for sh")
def test_the_users_own_line_still_shows_and_comes_back_byte_for_byte(project, claude):
    claude.write("settings.json", before := json.dumps(THEIRS, indent="\t"))
    for _ in range(2):
        project.run("connect", "--statusline", "--yes")
    given = b'{"context_window": {"context_window_size": 200000, "used_percentage": 8}}'
    done = subprocess.run(["sh", "-c", command_in(claude)], input=given, capture_output=True, check=True)
    assert done.stdout.decode() == "it's 2 · 8% of 200k\n"

    project.run("disconnect", "--yes")
    assert claude.read("settings.json") == before


@pytest.mark.parametrize("before", [{}, THEIRS, {"statusLine": {"command": "my-line | lamina statusline"}}])
def test_it_can_be_taken_out_alone(project, claude, before):
    claude.write("settings.json", json.dumps(before))
    project.run("connect", "--statusline", "--yes")
    project.run("connect", "--yes")
    assert " statusline" in command_in(claude)
    project.run("connect", "--no-statusline", "--yes")
    assert json.loads(claude.read("settings.json")).get("statusLine") == before.get("statusLine")


def test_a_status_line_of_another_shape_is_left_as_it_is(project, claude):
    claude.write("settings.json", '{"statusLine": "plain"}')
    assert "has no command" in project.run("connect", "--statusline", "--yes", code=1).output
    assert claude.read("settings.json") == '{"statusLine": "plain"}'


@pytest.mark.slow
@in_the_app
async def test_one_key_on_the_connect_screen_adds_it(demo, claude):
    demo.run("connect", "--yes")
    async with opened(demo, NARROW) as person:
        await person.press("C")
        assert re.search("S +Status line +off", person.screen)
        await person.press("S", "enter")
        assert re.search("S +Status line +on", person.screen)
    assert command_in(claude).endswith(" statusline")
