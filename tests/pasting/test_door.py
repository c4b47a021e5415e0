"""A paste opens the flow that it belongs to, from wherever the user is."""

from textwrap import indent

import pytest
from textual import events

from tests.pasting.test_reading import CODE, TABLE
from tests.tui.driver import in_the_app, opened

SUMMARY = (
    f"¡Claro! Aquí tienes:\n\n## Conceptos clave\n- Se invierte con NumPy\n\n{CODE}\n\n- Cada método cuesta\n\n{TABLE}\n\n"
    "## Errores\n- Olvidé el signo del cofactor\n\n## Patrones\n- Comprobar el producto\n\n¡Mucha suerte!\n"
)


@pytest.fixture
def learner(project):
    project.run("init", "--preset", "tutor", "--yes")
    project.write("sheet.md", "# Matrices\n")
    project.run("exercise", "load", str(project.root / "sheet.md"), "--yes")
    return project


async def paste(person, text):
    person.app.post_message(events.Paste(text.replace("\n", "\r")))
    await person.settle()


def test_a_summarys_code_and_table_reach_the_file_with_their_lessons(learner):
    result = learner.json("exercise", "finish", "--from", "-", "--yes", input=SUMMARY)
    saved = learner.read(learner.names(".claude/skills/**/sessions/*")[0])
    assert len(result["lessons"]) == 4 and "suerte" not in saved
    assert f"- Se invierte con NumPy\n\n{indent(CODE, '  ')}\n- Cada método cuesta\n\n{indent(TABLE, '  ')}\n" in saved


@pytest.mark.slow
@pytest.mark.parametrize("keys", [(), ("w",), ("n",), ("F",)])
@in_the_app
async def test_a_summary_opens_the_finishing_flow_from_anywhere(learner, keys):
    async with opened(learner) as person:
        await person.press(*keys)
        await paste(person, SUMMARY)
        await person.press(*["ctrl+s"] * (keys == ("F",)))
        await person.sees("4 lessons")


@pytest.mark.slow
@in_the_app
async def test_a_wrap_up_on_home_fills_the_form_once_its_stray_text_is_placed(learner):
    async with opened(learner) as person:
        await paste(
            person, f"## Learned\n- Invert with NumPy\n\n{CODE}\n## Next\n- Sheet 4\n\nThe exam is on Monday.\n"
        )
        await person.sees("The exam is on Monday.")
        await person.press("down", "down", "down", "enter")
        await person.sees("Learned 1 · Next 2")
        assert (
            person.app.screen.query_one("#learned").text
            == f"Invert with NumPy\n  \n{indent(CODE, '  ', lambda _: True)}"
        )


@pytest.mark.slow
@in_the_app
async def test_lessons_are_stored_from_home_and_a_short_paste_stays_in_its_field(learner):
    async with opened(learner) as person:
        await paste(person, "Here you go:\n[LEARN] Signs: alternate them\n[LEARN] Rank: row operations keep it\n")
        await person.sees("alternate them")
        await person.press("enter")
        await person.until(lambda: len(learner.json("lessons")) == 2)
        await person.press("n")
        await paste(person, "[LEARN] Rank: count the pivots")
        assert person.app.focused.text == "[LEARN] Rank: count the pivots"


@pytest.mark.slow
@in_the_app
async def test_one_key_copies_the_request_and_another_pastes_the_answer(learner, monkeypatch):
    monkeypatch.setattr("lamina.core.desktop.clipboard.read_clipboard", lambda: SUMMARY)
    async with opened(learner) as person:
        await person.press("F", "ctrl+t")
        await person.until(lambda: "## Errors found" in person.app.clipboard)
        await person.press("ctrl+v")
        await person.sees("Olvidé el signo del cofactor")
