import pytest

from lamina.core.layers.exercise import active_exercise
from lamina.core.workspace.layer import Layer
from tests.support import CHECKOUT, Folder


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("preset", ["project", "tutor"])
def test_init_writes_the_layout_once_and_can_be_undone(project, preset, language):
    options = ("--preset", preset, "--language", language, "--yes")
    project.run("init", *options)

    assert set(project.layers().values()) == {"status", "facts", "rules", *(["skill"] if preset == "tutor" else [])}
    for word in ("STATUS.md", "journal/", "[LEARN]"):
        assert word in project.read("CLAUDE.md")
    assert project.run("ls").stderr == ""
    assert project.json("init", *options)["changes"] == []
    project.run("undo", "--yes")
    assert project.state() == {}


@pytest.mark.parametrize("language", ["en", "es"])
def test_the_tutors_bootstrap_is_ten_lines_with_two_modes(project, language):
    project.run("init", "--preset", "tutor", "--language", language, "--yes")
    bootstrap = project.read("PROJECT.md")
    assert len(bootstrap.splitlines()) == 10
    assert "PRODUCTION" in bootstrap
    assert "`kiln-tutor`" in bootstrap


def test_init_adds_to_what_is_there_and_duplicates_no_layer(project):
    own = {
        "CLAUDE.md": "# Mine\r\n",
        "docs/status.md": "s",
        "docs/journal/2026-03-01.md": "j",
        "memory-bank/techContext.md": "f",
        "LESSONS.md": "- l",
    }
    for name, text in own.items():
        project.write(name, text)

    project.run("init", "--yes")

    assert set(project.names()) - set(own) == {".lamina/config.toml", ".lamina/.gitignore"}
    assert all(project.read(name).startswith(text) for name, text in own.items())
    assert "`docs/status.md`" in project.read("CLAUDE.md")


def test_a_full_claude_md_gets_its_instructions_beside_it(project):
    project.write("CLAUDE.md", text := "- rule\n" * 4_990)
    project.run("init", "--yes")
    assert project.read("CLAUDE.md") == text
    assert "[LEARN]" in project.read(".claude/rules/memory.md")


def test_the_demo_fills_every_pane_and_follows_todays_date(project, now):
    now.passes(days=400)
    demo = Folder(project.root / "demo")
    project.run("demo", "--into", demo.root)

    assert {"status", "exercise", "skill", "learnings", "journal", "facts", "archive"} <= set(demo.layers().values())
    assert {candidate["reason"] for candidate in demo.json("review")} == {
        "correction",
        "journals",
        "exercise",
        "recurrence",
    }
    assert demo.memory.documents(Layer.JOURNAL)[-1].path.name == "2027-04-07-session-9.md"
    assert active_exercise(demo.memory).title == "Recursion"
    assert len(demo.json("wrap", "--dry-run")["draft"]["shipped"]) == 2
    assert not any("<<" in demo.read(name) for name in demo.layers())


def test_no_packaged_file_could_be_taken_for_this_projects_memory():
    assert [name for name in Folder(CHECKOUT).layers() if name.startswith(("core/", "tests/"))] == []
