"""The status line, as the real Claude Code runs and draws it."""

import pytest

from lamina.core.sessions.window_sizes import window_size

pytestmark = pytest.mark.slow


def test_it_is_drawn_after_the_users_own_and_learns_the_size_of_the_window(claude, project):
    claude.set_user_settings(statusLine={"type": "command", "command": "echo 'kiln is warm'"})
    claude.lamina("connect", "--statusline", "--yes")

    session = claude.session(["Carry on", "Carrying on."], until="kiln is warm · 0% of ")

    assert window_size(str(project.workspace.data), session.id) in (200_000, 1_000_000)
