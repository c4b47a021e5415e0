import shutil

from tests.support import Folder
from tests.tui.driver import in_the_app, opened


@in_the_app
async def test_the_switcher_attaches_data_whose_project_is_gone(project, tmp_path):
    (gone := Folder(tmp_path.resolve() / "gone")).root.mkdir()
    gone.run("remember", "The rent is 900", "--sensitivity", "PRIVATE", "--yes")
    shutil.rmtree(gone.root)
    project.write("STATUS.md", "# Status\n")

    async with opened(project) as person:
        await person.press("W")
        await person.sees("1 private note")
        await person.press("enter", "enter")

    assert [each["title"] for each in project.json("note")] == ["The rent is 900"]
