import os
import time

import pytest

from lamina.core import clock
from lamina.core.connect.state import connection
from lamina.core.review.proposals import propose, propose_wrap_up
from lamina.tui.home.header import count_inbox
from tests.claude_code import ClaudeCode
from tests.instincts.test_instincts import LOG, PROTO, instinct_file, logged
from tests.support import AWKWARD, SESSION
from tests.transcripts import Talk
from tests.tui.driver import NARROW, in_the_app, opened


@pytest.mark.slow
@in_the_app
async def test_connecting_is_previewed_checked_and_reversed_on_one_screen(demo):
    before = demo.names()
    async with opened(demo, NARROW) as person:
        await person.press("C", "space", "enter")
        assert person.at == "ConfirmScreen" and connection(demo.workspace) is None
        await person.press("enter")
        assert "✓ SessionStart" in person.screen and "not noted" in person.screen
        assert "PostToolUse" not in person.screen and "fired at" not in person.screen

        ClaudeCode(demo).fire("Stop")
        os.utime(demo.workspace.data / "hooks-fired/Stop", (clock.now().timestamp(),) * 2)
        await person.press("t")
        [fired] = [line for line in person.screen.splitlines() if "fired at 20:00" in line]
        assert "✓ Stop" in fired

        await person.press("x", "enter")
        assert "Not connected" in person.screen
    assert demo.names() == before


@pytest.mark.slow
@in_the_app
async def test_proposals_arrive_live_with_a_count_and_go_through_the_review(demo):
    demo.run("connect", "--yes")
    async with opened(demo) as person:
        propose(demo.workspace, "Bisque firings run on Mondays")
        await person.sees("r 1 proposal")
        propose(demo.workspace, AWKWARD)
        await person.sees("r 2 proposals")

        await person.press("r")
        assert "[/red] [LEARN]" in person.screen
        await person.press("a", "x", "ctrl+s", "enter")

        assert "proposal" not in person.screen.split("\n")[0]
    assert "Bisque firings" in "".join(demo.read(name) for name in demo.names("facts/*"))


@in_the_app
async def test_claudes_draft_fills_the_wrap_up(project):
    project.run("init", "--yes")
    project.run("connect", "--yes")
    propose_wrap_up(
        project.workspace, f"## State\n- The controller is half built\n{SESSION}## Glazes\nCeladon, twice\n"
    )
    async with opened(project) as person:
        assert "w Claude's draft" in person.screen
        await person.press("w")
        assert "Filled in from Claude's draft" in person.screen and "Kiln timer survives" in person.screen
        await person.press(*["ctrl+s"] * 5)

    assert "half built" in project.read("STATUS.md") and "Celadon, twice" in project.read(
        project.names("journal/2*")[0]
    )
    assert project.names(".lamina/inbox/*.md") == []


@in_the_app
async def test_a_draft_that_was_already_waiting_does_not_open_itself_when_the_inbox_is_slow(project, monkeypatch):
    project.run("init", "--yes")
    project.run("connect", "--yes")
    propose_wrap_up(project.workspace, SESSION)
    monkeypatch.setattr("lamina.tui.home.slow_parts.count_inbox", lambda memory: time.sleep(1) or count_inbox(memory))
    async with opened(project) as person:
        assert "w Claude's draft" in person.screen


@in_the_app
async def test_instincts_are_shown_with_their_evidence_and_evolve_through_the_review(project):
    project.write(LOG, logged(*[PROTO] * 12))
    for name in ("glaze", "clay", "cones"):
        project.write(
            f".claude/homunculus/instincts/personal/{name}.md", instinct_file(name, f"Check the {name} [/red].")
        )
    async with opened(project) as person:
        await person.press("I")
        assert "3 ready to turn into" in person.screen and "2026-03-01 seen twice" in person.screen
        assert "Part of “Testing habits”" in person.screen
        await person.press("E")
        assert all(f"• When testing {name}" in person.screen for name in ("glaze", "clay", "cones"))
        await person.press("down", "enter")
        assert person.at == "ReviewScreen" and not (project.root / ".claude" / "commands").exists()
        await person.press("a", "ctrl+s", "enter")
        assert person.screen.count("promoted") == 3

        await person.press("g")
        assert "confirmed 12 times" in person.screen
        await person.press("x", "enter")
        assert "buf generate" not in person.screen
    assert project.read(".claude/commands/testing-routine.md").count("- When testing") == 3


@in_the_app
async def test_enter_opens_the_exchange_that_an_instinct_came_from(project):
    project.write("STATUS.md", "# Status\n")
    for _ in range(2):
        Talk(project).user("Write the loader").claude("Done.").user("No, use pathlib").claude("Changed to pathlib.")
    async with opened(project, NARROW) as person:
        await person.press("I", "enter")
        assert person.at == "SessionScreen" and "Changed to pathlib" in person.screen
