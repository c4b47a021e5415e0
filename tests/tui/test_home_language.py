"""Choosing a language rewords the whole home screen at once."""

import gettext

import pytest

from lamina.tui.settings.language_picker import choose_language
from tests.doctor.test_ids_in_any_language import Shouting
from tests.tui.driver import in_the_app, opened


@pytest.mark.slow
@in_the_app
async def test_the_panes_are_reworded_with_their_titles(project, monkeypatch):
    monkeypatch.setattr(gettext, "translation", lambda *_: Shouting())
    project.write("STATUS.md", "# Status\n\n## Next\n\n- Order witness cones\n")
    async with opened(project) as person:
        assert "¡" not in person.screen
        choose_language(person.app.services)
        await person.settle()
        await person.press("down", "enter")

        for words in ("Status", "Work", "Skill", "Learnings", "Next", "No recent sessions.", "no wrap-up yet"):
            await person.sees(f"¡{words}!")
