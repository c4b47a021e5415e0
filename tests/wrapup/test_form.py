"""The journal form, with a model's draft in it."""

import pytest

from lamina.core.review.api import propose_wrap_up
from tests.transcripts import Talk, set_up_drafter
from tests.tui.driver import NARROW, in_the_app, opened

ENTRY = "journal/2026-03-04-session-2.md"


@pytest.fixture
def kiln(project, now):
    project.commit("Build the frame")
    project.wrap("## Next\n- Make the timer durable\n- Order cones\n")
    project.run("connect", "--yes")
    now.passes(minutes=10)
    project.talk = Talk(project).user("Fix the timer").claude("The timer now survives a restart.")
    now.passes(minutes=10)
    durable = project.json("wrap", "--dry-run")["open_items"][0]["id"]
    project.answer = (
        '## State\n- The timer works\n  Evidence: "survives a restart"\n'
        '## Shipped\n- It also flies\n  Evidence: "the timer flew away"\n- A durable timer\n  Evidence: "Fix the timer"\n'
        f'## Verdicts\n- {durable}: done\n  Evidence: "now survives a restart"\n'
    )
    return project


def send(project):
    project.talk.user("Wrap up").sends_draft(project.answer)
    propose_wrap_up(project.workspace, project.answer)


@pytest.mark.slow
@in_the_app
async def test_a_good_draft_takes_three_keys(kiln):
    send(kiln)
    async with opened(kiln, NARROW) as person:
        await person.press("w")
        for shown in ("State     ✓ The timer works", "Shipped   ✗ It also flies", "☑ Make the timer", "☐ Order cones"):
            assert shown in person.screen
        assert "“survives a restart” Exchange 1" in person.screen and "1 Journal  2 Confirm" in person.screen
        await person.press("ctrl+s", "enter")
        assert person.at == "HomeScreen"
    assert "A durable timer" in kiln.read(ENTRY) and "flies" not in kiln.read(ENTRY)
    assert "- The timer works" in kiln.read("STATUS.md") and "durable" not in kiln.read("STATUS.md")


@pytest.mark.slow
@in_the_app
async def test_lines_are_switched_and_items_ticked_and_that_survives_leaving(kiln):
    send(kiln)
    async with opened(kiln) as person:
        await person.press("w", "tab")
        assert "Its quotation is not in the session" in person.screen
        await person.press("ctrl+f", "down", "ctrl+f", *["tab"] * 5, "space", "down", "space", "escape")
        await person.press("w", "ctrl+s", "enter")
    assert "It also flies" in kiln.read(ENTRY) and "A durable timer" not in kiln.read(ENTRY)
    assert "Make the timer durable" in kiln.read("STATUS.md") and "cones" not in kiln.read("STATUS.md")


@pytest.mark.slow
@in_the_app
async def test_a_draft_opens_as_it_arrives_but_not_when_an_undo_brings_it_back(kiln):
    Talk(kiln, branch="glaze").user("Mix a celadon").claude("Mixed.")
    async with opened(kiln) as person:
        send(kiln)
        await person.sees("Filled in from Claude's draft on main")
        await person.press("ctrl+s", "enter", "u")
        await person.until(lambda: kiln.names(".lamina/inbox/*.md"))
        await person.sees("draft")
        assert person.at == "HomeScreen"


@pytest.mark.slow
@in_the_app
async def test_a_draft_that_arrives_while_the_form_is_open_joins_what_was_typed(kiln):
    async with opened(kiln) as person:
        await person.press("w")
        await person.type("Typed by me")
        send(kiln)
        await person.sees("A durable timer")
        assert "Typed by me" in person.screen and "Last words" not in person.screen


@pytest.mark.slow
@in_the_app
async def test_with_several_waiting_there_is_a_choice_and_typing_stays_with_its_work(kiln, now):
    Talk(kiln, branch="glaze").user("Mix a celadon").claude("Mixed.")
    now.passes(minutes=10)
    async with opened(kiln) as person:
        await person.press("w")
        assert all(shown in person.screen for shown in ("which work?", "Mix a celadon", "Fix the timer"))
        await person.press("enter")
        await person.type("About the glaze")
        await person.press("escape", "w", "down", "enter")
        assert "About the glaze" not in person.screen and "survives a restart" in person.screen
        await person.press("ctrl+s", "enter", "w")
        assert "About the glaze" in person.screen
    assert "Mixed" not in kiln.read("STATUS.md")


@pytest.mark.slow
@in_the_app
async def test_a_drafters_answer_is_checked_and_is_still_there_after_leaving(kiln, home):
    set_up_drafter(home, f"print({kiln.answer!r})")
    async with opened(kiln) as person:
        await person.press("w", "ctrl+l")
        assert "1 request of about" in person.screen and "Any cost goes to" in person.screen
        await person.press("enter")
        await person.sees("✗ It also flies")
        await person.press("escape", "w")
        assert "✗ It also flies" in person.screen and "☑ Make the timer" in person.screen


@in_the_app
async def test_a_rebuild_by_a_model_shows_how_many_requests_first(project, home, now):
    set_up_drafter(home, "print('## Decisions\\n- Fire on Mondays')")
    project.write("STATUS.md")
    for _ in range(2):
        Talk(project).user("When do we fire?").claude("Mondays.")
        now.passes(days=1)
    async with opened(project) as person:
        await person.press("B", "down", "down", "down", "enter")
        assert "2 requests" in person.screen
        await person.press("enter")
        await person.sees("Fire on Mondays")
        await person.press("enter")
    assert ["Fire on Mondays" in project.read(name) for name in project.names("journal/*")] == [True, True]
