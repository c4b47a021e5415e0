import json

import pytest

from tests.doctor_support import findings, mend, places
from tests.support import Folder
from tests.tui.driver import NARROW, in_the_app, opened

LOCAL = ".claude/settings.local.json"


def point(project, folder, settings=LOCAL):
    project.write(settings, json.dumps({"autoMemoryDirectory": str(folder)}))


@pytest.fixture
def index(project, home):
    point(project, "~/moved")
    return Folder(home).write("moved/MEMORY.md", "- The glaze comes from zanzibar\n")


def test_the_folder_is_followed_only_once_its_fix_is_chosen(project, index):
    project.run("doctor", "--fix", "--yes", code=(0, 1))
    assert not project.layers() and places(project, "setup") == [(LOCAL, 1)]

    mend(project, "setup")
    assert project.layers() == {str(index): "personal"} and not findings(project, "setup")
    assert "zanzibar" not in project.piped("search", "glaze", code=(0, 1)).output

    project.run("undo", "--yes")
    assert not project.layers()


def test_allowing_holds_for_one_folder_in_one_project(project, home, index):
    project.run("allow", index.parent, "--yes")
    assert str(index) in project.layers()

    clone = Folder(home / "clone")
    point(clone, index.parent, ".claude/settings.json")
    assert not clone.layers() and places(clone, "setup") == [(".claude/settings.json", 1)]

    point(project, Folder(home).write("diary/monday.md").parent)
    assert not project.layers() and findings(project, "setup")

    project.run("allow", index.parent, "--undo", "--yes")
    point(project, index.parent)
    assert not project.layers()


def test_a_folder_in_the_project_brings_no_link_with_it(project, home):
    project.git("init", "--quiet")
    project.write(".gitignore", "auto/\n")
    point(project, project.root / "auto")
    project.run("allow", project.root / "auto", "--yes")  # before Claude has made it
    project.write("auto/MEMORY.md")
    (project.root / "auto" / "diary.md").symlink_to(Folder(home).write("diary.md"))
    assert project.layers() == {"auto/MEMORY.md": "personal"}


def test_a_folder_that_holds_the_project_is_refused(project):
    point(project, project.root.parent)
    assert "holds the whole project" in project.run("allow", project.root.parent, "--yes", code=1).output


@pytest.mark.parametrize("value", ["relative/folder", "/a\0b", "/\ud800", ""])
def test_a_value_that_names_no_folder_is_passed_over(project, value):
    point(project, value)
    assert not project.layers() and not findings(project, "setup")


@in_the_app
async def test_the_doctor_in_the_app_allows_it(project, index):
    project.write("STATUS.md")
    async with opened(project, NARROW) as person:
        await person.press("d")
        assert "moves Claude's auto memory" in person.screen
        await person.press("f", "enter")
        assert person.app.services.memory.has(str(index))
