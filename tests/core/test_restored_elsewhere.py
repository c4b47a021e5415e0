import shutil

import pytest

from tests.support import Folder, tagged


@pytest.mark.parametrize("name", ["kiln", "pottery"])
def test_a_project_on_a_new_disk_is_not_taken_for_its_public_repository(project, tmp_path, name):
    project.write("memory/knowledge/celadon.md", tagged("PUBLIC", "A green glaze."))
    project.run("init", "--yes")
    project.run("remember", "The rent goes up", "--sensitivity", "PRIVATE", "--yes")
    project.run("publish", tmp_path / "public", "--yes")
    project.write("STATUS.md", "# Edited by hand\n")
    history = project.json("history")

    restored = Folder(shutil.copytree(project.root, tmp_path.resolve() / "new" / name))
    for gone in (project.root, tmp_path / "public"):
        shutil.rmtree(gone)

    assert restored.json("history") == history
    assert "PRIVATE" in restored.run("note").stdout
