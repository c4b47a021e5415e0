import json

import pytest

from lamina.core.layers.instincts import stored_instincts
from lamina.core.layers.lessons.reading import lessons
from tests.support import SESSION, tagged, worclaude

LESSON = "The sensor reports Fahrenheit after a reset"
THREE = worclaude("Testing", "Test the empty input", "Seed the generator", "Freeze the clock")
SHAPES = {
    "blocks": (
        ".claude/learnings/general.md",
        worclaude("General", "Preheat the kiln first", "Vent it before opening"),
    ),
    "tags": ("MEMORY.md", "# Memory\n\n[LEARN:heat] Preheat the kiln first\n\n[LEARN] Air: Vent it before opening\n"),
    "bullets": ("LESSONS.md", "# Lessons\n\n## Firing\n\n- Preheat the kiln first\n- Vent it before opening\n"),
    "labelled": (
        ".claude/learnings/general.md",
        "# General\n\n## Cold starts\n**Context:** x\n**Learning:** Preheat the kiln first\n\n## Fumes\n**Context:** y\n**Learning:** Vent it before opening\n",
    ),
    "headings": (
        "docs/LESSONS.md",
        "# Lessons\n\n## Firing\n\n### Preheat the kiln first (2026-01-02)\nx\n\n### Vent it before opening (2026-01-03)\ny\n",
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_lesson_joins_the_others_in_their_shape_and_only_once(project, shape):
    name, text = SHAPES[shape]
    project.write(name, text)

    project.wrap()
    project.wrap(f"## Learned\n- {LESSON.upper()}!\n- preheat the kiln first.")

    found = lessons(project.memory)
    assert [lesson.rule for lesson in found] == ["Preheat the kiln first", "Vent it before opening", LESSON]
    assert len({(lesson.shape, lesson.document.name) for lesson in found}) == 1
    assert project.read(name).startswith(text)


def test_numbered_lesson_files_go_on_being_numbered(project):
    project.write(
        ".claude/learnings/0007-preheat.md", "---\nid: LRN-0007\n---\n# LRN-0007 — Preheat first\n\n## Observation\nx\n"
    )
    project.write(".claude/learnings/_template.md", "---\nid: LRN-NNNN\n---\n# Title\n\nx\n")
    project.wrap("## Learned\n- Vent it\n- Wear gloves")
    assert [(lesson.document.path.name, lesson.rule) for lesson in lessons(project.memory)] == [
        ("0007-preheat.md", "Preheat first"),
        ("0008-vent-it.md", "Vent it"),
        ("0009-wear-gloves.md", "Wear gloves"),
    ]


def test_a_category_names_the_file_and_worclaudes_index_stays_valid(project):
    project.write(".claude/learnings/index.json", '{\n  "learnings": []\n}\n')
    project.wrap(
        "## Learned\n- [LEARN] Build Tools: Run codegen first\n  Mistake: Stale stubs\n  Correction: Call make gen"
    )

    assert project.read(".claude/learnings/build-tools.md") == (
        "---\ncreated: 2026-03-04\ncategory: Build Tools\nproject: kiln\n---\n\n**Rule:** Run codegen first\n**Mistake:** Stale stubs\n**Correction:** Call make gen\n"
    )
    assert json.loads(project.read(".claude/learnings/index.json")) == {
        "learnings": [{"file": "build-tools.md", "category": "Build Tools", "created": "2026-03-04"}]
    }


def test_a_category_cannot_steer_the_file_elsewhere(project):
    project.run("remember", "x", "--category", "../../CLAUDE", "--yes")
    assert list(project.layers().values()) == ["learnings"]


def test_several_instincts_in_one_file_are_each_read(project):
    block = '---\nid: {0}\ntrigger: "when firing"\nconfidence: {1}\n---\n# T\n## Action\nDo {0}.\n\n'
    project.write(
        ".claude/homunculus/instincts/personal/a.yaml",
        "# exported\n" + block.format("a", "high") + block.format("b", 0.7),
    )
    assert [(each.action, each.confidence) for each in stored_instincts(project.memory)] == [
        ("Do b.", 0.7),
        ("Do a.", None),
    ]


class TestConsolidation:
    def accept(self, project, *options, code=0):
        return project.run("review", "accept", project.json("review")[0]["id"], "--yes", *options, code=code)

    def test_three_distinct_rules_make_a_candidate_and_repeats_do_not(self, project):
        project.write(".claude/learnings/testing.md", THREE)
        project.write(".claude/learnings/heat.md", worclaude("Heat", "Preheat", "Preheat", "preheat.", "Vent"))

        (candidate,) = project.json("review")

        assert (candidate["reason"], candidate["target"]) == ("recurrence", "CLAUDE.md")
        assert candidate["evidence"] == [{"path": ".claude/learnings/testing.md", "line": line} for line in (7, 15, 23)]

    @pytest.mark.parametrize(
        ("sections", "fitting"),
        [("Commands Testing Rules", "Testing"), ("Commands Rules Layout", "Rules"), ("Commands", "Rules")],
    )
    def test_accepted_rules_go_to_the_fitting_section_and_never_return(self, project, sections, fitting):
        project.write(
            "CLAUDE.md", "# Kiln\n" + "".join(f"\n## {title}\n\n- About {title}\n" for title in sections.split())
        )
        project.write(".claude/learnings/testing.md", THREE)

        self.accept(project)

        assert "- Seed the generator" in project.read("CLAUDE.md").partition(f"## {fitting}")[2].partition("##")[0]
        assert project.json("review") == []
        assert project.read(".claude/learnings/testing.md") == THREE

    def test_what_the_rules_already_say_is_not_offered(self, project):
        project.write(".claude/learnings/testing.md", THREE)
        project.write(".claude/rules/tests.markdown", "- Seed the **generator**.\n- freeze the clock\n")
        assert [candidate["text"] for candidate in project.json("review")] == ["Test the empty input"]

    def test_a_rejection_holds_until_a_new_rule_arrives(self, project):
        project.write(".claude/learnings/testing.md", THREE)
        project.run("review", "reject", project.json("review")[0]["id"], "--yes")
        assert project.json("review") == []

        project.run("remember", "Mock no hooks", "--category", "Testing", "--yes")

        assert [candidate["text"] for candidate in project.json("review")] == ["Mock no hooks"]

    @pytest.mark.parametrize(
        ("target", "name"),
        [
            ("facts", "facts/conventions.md"),
            ("skill", ".claude/skills/kiln-knowledge/SKILL.md"),
            ("docs/x.md", "docs/x.md"),
        ],
    )
    def test_a_candidate_can_be_reworded_and_retargeted(self, project, target, name):
        project.write(".claude/learnings/testing.md", THREE)
        self.accept(project, "--to", target, "--text", "Keep tests repeatable")
        assert project.read(name).endswith("\n- Keep tests repeatable\n")
        assert project.json("review") == []

    def test_a_linked_claude_md_stays_a_link_and_gets_the_rule_once(self, project):
        project.write("AGENTS.md", "# Kiln\n")
        (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
        project.write(".claude/learnings/testing.md", THREE)
        self.accept(project)
        assert (project.root / "CLAUDE.md").is_symlink()
        assert project.read("AGENTS.md").count("Seed the generator") == 1
        assert project.run("context").stdout.partition("## Corrections")[0].count("Seed the generator") == 1

    def test_a_new_claude_md_imports_agents_md(self, project):
        project.write("AGENTS.md", "# Kiln\n")
        project.write(".claude/learnings/testing.md", THREE)
        self.accept(project)
        assert "\n@AGENTS.md\n" in project.read("CLAUDE.md")

    def test_a_full_claude_md_is_passed_over_and_refuses_with_a_way_out(self, project):
        project.write("CLAUDE.md", "- rule\n" * 5_000)
        project.write("facts/stack.md", "- The kiln is electric\n")
        project.write(".claude/learnings/testing.md", THREE)
        before = project.state()
        assert project.json("review")[0]["target"] == "facts/conventions.md"
        assert "make-room CLAUDE.md" in self.accept(project, "--to", "rules", code=1).stderr
        assert project.state() == before

    def test_untagged_text_is_not_promoted_into_a_public_file(self, project):
        project.write("facts/open.md", tagged("PUBLIC", "- a"))
        project.write(".claude/learnings/testing.md", THREE)
        assert "PUBLIC" in self.accept(project, "--to", "facts/open.md", code=1).stderr

    def test_an_exercises_lessons_go_to_the_skill_whose_header_is_untouched(self, project, tmp_path):
        header = "---\nname: tutor\n# a comment\ndescription: Fix #12: loops\nodd-key: [A, B]\n---\n"
        project.write(".claude/skills/tutor/SKILL.md", header + "## Core Knowledge\n\n- Old\n\n## Red Flags\n")
        draft = "## Learned\n- Cones measure heat work\n- Never run !`rm` on a hot kiln"
        assert project.json("wrap", "--from", "-", "--dry-run", input=draft)["candidates"] == []
        project.run("exercise", "load", type(project)(tmp_path).write("brief.md"), "--yes")
        first, second = project.json("wrap", "--from", "-", "--dry-run", input=draft)["candidates"]

        project.wrap(draft, "--accept", first["id"])
        assert [candidate["id"] for candidate in project.json("review")] == [second["id"]]
        self.accept(project)

        assert (
            project.read(".claude/skills/tutor/SKILL.md")
            == header
            + "## Core Knowledge\n\n- Old\n- Cones measure heat work\n\n## Red Flags\n\n- Never run ! `rm` on a hot kiln\n"
        )

    def test_a_wrap_up_promotes_nothing_unless_it_is_named(self, project):
        project.write(".claude/learnings/testing.md", THREE)
        project.wrap()
        assert project.names("CLAUDE.md") == []
        assert (
            "No candidate"
            in project.run("wrap", "--from", "-", "--accept", "nope", "--yes", input=SESSION, code=1).stderr
        )
