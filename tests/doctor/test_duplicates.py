"""Statements that repeat or contradict one another."""

from tests.doctor_support import findings, mend, places
from tests.support import worclaude

GLAZES = ("celadon", "shino", "tenmoku", "chun", "oribe", "kaki", "nuka", "ash")
SIEVING = "".join(f"- Sieve the {each} glaze twice before it is used\n" for each in GLAZES)


class TestAgreement:
    def test_a_contradiction_across_layers_is_one_finding_that_a_person_settles(self, project):
        project.write("CLAUDE.md", "- The API listens on port 8080\n- Be brief\n")
        project.write("facts/stack.md", "- The API listens on port 3000\n")
        project.write(".claude/learnings/api.md", worclaude("API", "The API listens on port 9000"))
        (finding,) = findings(project)
        assert (finding["check"], len(finding["related"])) == ("contradiction", 3)
        assert project.json("doctor", "--fix", "--yes")["changes"] == []

        mend(project, "contradiction", next(n for n, fix in enumerate(finding["fixes"], 1) if "3000" in fix["title"]))

        assert (project.read("CLAUDE.md"), project.names(".claude/**/*"), findings(project)) == ("- Be brief\n", [], [])

    def test_lines_that_lean_on_their_headings_or_scopes_do_not_contradict(self, project):
        project.write("CLAUDE.md", "## Components\n\n- At most 150 lines\n\n## Hooks\n\n- At most 200 lines\n")
        for name, width in (("py", 88), ("go", 120)):
            project.write(
                f".claude/rules/{name}.md", f"---\npaths: '*.{name}'\n---\n- Wrap source lines at {width} columns\n"
            )
        assert findings(project) == []

    def test_a_duplicate_is_merged_into_the_layer_that_is_read_most(self, project):
        project.write("CLAUDE.md", f"- Run the migrations before the tests.\n{SIEVING}")
        project.write("facts/conventions.md", f"- Be brief\n- Always run migrations before tests\n{SIEVING}")
        assert places(project, "duplicate") == [("facts/conventions.md", 2)]
        mend(project, "duplicate")
        assert project.read("facts/conventions.md") == "- Be brief\n"

    def test_all_that_one_file_repeats_is_one_finding_and_a_scoped_copy_is_none(self, project):
        for name in ("CLAUDE.md", "facts/conventions.md", "web/CLAUDE.md"):
            project.write(name, f"{SIEVING}- {name}\n")
        assert places(project, "duplicate") == [("facts/conventions.md", 1)]
        mend(project, "duplicate")
        assert project.read("facts/conventions.md") == "- facts/conventions.md\n"

    def test_a_repeat_costs_nothing_in_files_that_are_only_listed(self, project):
        for name in ("CLAUDE.md", "memory-bank/techContext.md", "memory-bank/systemPatterns.md"):
            project.write(name, SIEVING)
        assert places(project, "duplicate") == []

    def test_a_line_or_two_that_files_share_is_not_worth_a_finding(self, project):
        for name in ("CLAUDE.md", "facts/conventions.md"):
            project.write(name, "- Run the migrations before the tests\n- Sieve each glaze twice\n")
        assert findings(project) == []

    def test_lessons_that_share_only_a_title_are_both_kept(self, project):
        text = "".join(
            f"## The relay stuck again\n\n**Cause:** {each}\n**Fix:** clean it\n\n" for each in ("dust", "rust")
        )
        project.write("LESSONS.md", f"# Lessons\n\n{text}")
        assert findings(project) == []

    def test_a_hooks_repeats_are_retired_at_once(self, project):
        project.write(
            ".claude/learnings/heat.md",
            worclaude("Heat", "Preheat the kiln", "Vent the room", "Preheat the kiln", "Vent the room"),
        )
        project.run("doctor", "--fix", "--yes")
        assert project.read(".claude/learnings/heat.md") == worclaude("Heat", "Preheat the kiln", "Vent the room")

    def test_a_lesson_beside_its_own_promotion_is_no_duplicate(self, project):
        project.write(
            ".claude/learnings/testing.md",
            worclaude("Testing", "Test the empty input", "Seed the generator", "Freeze the clock"),
        )
        project.run("review", "accept", project.json("review")[0]["id"], "--yes")
        assert findings(project) == []

    def test_text_that_is_marked_as_superseded_leaves_the_context_and_then_the_file(self, project):
        project.write("CLAUDE.md", "- [SUPERSEDED 2026-01-05] Deploy by FTP\n- Be brief\n")
        project.write("facts/old.md", "---\nstatus: superseded\n---\n- Deploy by pigeon\n")
        assert places(project, "superseded") == [("CLAUDE.md", 1), ("facts/old.md", 1)]
        assert "Deploy" not in project.run("context").stdout

        project.run("doctor", "--fix", "--yes")

        assert project.read("CLAUDE.md") == "- Be brief\n"
        assert "Deploy by FTP" in project.read(".lamina/archive/superseded.md")

    def test_a_superseded_fact_that_came_back_is_noticed_unless_it_was_brought_back(self, project):
        project.write("facts/stack.md", "- The API listens on port 8080\n")
        for port in (3000, 8080):
            project.run("remember", f"The API listens on port {port}", "--supersede", "--yes")
        assert findings(project) == []
        project.write("CLAUDE.md", "- The API listens on port 3000\n")
        assert places(project, "superseded") == [("CLAUDE.md", 1)]


def test_a_second_file_of_lessons_and_an_owners_record_of_old_plans_are_no_findings(project):
    for name in ("LEARNINGS.md", "docs/LEARNINGS.md"):
        project.write(name, f"# Lessons\n\n{SIEVING}")
    project.write("STATUS.md", "- (Superseded 2026-01-05) Deploy by FTP\n- [SUPERSEDED 2026-01-06] Fire on Sundays\n")
    assert [(each["check"], each["line"]) for each in findings(project)] == [("superseded", 2)]
