"""What the doctor says about budgets, and when an addition is refused."""

import pytest

from tests.doctor_support import DESCRIBED, findings, mend, numbered, orders, places, table

HEAVY = orders(800)
OWN = ".lamina/config.toml"


class TestTheRules:
    @pytest.mark.parametrize(
        "files",
        [
            {"CLAUDE.md": numbered(153)},
            {"CLAUDE.md": numbered(230)},
            {"CLAUDE.md": orders(400)},
            {"CLAUDE.md": f"- Be brief\n<!--\n{HEAVY}-->\n"},
            {"CLAUDE.md": "- Be brief\n", "AGENTS.md": HEAVY},
            {"CLAUDE.md": "See `@docs/all.md`\n", "docs/all.md": HEAVY},
            {".claude/rules/vents.md": f"---\npaths: [src/**]\n---\n{HEAVY}"},
            {"server/CLAUDE.md": HEAVY},
        ],
    )
    def test_lines_and_text_that_no_start_pays_for_are_no_finding(self, project, files):
        for name, text in files.items():
            project.write(name, text)
        assert findings(project, "budget") == []

    @pytest.mark.parametrize(
        "files",
        [
            {"CLAUDE.md": numbered(158, 390)},
            {"CLAUDE.md": "@docs/a.md\n", "docs/a.md": "See @b.md\n", "docs/b.md": f"@a.md\n{HEAVY}"},
            {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": HEAVY},
            {"CLAUDE.md": "- Be brief\n", **{f".claude/rules/{n}.md": numbered(10, 400) for n in range(10)}},
        ],
    )
    def test_all_that_loads_at_the_start_is_one_error(self, project, files):
        for name, text in files.items():
            project.write(name, text)
        (finding,) = findings(project, "budget")
        assert (finding["path"], finding["severity"]) == ("CLAUDE.md", "error")
        assert "tokens at every start" in finding["message"]

    def test_a_file_with_two_names_is_paid_for_once_and_one_outside_is_not_read(self, project, tmp_path):
        project.write("AGENTS.md", orders(400) + f"@{tmp_path / 'outside.md'}\n@CLAUDE.md\n@AGENTS.md\n")
        (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
        (tmp_path / "outside.md").write_text(HEAVY)
        assert findings(project, "budget") == []

    def test_rules_within_the_budget_are_reported_if_much_is_reference_and_the_fix_moves_only_that(self, project):
        project.write("CLAUDE.md", f"## Vents\n\n{orders(250)}\n## Cones\n\n{table(300)}")
        assert [each["severity"] for each in findings(project, "budget")] == ["warning"]

        mend(project, "budget")

        assert orders(250) in project.read("CLAUDE.md") and table(300) in project.read("docs/agent/cones.md")
        assert findings(project, "budget", "link", "ghost") == []

    def test_the_doctor_opens_with_what_claude_pays(self, project):
        project.write("CLAUDE.md", "@docs/a.md\n<!-- free -->\n@gone.md\n")
        project.write("docs/a.md", "x" * 3_499 + "\n")
        project.write("STATUS.md", "## State\n\n- Firing weekly\n")
        first, second = project.run("doctor", code=1).output.splitlines()[:2]
        assert first == "Claude pays about 1,006 tokens at every start: imports 1,000, rules 6."
        assert second.startswith("CLAUDE.md:3: error")

        project.run("connect", "--yes")
        sent = project.json("context", "--for", "start")["tokens"]
        assert f"Lamina's context {sent:,}" in project.run("doctor", code=1).stderr

    @pytest.mark.parametrize(
        ("files", "code", "warnings"),
        [
            ({"CLAUDE.md": numbered(300)}, 0, []),
            ({"CLAUDE.md": "@docs/a.md\n", "docs/a.md": HEAVY}, 0, ["budget"]),
            ({"CLAUDE.md": HEAVY}, 1, ["budget"]),
            ({"CLAUDE.md": HEAVY, OWN: "[budgets]\nrules_tokens = 20000\n"}, 0, []),
            ({"CLAUDE.md": numbered(200), OWN: "[budgets]\nrules_lines = 200\n"}, 1, ["budget"]),
        ],
    )
    def test_one_more_rule_is_refused_only_by_a_file_that_is_itself_over(self, project, files, code, warnings):
        for name, text in files.items():
            project.write(name, text)
        report = project.json("remember", "Wedge clay twice", "--to", "rules", "--yes", code=code)
        assert [each["check"] for each in report["warnings"]] == warnings
        assert ("Wedge" in project.read("CLAUDE.md")) is (code == 0)


class TestBudgets:
    @pytest.mark.parametrize(
        ("config", "name", "text", "severity", "line"),
        [
            ("[budgets]\nrules_lines = 200", "CLAUDE.md", numbered(230), "error", 201),
            ('preset = "tutor"', ".claude/skills/a/SKILL.md", DESCRIBED + numbered(998), "error", 1001),
            ("[budgets]\nskill_lines = 50", ".claude/skills/a/SKILL.md", DESCRIBED + numbered(50), "error", 51),
            ("[budgets]\nfacts_bytes = 4100", "facts/stack.md", numbered(10, 991), "warning", 5),
            ("", "STATUS.md", numbered(1700), "warning", 1334),
        ],
    )
    def test_each_names_the_first_line_beyond_it(self, project, config, name, text, severity, line):
        project.write(OWN, config)
        project.write(name, text)
        (finding,) = findings(project, "budget")
        assert (finding["severity"], finding["line"]) == (severity, line)

    @pytest.mark.parametrize(
        ("name", "text"),
        [
            (".claude/skills/a/SKILL.md", DESCRIBED + numbered(1200)),
            ("facts/stack.md", numbered(10, 991)),
            ("STATUS.md", numbered(1400)),
            ("memory/MEMORY.md", numbered(230)),
        ],
    )
    def test_a_near_miss_or_a_file_that_is_read_on_demand_is_no_finding(self, project, name, text):
        project.write(name, text)
        assert findings(project, "budget") == []

    @pytest.mark.parametrize(
        ("text", "lines"),
        [
            (numbered(200), []),
            (numbered(201), [201]),
            (numbered(60, 490), [51]),
            ("---\na: b\n---\n<!-- c -->\n" + numbered(201), [205]),
        ],
    )
    def test_the_memory_index_names_the_first_line_that_claude_will_not_load(self, project, text, lines):
        index = project.workspace.homes.claude_project(project.root) / "memory" / "MEMORY.md"
        project.write(index, text)
        assert [(each["line"], each["severity"]) for each in findings(project)] == [(line, "error") for line in lines]

    def test_an_exercise_over_its_share(self, project):
        project.write(".lamina/config.toml", '[paths]\nexercise = "rag"\n')
        project.write("rag/book.md", "word " * 20_000)
        assert places(project, "budget") == [("rag/book.md", 1)]

    @pytest.mark.parametrize("order", [1, -1])
    def test_a_bloated_status_loses_its_oldest_sections_to_the_archive(self, project, order):
        sessions = [f"## 2026-02-{day:02}\n\n### Next\n\n" + f"day{day} " * 300 + "\n\n" for day in range(1, 21)]
        project.write("STATUS.md", "# Kiln\n\n" + "".join(sessions[::order]) + "## Next steps\n\n- Order cones\n")

        project.run("doctor", "--fix", "--yes")

        assert (
            project.read("STATUS.md")
            == "# Kiln\n\n" + "".join(sessions[10:][::order]) + "## Next steps\n\n- Order cones\n"
        )
        assert all(each.strip() in project.read(".lamina/archive/retired/2026-03-status.md") for each in sessions[:10])
        assert findings(project, "budget") == []

    def test_a_generated_status_has_no_fix(self, project):
        project.write("STATUS.md", "<!-- Generated by a script. Do not edit. -->\n\n## Done\n\n" + numbered(1700))
        assert findings(project, "budget")[0]["fixes"] == []
