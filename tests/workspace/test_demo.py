"""The two examples that `lamina demo` opens."""

import os

import pytest

from lamina.core.setup.scratch_demo import scratch_demo
from lamina.core.workspace.recent import other_workspaces
from tests.support import Folder


@pytest.mark.slow
def test_the_developers_project_has_work_to_resume_to_review_and_to_mend():
    with scratch_demo("developer") as workspace:
        project = Folder(workspace.root)

        assert [each["branch"] for each in project.json("work")] == ["vat-rounding", "csv-export"]
        assert "assert 52 == 53" in project.run("context").stdout
        assert [each["reason"] for each in project.json("review")] == ["correction"]
        assert [each["check"] for each in project.json("doctor") if each["severity"] != "note"] == ["drift"]
        assert [each.root.name for each in other_workspaces(workspace)] == ["python-course"]


def test_the_demo_has_the_users_settings_and_leaves_nothing_behind(home):
    Folder(home).write("lamina/config.toml", settings := 'theme = "nord"\n')
    files, environment = set(home.rglob("*")), dict(os.environ)

    with scratch_demo("course") as workspace:
        assert workspace.root.name == "python-course"
        assert workspace.homes.config_file.read_text() == settings
        assert all(each.is_relative_to(workspace.root.parent) for each in workspace.homes)

    assert not workspace.root.parent.exists()
    assert (set(home.rglob("*")), dict(os.environ)) == (files, environment)


def test_the_developers_project_can_be_kept(project):
    kept = project.json("demo", "--example", "developer", "--into", project.root / "kept")

    assert kept == {"path": str(project.root / "kept")}
    assert "def test_half_a_cent" in project.read("kept/tests/test_totals.py")
