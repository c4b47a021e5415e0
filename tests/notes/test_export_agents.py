"""The rules as a block of AGENTS.md."""

import pytest

from tests.doctor_support import findings
from tests.support import KEY, SESSION, tagged


class TestExport:
    RULES = (
        "# Kiln\n\nThis file guides Claude Code.\n\n@docs/more.md\n\n## Style\n\n- Use tabs\n- Run `/review` before a commit\n"
        f"- The key is {KEY}\n\n## Subagents\n\n- Use three\n\n## Testing\n\n- Ask Claude\n"
    )

    def test_only_neutral_rules_go_into_the_block_and_the_rest_of_the_file_stays(self, project):
        project.write("CLAUDE.md", self.RULES)
        project.write("CLAUDE.local.md", "- Call me Mia\n")
        project.write(".claude/rules/pay.md", tagged("PRIVATE", "- Salaries"))
        project.write(".claude/rules/sql.md", "---\npaths: '*.sql'\n---\n- Use upper case\n")
        project.write("AGENTS.md", "# Ours\r\n\r\nKeep this.\r\n")

        project.run("export", "agents", "--yes")

        own, _, block = project.read("AGENTS.md").partition("<!-- lamina:agents:begin")
        assert own == "# Ours\r\n\r\nKeep this.\r\n\r\n"
        assert block.partition("-->")[2].replace("\r\n", "\n") == (
            "\n\nSee [docs/more.md](docs/more.md).\n\n## Style\n\n- Use tabs\n- The key is [masked]\n\nFor files that match `*.sql`:\n\n- Use upper case\n\n<!-- lamina:agents:end -->\n"
        )
        assert project.json("export", "agents", "--yes")["changes"] == []

    def test_the_doctor_keeps_the_block_current(self, project):
        project.write("CLAUDE.md", "- Indent with tabs\n")
        project.run("export", "agents", "--yes")
        assert findings(project) == []
        project.write("CLAUDE.md", "- Indent with spaces\n")
        project.run("doctor", "--fix", "--yes")
        assert [word for word in ("tabs", "spaces") if word in project.read("AGENTS.md")] == ["spaces"]

    def test_one_file_under_two_names_is_left_alone(self, project):
        project.write("AGENTS.md", "- Use tabs\n")
        (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
        assert project.json("export", "agents", "--yes")["changes"] == []


def test_the_export_leaves_out_only_the_piece_that_is_for_claude_and_says_so(project):
    project.write("docs/style.md")
    project.write(
        "CLAUDE.md",
        "# P\n\n- Testing\n  - Run pytest first\n  - Ask a subagent\n    to review\n  - Keep coverage up\n"
        "- Use the anthropic SDK\n- Commit as in @docs/style.md\n- Data is in /Users/ana/data\n\n"
        "## Commands\n\n```sh\nmake test\nclaude -p hi\n```\n",
    )
    report = project.json("export", "agents", "--yes")
    assert (
        "- Testing\n  - Run pytest first\n  - Keep coverage up\n- Use the anthropic SDK\n"
        "- Commit as in [docs/style.md](docs/style.md)\n\n## Commands\n\n```sh\nmake test\n```\n"
    ) in project.read("AGENTS.md")
    assert [(each["line"], "4 lines" in each["message"]) for each in report["warnings"]] == [(5, True)]


@pytest.mark.parametrize("level", ["PRIVATE", "SECRET", "PUBLIK"])
@pytest.mark.parametrize("lines", [1, 300], ids=["copied", "pointed to"])
def test_rules_that_are_restricted_after_the_export_go_no_further_and_the_doctor_takes_them_out(project, level, lines):
    rules = "# Zebra pay\n\n- Use tabs\n" + "".join(f"- The zebra earns {number}\n" for number in range(lines))
    project.write("CLAUDE.md", "@AGENTS.md\n\n- Use tabs\n")
    project.write(".claude/rules/pay.md", rules)
    project.commit("Start")
    project.git("config", "user.name", "Ana")
    project.git("config", "user.email", "ana@example.com")
    project.run("export", "agents", "--yes")
    assert "Zebra" in project.read("AGENTS.md")

    project.write(".claude/rules/pay.md", f"---\nsensitivity: {level}\n---\n{rules}")

    assert "zebra" not in project.run("context").stdout.lower()
    assert "AGENTS.md" not in project.wrap(SESSION, "--commit")["commit"]["paths"]
    assert [each["severity"] for each in findings(project, "sensitivity") if each["path"] == "AGENTS.md"] == ["error"]
    project.run("doctor", "--fix", "--yes", code=(0, 1))
    assert ("zebra" in project.read("AGENTS.md").lower(), "Use tabs" in project.read("AGENTS.md")) == (False, True)


@pytest.mark.parametrize("name", ["AGENTS.md", "agents.md"])
def test_superseding_a_rule_changes_only_that_rule_in_the_export(project, name):
    project.write(
        "CLAUDE.md", "- The API listens on port 80\n\n## Staging\n\n- The API listens on port 80 in staging\n"
    )
    project.write(name, "# Ours\n")
    project.run("export", "agents", "--yes")

    project.run("remember", "The API listens on port 3000", "--to", "rules", "--supersede", "--yes")

    assert "- The API listens on port 3000\n" in project.read(name)
    assert project.json("export", "agents", "--yes")["changes"] == []
