"""The Status pane leads with the steps and questions, and changes one at a time."""

import pytest

from lamina.core import clock
from lamina.core.changes.apply import apply
from lamina.core.errors import UserError
from lamina.core.layers.status.current import status_in_use
from lamina.core.wrapup.one_item import plan_add_item, plan_reword, plan_tick
from lamina.core.wrapup.open_items import open_items
from lamina.core.wrapup.status_text import new_status
from lamina.tui.home.steps import steps_first
from tests.support import tagged
from tests.tui.driver import NARROW, in_the_app, opened

STATUS = """\
# Status

## State

- Firing weekly

## Open questions

- Why does the pyrometer drift?

## Next

- Calibrate the second probe
- Order witness cones
"""
LOG = """\
# Progress

## 2026-03-01

### Next

- Build the frame

## 2026-03-03

### State

- The frame stands

### Next

- Wire the relay
"""


@pytest.fixture
def kiln(project):
    project.write("STATUS.md", STATUS)
    return project


def listed(project):
    return [each.text for each in open_items(project.memory) if each.is_listed]


def item(project, words):
    return next(each for each in open_items(project.memory) if each.text.startswith(words))


@in_the_app
async def test_the_steps_come_first_then_the_questions_and_nothing_is_there_twice(kiln):
    async with opened(kiln, NARROW) as person:
        order = ["Status  STATUS.md", "☐ Calibrate", "☐ Order witness", "Why does the pyrometer", "Firing weekly"]
        assert sorted(order, key=person.screen.index) == order
        assert [person.screen.count(text) for text in (*order, "Open questions")] == [1] * 6
        await person.press("v")
        assert person.screen.index("Firing weekly") < person.screen.index("Calibrate")


@in_the_app
async def test_a_step_is_closed_after_a_preview_and_undo_brings_it_back(kiln):
    before = kiln.state()
    async with opened(kiln, NARROW) as person:
        assert "Space closes it" in person.screen
        await person.press("down", "space")
        assert kiln.state() == before
        await person.press("enter")
        assert kiln.read("STATUS.md") == STATUS.replace("- Order witness cones\n", "")
        assert "Order witness cones" in kiln.read(*kiln.names(".lamina/archive/retired/*"))
        await person.press("u")
        await person.sees("☐ Order witness cones")
    assert kiln.read("STATUS.md") == STATUS


@pytest.mark.slow
@in_the_app
async def test_a_step_is_rephrased_and_a_step_and_a_question_are_added(kiln):
    async with opened(kiln, NARROW) as person:
        for key, words in (("p", " again"), ("a", "Buy clay"), ("a", "Is the lid tight?")):
            await person.press(key)
            await person.type(words)
            await person.press("enter", "enter")
    expected = STATUS.replace("probe", "probe again").replace("drift?\n", "drift?\n- Is the lid tight?\n")
    assert kiln.read("STATUS.md") == f"{expected}- Buy clay\n"


@in_the_app
async def test_a_line_that_is_no_step_cannot_be_ticked(kiln):
    async with opened(kiln, NARROW) as person:
        await person.press("G", "space")
        assert person.at == "HomeScreen" and "no open step" in person.told


@in_the_app
async def test_steps_beyond_the_first_few_stay_in_place_and_can_be_ticked_there(project):
    project.write("STATUS.md", "# Status\n\n## Next\n\n" + "".join(f"- [ ] Fire load {n}\n" for n in range(11)))
    async with opened(project) as person:
        assert "3 more below" in person.screen
        await person.press("G", "space", "enter")
    assert "- [x] Fire load 10\n" in project.read("STATUS.md")


@in_the_app
async def test_an_item_takes_the_heading_that_says_what_it_is_about_with_it(project):
    project.write("STATUS.md", "# Status\n\n## Known issues\n\n### The lid **warps**\n\n- Seen twice\n")
    async with opened(project) as person:
        assert "Open questions · The lid warps" in person.screen and person.screen.count("The lid") == 1


def test_a_box_is_ticked_where_it_stands_with_those_inside_it_and_line_ends_stay(project):
    text = "# Status\r\n\r\n## Next\r\n\r\n1. [ ] Wire it\r\n   - [ ] The relay\r\n2. [ ] Fire it\r\n"
    (project.root / "STATUS.md").write_bytes(text.encode())
    apply(project.workspace, plan_tick(project.memory, item(project, "Wire it")))
    assert (project.root / "STATUS.md").read_bytes() == text.replace("[ ]", "[x]", 2).encode()


def test_closing_a_logs_last_step_does_not_bring_older_ones_back(project):
    project.write("PROGRESS.md", LOG)
    apply(project.workspace, plan_tick(project.memory, item(project, "Wire the relay")))
    assert listed(project) == []


def test_a_step_that_is_added_to_a_log_joins_its_newest_entry(project):
    project.write("PROGRESS.md", LOG)
    apply(project.workspace, plan_add_item(project.memory, "Buy clay"))
    assert project.read("PROGRESS.md") == f"{LOG}- Buy clay\n"


@pytest.mark.parametrize("words", ["Buy clay", "Is the clay dry?"])
@pytest.mark.parametrize(
    "entries",
    [
        "## 2026-03-02\n\nFired.\n\n## 2026-03-03\n\nGlazed.\n\n## 2026-03-01\n\nBuilt.\n",
        "## 2026-03-01\n\nBuilt.\n\n## 2026-03-03 follow-up\n\nGlazed.\n",
        "## Goal\n\nA kiln.\n\n## Decisions\n\n- Gas\n\n## Sessions\n\n### Session 2\n\nGlazed.\n\n"
        "### Session 1\n\n#### Bug in the relay\n\nMended.\n\n#### Still to do\n\n- [x] Wire it\n",
        "2026-03-03\nGlazed.\n\n2026-03-01\nBuilt.\n",
    ],
)
def test_what_is_added_to_any_log_is_open_and_not_under_an_old_entry(project, entries, words):
    project.write("PROGRESS.md", entries)
    apply(project.workspace, plan_add_item(project.memory, words))
    assert words in listed(project)
    assert project.read("PROGRESS.md").count("Session") == entries.count("Session")


def test_the_steps_that_still_stand_from_an_older_entry_stay_beside_a_new_one(project):
    project.write("PROGRESS.md", f"{LOG}\n## 2026-03-04\n\nSwept the floor.\n")
    apply(project.workspace, plan_add_item(project.memory, "Buy clay"))
    assert listed(project) == ["Wire the relay", "Buy clay"]


@pytest.mark.parametrize(
    "nothing",
    ["None yet.", "TBD", "—", "_No task is under way._", "(Add steps here)", "**Blockers:** _none_", "<step>", "없음"],
)
def test_a_placeholder_is_no_step_but_a_step_that_sounds_like_one_is(project, nothing):
    steps = ["No tests for the relay yet", "Add a fuse here", "None of the cones bent", "Blockers: the flue"]
    project.write("STATUS.md", "# Status\n\n## Next\n\n" + "".join(f"- {each}\n" for each in (nothing, *steps)))
    assert sorted(listed(project)) == sorted(steps)


def test_a_backlog_and_a_quoted_remark_do_not_lead_but_can_be_ticked(project):
    text = "# Backlog\n\n## Deferred\n\n- [ ] Paint it\n\n## To do\n\n> Kept by hand\n\n- [ ] Wire it\n"
    project.write("STATUS.md", text)
    reading = steps_first(project.memory, status_in_use(project.memory))
    assert [each.source for each in reading.led[:3]] == ["Next", "- [ ] Wire it", "The rest of the status"]
    assert "Paint it" in {each.text for each in reading.items.values()}


def test_the_first_step_starts_a_status(project):
    apply(project.workspace, plan_add_item(project.memory, "Buy clay"))
    assert listed(project) == ["Buy clay"]


def test_an_item_that_has_changed_meanwhile_is_refused(kiln):
    seen = item(kiln, "Order")
    kiln.write("STATUS.md", STATUS.replace("cones", "cones and posts"))
    for plan in (lambda: plan_tick(kiln.memory, seen), lambda: plan_reword(kiln.memory, seen, "Buy cones")):
        with pytest.raises(UserError, match="no longer has"):
            plan()


def test_a_secret_status_is_not_added_to(project):
    project.write("STATUS.md", tagged("SECRET", "zebra"))
    with pytest.raises(UserError, match="SECRET"):
        plan_add_item(project.memory, "Buy clay")


@pytest.mark.parametrize("language", ["en", "es", "pt", "it", "nl", "ja"])
def test_what_is_added_under_laminas_own_headings_is_read_back_as_open(project, language):
    project.write("STATUS.md", new_status("kiln", language, clock.today()))
    for words in ("Buy clay", "Is the lid tight?"):
        apply(project.workspace, plan_add_item(project.memory, words))
    assert listed(project) == ["Buy clay", "Is the lid tight?"]
