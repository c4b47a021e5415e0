import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lamina.core.sessions.library import Library
from lamina.core.statusline.counting import count_what_waits
from lamina.core.statusline.line import counts_file, status_line
from lamina.core.workspace.connection import connection_at, read_small
from lamina.tui.home.live_session import live_session
from tests.support import captured
from tests.transcripts import Talk

WINDOW = {"context_window_size": 1_000_000, "used_percentage": 41.6}


def shown(project, session="now", window=WINDOW):
    return status_line(connection_at(str(project.root)), session, window)


def printed(project, given, *arguments):
    command = [sys.executable, "-m", "lamina", "statusline", *arguments]
    done = subprocess.run(command, input=given.encode(), cwd=project.root, capture_output=True, check=True)
    return done.stdout.decode()


@pytest.fixture
def connected(project):
    project.write("STATUS.md", "# Status\n\n## Next\n- Fire the kiln\n")
    project.git("init", "--quiet")
    project.commit("Start")
    project.run("connect", "--yes")
    return project


@pytest.mark.parametrize(
    ("window", "line"),
    [
        (WINDOW, "42% of 1M"),
        ({"context_window_size": 200_000, "used_percentage": 0}, "0% of 200k"),
        ({"context_window_size": 200_000, "used_percentage": None}, ""),
        ({"used_percentage": 7}, "7% of the window"),
    ],
)
def test_an_unconnected_project_has_only_the_share_of_the_window(project, window, line):
    assert shown(project, window=window) == (line, False)
    assert not project.workspace.data.exists()


def test_it_counts_what_waits_but_not_the_session_that_shows_it(connected):
    own = Talk(connected).user("Price the posts").edit("posts.py").claude("Priced.")
    Talk(connected, branch="fix/relay").user("Stop the relay chattering").edit("relay.py").claude("One test fails.")
    connected.write(
        ".claude/learnings/corrections.md", captured("General", ("2026-03-01", "Never vent the kiln early"))
    )
    assert shown(connected, own.id) == ("42% of 1M", True)

    count_what_waits(connected.workspace)
    assert shown(connected, own.id) == ("42% of 1M · 1 unwrapped · 1 to review", False)
    assert shown(connected, "another")[0] == "42% of 1M · 2 unwrapped · 1 to review"


def test_counts_that_a_change_has_outdated_are_not_shown(connected):
    Talk(connected).user("Price the posts").edit("posts.py").claude("Priced.")
    shown(connected)
    count_what_waits(connected.workspace)
    connected.wrap()
    assert shown(connected) == ("42% of 1M", True)
    assert shown(connected) == ("42% of 1M", False)


def test_the_app_learns_the_windows_real_size(connected):
    talk = Talk(connected).user("Price the posts").claude("Priced.", tokens=100_000)
    assert live_session(Library(connected.workspace)).fill is None
    shown(connected, talk.id)
    assert live_session(Library(connected.workspace)).fill == pytest.approx(0.1, abs=0.01)


@pytest.mark.skipif(sys.platform == "win32", reason="the kept command is for sh")
def test_the_users_own_line_gets_the_same_input_and_comes_first(project):
    given, theirs = json.dumps({"cwd": "/nowhere", "context_window": WINDOW}), "grep -o nowhere # mine"
    assert printed(project, given, "--keep", theirs) == "nowhere · 42% of 1M\n"
    assert printed(project, "nowhere, and no JSON", "--keep", theirs) == "nowhere\n"


@pytest.mark.slow
def test_the_count_is_made_behind_the_line_and_runs_nothing_of_the_projects(connected):
    connected.write("lamina/__init__.py", "raise SystemExit(1)\n")
    given = json.dumps({"session_id": "s", "cwd": str(connected.root), "context_window": WINDOW})
    script = Path(sys.executable).with_name("lamina")
    subprocess.run([script, "statusline"], input=given.encode(), cwd=connected.root, capture_output=True, check=True)
    for _ in range(1200):
        if "reviews" in (counts := read_small(counts_file(str(connected.workspace.data)))):
            break
        time.sleep(0.1)
    assert (counts["unwrapped"], counts["reviews"]) == ([], 0)
