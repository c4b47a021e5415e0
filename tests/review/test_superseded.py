"""Text that is marked as superseded means the same to every part of Lamina."""

import pytest

from tests.doctor_support import findings, places


@pytest.mark.parametrize("line", ["[SUPERSEDED 2026-01-01] The API uses port 3000", "~~Use yarn~~ (superseded)"])
def test_a_marked_line_is_found_at_the_very_end_of_a_file(project, line):
    project.write("CLAUDE.md", f"# Rules\n\n- Vent the kiln\n- {line}\n")
    assert places(project, "superseded") == [("CLAUDE.md", 4)]
    assert not {"3000", "yarn"} & set(project.run("context").stdout.replace("~", " ").split())


OLD, NEW = "The zebra listens on port 3000", "The okapi is fast"
MARKED = [
    f"- [SUPERSEDED 2026-01-01] {OLD}\n- {NEW}",
    f"- [Superseded] Ports\n  - {OLD}\n- {NEW}",
    f"1. (obsoleto) {OLD}\n2. {NEW}",
    f"- ~~{OLD}~~ (superseded)\n- {NEW}",
    f"- ~~[SUPERSEDED 2026-01-01] {OLD}~~\n- {NEW}",
    f"## [SUPERSEDED 2026-01-01] Ports\n\n- {OLD}\n\n## Now\n\n- {NEW}",
    f"[SUPERSEDED 2026-01-01] {OLD}.\n{NEW}.",
    f"{NEW}.\n[SUPERSEDED 2026-01-01] As we know,\n{OLD.lower()}.",
]


@pytest.mark.parametrize("text", MARKED)
def test_the_context_search_the_gate_and_the_doctor_agree_on_what_is_superseded(project, text):
    project.write("facts/a.md", f"{text}\n")

    for context in (project.run("context").stdout, project.run("context", "--about", "zebra okapi").stdout):
        assert ("3000" in context, NEW in context) == (False, True)
    assert [[hit["superseded"] for hit in project.json("search", word)] for word in ("zebra", "okapi")] == [
        [True],
        [False],
    ]
    assert project.json("remember", OLD.replace("3000", "8080"), "--to", "facts", "--dry-run")["warnings"] == []
    project.run("doctor", "--fix", "--yes")
    assert ("3000" in project.read("facts/a.md"), NEW in project.read("facts/a.md")) == (False, True)
    assert "3000" in project.read(".lamina/archive/superseded.md")


@pytest.mark.parametrize(
    "text", ["- [Superseded zebras](https://example.com)", "```\n[SUPERSEDED 2026-01-01] zebra\n```"]
)
def test_a_link_or_an_example_is_no_mark(project, text):
    project.write("facts/a.md", f"{text}\n")
    assert (findings(project, "superseded"), "zebra" in project.run("context").stdout) == ([], True)


def test_a_lesson_under_a_superseded_heading_is_not_offered(project):
    lessons = "".join(f"[LEARN:zoo] Correction: never feed the {each} twice\n" for each in ("zebra", "okapi"))
    project.write(".claude/learnings/lessons.md", f"# Lessons\n\n## Old\n\n{lessons}")
    assert project.json("review")
    project.write(".claude/learnings/lessons.md", f"# Lessons\n\n## [SUPERSEDED 2026-03-01] Old\n\n{lessons}")
    assert project.json("review") == []
