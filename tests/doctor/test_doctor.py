"""The doctor as a whole: its verdict, dismissals and the overview."""

from tests.doctor_support import findings
from tests.support import SESSION


def test_a_project_kept_with_lamina_is_healthy_and_looking_writes_nothing(project):
    project.commit("Start")
    project.run("init", "--yes")
    project.wrap(SESSION)
    before = project.state()
    assert (findings(project), project.state()) == ([], before)


def test_a_dismissal_outlasts_edits_travels_with_the_project_and_can_be_undone(project, monkeypatch, tmp_path):
    project.write("CLAUDE.md", "@gone.md\n")
    (finding,) = project.json("doctor", code=1)
    project.run("doctor", "dismiss", finding["id"], "--yes")
    project.write("CLAUDE.md", "# Kiln\n\n@gone.md\n")
    monkeypatch.setenv("LAMINA_HOME", str(tmp_path / "another machine"))

    assert (project.json("doctor"), len(project.json("doctor", "--dismissed"))) == ([], 1)
    project.run("doctor", "dismiss", finding["id"], "--undo", "--yes")
    project.run("doctor", code=1)


def test_strict_fails_on_a_warning(project):
    project.write("CLAUDE.md", "See [the wiring](docs/wiring.md).\n")
    assert "CLAUDE.md:1: warning" in project.run("doctor").stdout
    project.run("doctor", "--strict", code=1)


def test_the_overview_counts_what_is_loaded_and_keeps_a_sample_a_day(project, now):
    project.write("CLAUDE.md", "x" * 349 + "\n")
    project.write(".claude/rules/scoped.md", "---\npaths: a\n---\n" + "x" * 3_500)
    project.write("STATUS.md", "one two\n")
    project.write("journal/2026-03-04.md", "a b c d e f\n")
    project.run("doctor", "overview")
    now.passes(days=1)
    project.write("CLAUDE.md", "x" * 699 + "\n")

    samples = project.json("doctor", "overview")

    assert [(each["day"], each["tokens"]["rules"], each["ratio"]) for each in samples] == [
        ("2026-03-04", 100, 3),
        ("2026-03-05", 200, 3),
    ]
