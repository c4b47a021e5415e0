import pytest

import lamina
from tests.support import SESSION


def test_a_program_can_wrap_up_search_and_undo(project):
    opened = lamina.open_workspace(project.root)
    planned = opened.plan_wrap_up(SESSION)
    assert isinstance(planned, lamina.ChangeSet)
    assert ("STATUS.md", "create") in [(diff.path, diff.action) for diff in planned.diffs]
    assert project.state() == {}

    change_id = opened.apply(planned)
    assert opened.search("thermocuople", layer="status")[0].path == "STATUS.md"
    assert "Calibrate" in opened.context(budget=500).text
    applied = project.state()

    opened.undo(change_id)
    assert project.state() == {}
    opened.redo()
    assert project.state() == applied


def test_a_stale_plan_is_a_conflict_that_can_be_merged(project):
    opened = lamina.open_workspace(project.root)
    planned = opened.plan_wrap_up(lamina.Draft(next=["Order cones"]))
    project.write("STATUS.md", "Written meanwhile\n")

    with pytest.raises(lamina.Conflict) as conflict:
        opened.apply(planned)
    opened.apply(conflict.value.merged())

    assert "Written meanwhile" in project.read("STATUS.md")
    assert "Order cones" in project.read("STATUS.md")


def test_mistakes_are_user_errors(project):
    with pytest.raises(lamina.UserError, match="does not exist"):
        lamina.open_workspace(project.root / "nowhere")
    with pytest.raises(lamina.UserError, match="no layer"):
        lamina.open_workspace(project.root).search("x", layer="nope")


def test_every_exported_name_exists():
    assert all(getattr(lamina, name).__name__ == name for name in lamina.__all__)
