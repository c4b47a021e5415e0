"""Whoever settles a killed write, the person hears of it, once."""

import pytest

import lamina
from tests.claude_code import ClaudeCode, ask, mcp_client
from tests.mishaps import Kill, with_mishap
from tests.support import SESSION
from tests.tui.driver import in_the_app, opened

NEWS = "was interrupted, and has now been finished"


@pytest.fixture
def killed(kiln):
    class Halfway(Kill):
        def suits(self, step):
            return step.target.endswith("STATUS.md")

    assert with_mishap(Halfway(), 0, [kiln.root], lambda: kiln.wrap(SESSION)).code is None
    assert "second thermocouple" not in kiln.read("STATUS.md")
    return kiln


async def by_starting_a_session(project):
    assert "second thermocouple" in ClaudeCode(project).starts()


async def by_capturing(project):
    ClaudeCode(project).stops("[LEARN] Clay: Wedge it twice")


async def by_searching(project):
    async with mcp_client(project) as client:
        await ask(client, "search", query="thermocouple")


async def by_proposing(project):
    async with mcp_client(project) as client:
        await ask(client, "propose", text="Wedge the clay twice")


async def by_a_script(project):
    lamina.open_workspace(project.root)


@pytest.mark.slow
@pytest.mark.parametrize("settle", [by_starting_a_session, by_capturing, by_searching, by_proposing, by_a_script])
@in_the_app
async def test_the_next_command_tells_what_was_settled_without_the_person(killed, settle):
    await settle(killed)
    assert "second thermocouple" in killed.read("STATUS.md")

    assert NEWS in killed.run("ls").stderr
    assert NEWS not in killed.run("ls").stderr


@pytest.mark.parametrize("after_a_hook", [False, True])
@in_the_app
async def test_the_app_tells_at_its_start(killed, after_a_hook):
    if after_a_hook:
        await by_starting_a_session(killed)
    async with opened(killed) as person:
        assert NEWS in person.told
        assert "second thermocouple" in person.screen
    assert NEWS not in killed.run("ls").stderr
