"""A claude.ai export's Project starts a course."""

import json
import zipfile

import pytest

from tests.support import KEY
from tests.tui.driver import in_the_app, opened

ALGEBRA = {
    "uuid": "p1",
    "name": "Álgebra",
    "prompt_template": "Explica cada paso con un ejemplo, y no des la solución de los ejercicios.",
    "docs": [{"filename": "../CLAUDE.md", "content": f"El rango. {KEY}"}, {"filename": "scan.pdf", "content": ""}],
}
MEMORIES = {
    "conversations_memory": "Marta vive en Soria.",
    "project_memories": {"p1": "Va por el tema 3.", "p2": "Hornea pan."},
    "memory_files": [{"path": "/me.md", "content": "Trabaja de noche."}],
}


@pytest.fixture
def export(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
        archive.writestr("projects/p1.json", json.dumps(ALGEBRA))
        archive.writestr("projects/p2.json", json.dumps({"uuid": "p2", "name": "Pan", "docs": None}))
        archive.writestr("memories.json", json.dumps([MEMORIES]))
    return str(path)


def test_a_project_becomes_a_course_in_one_change_with_its_memories_personal(project, export):
    project.git("init")
    assert "Pan (p2)" in project.json("init", "--from", export, "--yes", code=1)["error"]
    project.run("init", "--from", export, "--project", "algebra", "--yes")

    assert all(words in project.read("PROJECT.md") for words in ("Eres mi tutor", ALGEBRA["prompt_template"]))
    assert project.names("material/*") == ["material/doc-CLAUDE.md"] and KEY not in project.read(
        "material/doc-CLAUDE.md"
    )
    personal = project.read("CLAUDE.local.md")
    assert all(words in personal for words in ("Soria", "de noche", "tema 3")) and "Hornea" not in personal
    assert project.git("check-ignore", "CLAUDE.local.md") and "Soria" not in project.piped("context").stdout
    assert project.json("init", "--from", export, "--project", "p1", "--yes")["changes"] == []
    assert len(project.json("history")) == 1


def test_only_the_projects_own_memory_can_be_shared(project, export):
    project.run("init", "--from", export, "--project", "p1", "--share-memory", "--yes")
    assert "tema 3" in project.read("PROJECT.md") and "Soria" not in project.read("PROJECT.md")


@pytest.mark.slow
@in_the_app
async def test_the_set_up_dialog_starts_from_an_export(project, export):
    async with opened(project) as person:
        await person.sees("claude.ai")
        await person.press(*["down"] * 5, "enter")
        await person.type(export)
        await person.press("ctrl+s")
        await person.sees("2 documents")
        await person.press("enter")
        await person.sees("Start from Álgebra")
        await person.press("enter")
        await person.until(lambda: project.names("material/*"))
