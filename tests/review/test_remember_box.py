"""Remember is a text box and Enter, and says where the text goes."""

import pytest

from tests.tui.driver import NARROW, in_the_app, opened

TEXT = "Wedge the clay twice"


def files_with(project, text):
    return [path for path in project.root.rglob("*.md") if text in path.read_text(encoding="utf-8")]


@pytest.mark.slow
@pytest.mark.parametrize("place", ["auto", "lesson", "fact", "rule", "skill", "just"])
@in_the_app
async def test_the_text_lands_in_the_file_that_the_box_names(demo, place):
    async with opened(demo, NARROW) as person:
        await person.press("n")
        await person.type(TEXT)
        await person.press("tab", *place, "enter")
        named = person.screen.partition("Remember ─")[2].partition(" → ")[2].split()[0]
        await person.press("enter", "enter")
        assert person.at == "HomeScreen"
    assert files_with(demo, TEXT) == [demo.root / named]


@pytest.mark.slow
@in_the_app
async def test_a_text_of_several_lines_is_stored_whole(demo):
    async with opened(demo, NARROW) as person:
        await person.press("n", *"Wedge", "ctrl+j", *"Throw", "shift+enter", *"Trim")
        assert person.app.focused.text == "Wedge\nThrow\nTrim"
        await person.press("tab", *"note", "enter", "enter", "enter")
    assert len(files_with(demo, "Wedge\nThrow\nTrim\n")) == 1


@in_the_app
async def test_private_text_stays_private_through_escape_and_is_stored_outside_the_project(demo):
    async with opened(demo, NARROW) as person:
        await person.press("n")
        await person.type(TEXT)
        await person.press("tab", "down", "enter", "escape", "n")
        assert "Private note → outside the project" in person.screen
        await person.press("enter", "enter")
    assert files_with(demo, TEXT) == []
    assert [each.sensitivity.name for each in demo.memory.documents() if TEXT in each.page.text] == ["PRIVATE"]


@pytest.mark.slow
@in_the_app
async def test_a_tag_and_a_category_outlast_a_change_of_place(demo):
    async with opened(demo, NARROW) as person:
        await person.press("n")
        await person.type(TEXT)
        await person.press("tab", *"tag", "enter", "down", "down", "enter")
        await person.press("tab", *"categ", "enter", *"Clay", "enter", "tab", *"rule", "enter")
        assert "SENSITIVE text cannot go there" in person.screen
        await person.press("tab", *"note", "enter", "enter", "enter")
    stored = [(each.title, each.sensitivity.name) for each in demo.memory.documents() if TEXT in each.page.text]
    assert stored == [("Clay", "SENSITIVE")]
