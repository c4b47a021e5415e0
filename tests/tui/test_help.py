"""The key bar and help show what a project uses, on one screen. The rest is in the palette."""

import pytest

from lamina.tui.keys import HOME, ONLY_WHERE_USED
from lamina.tui.settings.key_table import KeyTable
from tests.transcripts import Talk
from tests.tui.driver import NARROW, WIDE, in_the_app, opened


def words_on(person):
    return " ".join(person.screen.replace("▌", " ").split())


def footer(person):
    return person.screen.splitlines()[-1]


@pytest.fixture
def plain(project):
    project.write("STATUS.md", "# Status\n\n## Next\n\n- Order cones\n")
    return project


@pytest.mark.slow
@in_the_app
async def test_what_a_project_does_not_use_is_only_in_the_palette_and_its_key_works(plain):
    async with opened(plain, WIDE) as person:
        assert [each for each in ("Review", "Undo", "Sessions", "Notes", "Exercises") if each in footer(person)] == []
        await person.press("question_mark")
        assert "n Remember" in words_on(person)
        for action in ("graph", "instincts", "finish", "sync", "publish", "warnings"):
            assert f"{HOME.key(action)} {HOME.command(action).title}" not in words_on(person)

        await person.press("ctrl+p", *"graph", "enter")
        assert person.at == "GraphScreen"
        await person.press("escape", HOME.key("instincts"))
        assert person.at == "InstinctsScreen"


@pytest.mark.slow
@in_the_app
async def test_a_command_appears_once_the_project_has_a_use_for_it(plain):
    async with opened(plain, WIDE) as person:
        await person.press("n", *"Vent it", "tab", *"note", "enter", "enter", "enter")
        await person.until(lambda: "u Undo" in footer(person) and "N Notes" in footer(person))

        Talk(plain).user("Fix the timer").claude("It is fixed.")
        person.app.services.sessions_changed()
        await person.until(lambda: "S Sessions" in footer(person))


@in_the_app
async def test_help_that_is_opened_before_the_project_has_been_read_catches_up(demo):
    async with opened(demo, NARROW) as person:
        home = person.app.screen
        home._slow.unused = ONLY_WHERE_USED
        await person.press("question_mark", "down", "down", "down")
        assert "Finish exercise" not in person.screen
        home.refill()
        await person.sees("Finish exercise")
        assert "Remember: " in person.screen


@in_the_app
async def test_a_course_has_its_exercises_in_help(demo):
    async with opened(demo, NARROW) as person:
        await person.press("question_mark")
        assert "F Finish exercise" in words_on(person)
        assert "x Clear exercise" in words_on(person)


@pytest.mark.parametrize("keys", ["1", "2", "4", "N", "L", "d", "w", "/"])
@in_the_app
async def test_help_fits_one_screen_even_for_a_project_that_uses_everything(demo, keys):
    async with opened(demo, NARROW) as person:
        await person.press(*keys)
        await person.press("f1")
        person.app.screen_stack[0]._slow.unused = frozenset()
        person.app.screen.commands_changed()
        await person.settle()
        table = person.app.screen.query_one(KeyTable)
        listed = [command for title, commands in table._sections if title != "Moving" for command in commands]
        assert len(listed) > 8
        assert [each for each in listed if f"{each.key} {each.title}" not in words_on(person)] == []


@in_the_app
async def test_the_arrows_and_the_mouse_select_a_key_which_is_then_explained(demo):
    async with opened(demo, NARROW) as person:
        await person.press("question_mark", "down")
        table = person.app.screen.query_one(KeyTable)
        assert HOME.command("search").help in words_on(person)
        await person.press("right")
        assert table.command is not HOME.command("search")
        assert table.command.help in words_on(person)
        await person.press("left")
        assert table.command is HOME.command("search")

        y, line = next(each for each in enumerate(person.screen.splitlines()) if " Zoom" in each[1])
        await person.pilot.click(offset=(line.index("Zoom"), y))
        await person.settle()
        assert table.command.title == "Zoom"


@in_the_app
async def test_help_scrolls_to_its_last_key_in_a_tiny_terminal(demo):
    async with opened(demo, (40, 12)) as person:
        await person.press("question_mark", "G")
        assert person.screen.count("Change keys") == 2
