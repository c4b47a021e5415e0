"""No state is told by colour alone, and under NO_COLOR none is sent."""

import pytest

from lamina.core.checks.budget import Level, meter_for
from lamina.core.workspace.layer import Layer
from lamina.tui.widgets import paint
from tests.tui import workspaces
from tests.tui.driver import NARROW, WIDE, in_the_app, opened
from tests.tui.painted import runs
from tests.tui.tour import STOPS, go_home, go_to


def reversed_text(app):
    return [run.text.strip() for run in runs(app) if run.style.reverse and run.text.strip()]


def colours(app):
    painted = runs(app, behind_dialogs=True)
    return {colour.name for run in painted for colour in (run.style.color, run.style.bgcolor) if colour}


@pytest.mark.slow
@in_the_app
async def test_under_no_color_no_screen_sends_a_colour_whatever_the_theme(tmp_path, user_config, monkeypatch, said):
    monkeypatch.setenv("NO_COLOR", "1")
    user_config('theme = "lamina-light"')
    project = workspaces.typical(tmp_path.resolve())
    async with opened(project, NARROW) as person:
        await person.press("T")
        assert (person.at, "NO_COLOR is set" in said[-1]) == ("HomeScreen", True)
        for name, stop in STOPS.items():
            await go_to(person, project, stop)
            assert colours(person.app) <= {"default"}, name
            await go_home(person)


@in_the_app
async def test_an_empty_no_color_is_ignored(demo, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "")
    async with opened(demo, NARROW) as person:
        assert person.app.services.palette.colours["primary"] in colours(person.app)


@pytest.mark.slow
@in_the_app
async def test_each_state_has_its_sign(demo, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened(demo, WIDE) as person:
        await person.press("3")
        assert reversed_text(person.app) == ["3 Skill"]

        await person.press("w", "ctrl+s", "ctrl+s", "ctrl+s", "e")
        assert reversed_text(person.app) == ["2 Status"]
        assert "- Updated: " in person.screen
        assert "+ Updated: " in person.screen
        await go_home(person)

        await person.press("slash", *"frames", "shift+left", "shift+left")
        assert "frames" in {run.text.lower() for run in runs(person.app) if run.style.underline}
        assert "".join(reversed_text(person.app)).startswith("es")
        await go_home(person)

        await person.press("c", "j", "space")
        assert "▌☐ Status" in person.screen
        assert "☑ Exercise" in person.screen
        await go_home(person)

        await person.press("N", "n", "tab", "tab")
        assert "‹" in person.screen and "›" in person.screen


@pytest.mark.parametrize(("severity", "shown"), [("warning", "⚠ Mind this"), ("error", "✗ Mind this")])
@in_the_app
async def test_a_message_shows_how_serious_it_is(demo, said, severity, shown):
    async with opened(demo, NARROW) as person:
        person.app.services.tell("Mind this", severity)
    assert said == [shown]


def test_a_meter_has_other_signs_for_each_of_its_colours(project):
    signs = {}
    for lines in (10, 600, 950, 1_200):
        meter = meter_for(Layer.SKILL, project.root / "SKILL.md", "line\n" * lines, project.workspace.config.budgets)
        signs[meter.level] = paint.gauge(meter).plain.partition("lines")[2].strip(" ▰▱")
    assert signs.keys() == set(Level)
    assert len(set(signs.values())) == len(set(paint.LEVEL_STYLES.values())) == 3
