"""The board of all projects, and starting outside any."""

import shutil
import threading

import pytest

from lamina.core.projects import standing
from lamina.core.projects.open import opens_on_the_board
from lamina.core.workspace.recent import note_opened, other_workspaces
from lamina.tui.app import LaminaApp
from tests.support import KEY, Folder, captured, tagged
from tests.transcripts import Talk
from tests.tui.driver import NARROW, WIDE, Person, in_the_app, opened


@pytest.fixture
def known(tmp_path, now):
    """Make a project that has been opened, later than those before it."""

    def make(name, status):
        (project := Folder(tmp_path.resolve() / "code" / name)).write("STATUS.md", status)
        project.commit("Begin")
        now.passes(minutes=1)
        note_opened(project.workspace)
        return project

    return make


def next_step(text):
    return f"# Status\n\n## Done\n- Bought the clay\n\n## Next\n- [ ] {text}\n"


def row_of(person, name):
    lines = [line.split("││")[0] for line in person.screen.splitlines()[1:]]
    at = next(at for at, line in enumerate(lines) if line[2:].startswith(name))
    return " ".join(lines[at : at + 2])


@pytest.mark.slow
@in_the_app
async def test_a_row_has_the_next_step_what_waits_and_the_age_and_nothing_is_written(demo, known, now):
    studio = known("studio", next_step("Centre the **clay**"))
    Talk(studio, branch="wheel").user("Stop the wheel wobbling").claude("The bearing is worn.")
    rules = [("2026-03-01", "Wedge the clay before throwing"), ("2026-03-02", "Always wedge clay before throwing")]
    studio.write(".claude/learnings/clay.md", captured("clay", *rules, ("2026-03-03", "Wedge clay before throwing it")))
    now.passes(days=3)
    waiting, before = len(studio.json("review")), studio.state()
    async with opened(demo) as person:
        await person.press("W")
        assert waiting
        assert f"1 to wrap up · {waiting} to review · 3 days ago" in row_of(person, "studio")
        assert "Centre the clay" in row_of(person, "studio")
        assert "wheel  not wrapped up" in person.screen
        assert studio.state() == before

        await person.press("w")
        assert person.app.services.workspace.root == studio.root
        assert "WrapUpScreen" in [type(each).__name__ for each in person.app.screen_stack]


@in_the_app
async def test_a_slow_a_broken_and_a_missing_project_leave_the_others_alone(demo, known, monkeypatch):
    known("sound", next_step("Fire the test tiles"))
    shutil.rmtree(known("gone", next_step("Vanish")).root)
    broken = known("broken", next_step("Break"))
    slow, may_go_on = known("slow", next_step("Arrive late")), threading.Event()

    def read_from_a_bad_disk(workspace, real=standing.Memory):
        if workspace.root == broken.root:
            raise OSError(5, "Input/output error", str(broken.root))
        if workspace.root == slow.root:
            may_go_on.wait()
        return real(workspace)

    monkeypatch.setattr(standing, "Memory", read_from_a_bad_disk)
    async with opened(demo) as person:
        try:
            person.app.simulate_key("W")
            await person.sees("Fire the test tiles")
            await person.sees("✗ ")
            assert ("Reading…" in row_of(person, "slow"), "✗ " in row_of(person, "broken")) == (True, True)
        finally:
            may_go_on.set()
        await person.sees("Arrive late")
        assert "gone" not in person.screen


@in_the_app
async def test_a_secret_status_and_a_credential_stay_off_the_board_and_private_text_is_shown(demo, known):
    known("vault", tagged("SECRET", next_step("Move the safe")))
    known("diary", tagged("PRIVATE", next_step("Ring the doctor")))
    known("leaky", next_step(f"Rotate {KEY}"))
    async with opened(demo) as person:
        await person.press("W")
        seen = person.screen
        await person.press("G")
        seen += person.screen
    assert ("Ring the doctor" in seen, "Rotate " in seen, "Its status is SECRET" in seen) == (True, True, True)
    assert ("Move the safe" in seen, KEY[-12:] in seen) == (False, False)


@pytest.mark.parametrize(
    ("section", "first"),
    [
        ("1. Order `cones`\n2. Sweep up", ["Order cones"]),
        ("| Task | Who |\n|---|---|\n| Order cones | Ada |", ["Order cones · Ada"]),
        ("1. —\n\nNothing is planned.", []),
    ],
)
def test_the_next_step_is_one_plain_line(known, section, first):
    studio = known("studio", f"# Status\n\n## Next\n{section}\n")
    assert standing.standing_of(studio.root, studio.workspace.homes).next_steps[:1] == first


def test_the_board_opens_only_outside_a_project_and_only_when_it_has_one(tmp_path, home, known):
    (empty := Folder(tmp_path.resolve() / "empty")).root.mkdir()
    assert not opens_on_the_board(empty.workspace)

    studio = known("studio", next_step("Centre the clay"))
    (plain := Folder(tmp_path.resolve() / "plain")).write("memory-bank/activeContext.md", next_step("Begin"))
    (above := Folder(studio.root.parent)).write("README.md")
    Folder(home).write("todo.md")
    assert [opens_on_the_board(each.workspace) for each in (empty, above, Folder(home))] == [True] * 3
    assert [opens_on_the_board(each.workspace) for each in (studio, Folder(studio.root / "src"), plain)] == [False] * 3


@pytest.mark.parametrize(
    ("name", "is_board"),
    [
        ("algebra/unit-1.pdf", False),
        ("algebra/week-1/Sheet.DOCX", False),
        ("algebra/photo.png", True),
        ("Downloads/invoice.pdf", True),
        ("Desktop/algebra/unit-1.pdf", True),
        ("./invoice.pdf", True),
    ],
)
def test_course_material_opens_on_set_up_unless_it_lies_in_a_catch_all(home, known, name, is_board):
    known("studio", next_step("Centre the clay"))
    Folder(home).write(name)
    assert opens_on_the_board(Folder(home / name.partition("/")[0]).workspace) is is_board


@pytest.mark.parametrize("size", [NARROW, WIDE])
@in_the_app
async def test_started_outside_enter_opens_the_last_project_and_the_folder_is_not_listed_later(known, size):
    known("older", next_step("Sweep up"))
    studio = known("studio", next_step("Centre the clay"))
    async with LaminaApp(Folder(studio.root.parent).workspace, is_outside=True).run_test(size=size) as pilot:
        await (person := Person(pilot)).settle()
        assert (person.at, "Sweep up" in person.screen, "this folder" in person.screen) == ("BoardScreen", True, False)
        await person.press("enter")
        assert (person.at, person.app.services.workspace.root) == ("HomeScreen", studio.root)
    assert [each.root.name for each in other_workspaces(studio.workspace)] == ["older"]


@in_the_app
async def test_the_folder_itself_can_be_set_up_from_the_board(tmp_path, known):
    known("studio", next_step("Centre the clay"))
    (new := Folder(tmp_path.resolve() / "new")).root.mkdir()
    async with LaminaApp(new.workspace, is_outside=True).run_test(size=NARROW) as pilot:
        await (person := Person(pilot)).settle()
        await person.press("up", "enter", "enter", "enter")
    assert "STATUS.md" in new.names()
