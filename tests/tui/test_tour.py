"""One walk through every screen, which checks at each stop all that must hold everywhere."""

import pytest

from lamina.tui.keys.keymap import sections, sections_beside
from lamina.tui.palettes import bundled_palette
from tests.tui import workspaces
from tests.tui.driver import WIDE, in_the_app, opened
from tests.tui.painted import runs, shapes
from tests.tui.test_contrast import LEAST, Survey
from tests.tui.tour import STOPS, go_home, go_to

pytestmark = pytest.mark.slow


async def survey_each_theme(person, surveys, where):
    for theme, survey in surveys.items():
        person.app.services.set_theme(bundled_palette(theme))
        await person.settle()
        survey.look(person, where)


async def moves(person):
    """For each key that changes what is painted, whether more than colours changed."""
    for key in ("down", "tab"):
        person.app.clear_notifications()
        await person.settle()
        painted, shaped = list(runs(person.app)), shapes(person.app)
        await person.press(key)
        if list(runs(person.app)) != painted:
            yield key, shapes(person.app) != shaped


@in_the_app
async def test_every_screen_is_readable_shows_moves_without_colour_and_has_its_keys_checked_together(tmp_path):
    project, surveys, shown = workspaces.typical(tmp_path.resolve()), {theme: Survey(theme) for theme in LEAST}, {}
    section_of = {group.title: name for name, group in sections().items()}
    async with opened(project, WIDE) as person:
        for name, stop in STOPS.items():
            await go_to(person, project, stop)
            together = {section_of[group.title] for group in person.app.screen.groups()}
            assert all(together <= sections_beside(section) for section in together), (name, together)
            await survey_each_theme(person, surveys, name)
            shown |= {f"{key} on {name}": is_shown async for key, is_shown in moves(person)}
            await go_home(person)
    assert [each for survey in surveys.values() for each in survey.too_faint] == []
    assert len(shown) > len(STOPS) / 2
    assert [move for move, is_shown in shown.items() if not is_shown] == []
