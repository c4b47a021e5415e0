"""The doctor trims a status from its oldest end."""

import pytest

from lamina.core.layers.status.oldest_parts import oldest_items_first
from lamina.core.text.markdown import Markdown

DAY = "2026-03-03"


def write_log(project, titles, shape="## {title}\n\n{text}\n\n"):
    project.write(".lamina/config.toml", "[budgets]\nstatus_words = 150\n")
    entries = (shape.format(title=title, text="word " * 70) for title in titles)
    project.write("STATUS.md", "# Status\n\n" + "".join(entries))


def kept(project, titles):
    return [title for title in titles if f" {title}\n" in project.read("STATUS.md")]


@pytest.mark.parametrize("newest_on_top", [True, False])
@pytest.mark.parametrize(
    "titles",
    [
        ["2026-03-01 Plan", f"{DAY} Relay", f"{DAY} Probe", f"{DAY} Glaze"],
        [f"{DAY} 09:10", f"{DAY} 14:00", f"{DAY} 21:30"],
        [f"{DAY} 11am", f"{DAY} 1:15 pm", f"{DAY} 9pm"],
        [f"{DAY} (morning)", f"{DAY} (afternoon)", f"{DAY} (evening)"],
        [f"Sprint 9, {DAY}", f"Sprint 10, {DAY}", f"Sprint 11, {DAY}"],
        [DAY, f"{DAY} (2)", f"{DAY} (3)"],
        [f"{DAY} session 1", f"{DAY} session 2", f"{DAY} session 5"],
    ],
)
def test_the_newest_entry_of_a_day_stays(project, titles, newest_on_top):
    write_log(project, titles[::-1] if newest_on_top else titles)
    project.run("doctor", "--fix", "--yes")
    assert kept(project, titles) == titles[-1:]


@pytest.mark.parametrize(("choice", "stays"), [(1, 0), (2, 2)])
def test_where_nothing_tells_the_order_the_user_is_asked(project, choice, stays):
    write_log(project, titles := [f"{DAY} Glaze", f"{DAY} Probe", f"{DAY} Relay"])
    project.run("doctor", "--fix", "--yes")
    assert kept(project, titles) == titles
    (finding,) = (each for each in project.json("doctor") if each["check"] == "budget")
    assert "if the newest is on top" in finding["fixes"][0]["title"]
    project.run("doctor", "fix", finding["id"], choice, "--yes")
    assert kept(project, titles) == [titles[stays]]


def test_the_newest_items_of_a_dated_list_stay(project):
    titles = [*(f"{DAY} {name}" for name in ("Glaze", "Probe", "Relay", "Cones", "Shelf")), "2026-03-01 Plan"]
    write_log(project, titles, "- {title}\n  {text}\n")
    project.run("doctor", "--fix", "--yes")
    assert kept(project, titles) == titles[:3]


def test_decisions_that_are_dated_newest_first_are_aged_from_the_end():
    page = Markdown(f"- {DAY} c\n- {DAY} b\n- 2026-03-01 a\n- d, which a wrap-up added\n")
    assert [item.start for item in oldest_items_first(list(page.items()))] == [2, 1, 0, 3]


def test_a_section_that_is_only_long_is_not_moved_unasked(project):
    write_log(project, titles := ["Never do these", "The relay", "The probe"])
    project.run("doctor", "--fix", "--yes")
    assert kept(project, titles) == titles
    (finding,) = (each for each in project.json("doctor") if each["check"] == "budget")
    assert "longest" in finding["fixes"][0]["title"]


@pytest.mark.parametrize("needed", ["Où on en est", "Nächste Schritte", "Known issues", "Gotchas"])
def test_the_state_open_work_and_lessons_stay_however_long(project, needed):
    write_log(project, titles := [needed, "The relay", "The probe"])
    (finding,) = (each for each in project.json("doctor") if each["check"] == "budget")
    project.run("doctor", "fix", finding["id"], "--yes")
    assert needed in kept(project, titles) != titles
