"""What gives way when there is too little room, and what never does."""

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from lamina.tui.widgets.paths import fit_path
from tests.support import tagged
from tests.tui.driver import in_the_app, opened
from tests.tui.workspaces import LONG_NAME

SMALL = (60, 20)
NAMES = st.text("ab.-再帰🔥\u0301", min_size=1, max_size=30)


def words_on(person):
    return " ".join(person.screen.translate(dict.fromkeys(map(ord, "│▌▐"), " ")).split())


@given(st.lists(NAMES, min_size=1, max_size=6), st.integers(1, 80))
def test_a_fitted_path_fits_and_keeps_its_end(names, width):
    path = "/".join(names)
    shown = fit_path(path, width)
    assert cell_len(shown) <= width
    assert path.endswith(shown.removeprefix("…"))
    assert shown.endswith(names[-1]) or cell_len(names[-1]) >= width


def test_the_home_folder_is_a_tilde(home):
    assert fit_path(str(home / "course"), 40).replace("\\", "/") == "~/course"
    assert "~" not in fit_path(f"{home}-other/course", 400)


@in_the_app
async def test_a_title_keeps_the_file_name_at_any_width(project):
    project.write(f"memory/{LONG_NAME}/glazes.md", tagged("PUBLIC", "Celadon is green."))
    async with opened(project, (160, 30)) as person:
        await person.press("b", "enter")
        assert f"memory/{LONG_NAME}/glazes.md" in person.screen

        await person.pilot.resize_terminal(*SMALL)
        await person.settle()
        assert "…/glazes.md" in person.screen


@in_the_app
async def test_an_option_says_all_that_it_does_in_a_short_list_and_in_a_long_one(demo):
    async with opened(demo, SMALL) as person:
        await person.press("N", "t")
        assert "Its text leaves the undo history too, for good." in words_on(person)

        await person.press("escape", "ctrl+p")
        await person.type("erase")
        assert "Erase a forgotten or SECRET note from the undo history" in words_on(person)


@in_the_app
async def test_many_marked_files_leave_the_list_its_room(demo):
    for number in range(12):
        demo.write(f"course/{LONG_NAME}-{number:02}.txt")
    async with opened(demo, SMALL) as person:
        await person.press("l")
        await person.type("course/")
        await person.press("down", *["tab"] * 12)
        assert "12 marked" in person.screen
        assert person.screen.count("☑") >= 5


@in_the_app
async def test_a_change_with_nothing_in_it_needs_no_key_to_get_out_of(demo):
    async with opened(demo, SMALL) as person:
        await person.press("A", "enter", "A")
        assert person.at == "HomeScreen"
        assert "nothing to change" in person.told


@in_the_app
async def test_a_candidate_shows_its_new_wording_after_escape(demo):
    async with opened(demo, (160, 30)) as person:
        await person.press("r", "e", "home")
        await person.type("Reworded: ")
        await person.press("escape")
        assert "later   Reworded: " in person.screen


@in_the_app
async def test_a_note_that_no_longer_holds_says_so_in_a_word(project):
    project.write("memory/knowledge/glazes.md", "---\ntitle: Glazes\nstatus: Revoked\n---\n\nCeladon is blue.\n")
    async with opened(project, SMALL) as person:
        await person.press("N")
        assert any("Glazes" in line and "revoked" in line for line in person.screen.splitlines())
