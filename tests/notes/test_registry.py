import pytest

from tests.doctor_support import findings
from tests.notes_support import note, remember

PROFILE = "memory/agent/potter/CLAUDE.md"


@pytest.fixture(autouse=True)
def blocks(project):
    project.write(".claude/skills/glaze/SKILL.md", "---\nname: glaze-tutor\n---\n")
    project.write(
        ".claude/agents/reviewer.md",
        "---\nname: reviewer\ntools: Read, Bash(git *), docker\nskills: [glaze-tutor, plug:in]\n---\n",
    )
    project.write(".mcp.json", '{"mcpServers": {"kiln-api": {}}}')
    project.write("memory/knowledge/cones.md", note("Up top", id="cone-chart"))


def test_ids_come_from_the_files_that_define_them_and_from_a_list_kept_by_hand(project):
    project.write(
        "memory/agent/registry.yaml",
        "version: 1\ntools:\n  - ripgrep\n  - id: jq\n    title: JSON\npersonas: [critic]\n",
    )
    project.write("memory/agent/agent-mcps/github/server.json", "{}")

    assert [(each["kind"], each["id"]) for each in project.json("note", "ids")] == [
        ("skill", "glaze-tutor"),
        *(("tool", name) for name in ("github", "jq", "kiln-api", "ripgrep")),
        ("persona", "critic"),
        ("persona", "reviewer"),
        ("note", "cone-chart"),
    ]
    assert findings(project, "registry") == []


def test_an_id_that_does_not_exist_fails_the_doctor_and_the_nearest_is_offered(project):
    project.write(
        PROFILE,
        "---\nskills:\n  - glaze\n  - glaze-tuter\ntools: [kiln-api, WebFetch]\nuses: [[later]]\nnotes: cone-chart\n---\n",
    )

    (found,) = [each for each in project.json("doctor", code=1) if each["check"] == "registry"]

    assert (found["severity"], found["path"], found["line"]) == ("error", PROFILE, 4)
    assert "the nearest is `glaze-tutor`" in found["message"]
    project.run("doctor", "fix", found["id"], "1", "--yes")
    project.run("doctor")


def test_needs_blocks_is_work_to_do_and_no_failure(project):
    project.write(PROFILE, "---\ntools: [pyrometer]\nneeds-blocks: [wedging] # later\n---\n")
    project.run("doctor", "fix", findings(project, "registry")[0]["id"], "--yes")

    assert "needs-blocks: [wedging, pyrometer] # later" in project.read(PROFILE)
    assert [each["severity"] for each in project.json("doctor") if each["check"] == "registry"] == ["note", "note"]
    assert [each["name"] for each in project.json("note", "todo")] == ["wedging", "pyrometer"]
    remember(project, "Fold and push", "--title", "Wedging")
    assert "now exists" in findings(project, "registry")[0]["message"]


def test_an_id_outlasts_a_rename(project):
    project.write("memory/knowledge/clay.md", note("Stoneware"))
    project.write(PROFILE, "---\nnotes: [clay, cone-chart]\n---\n")
    project.run("note", "rename", "clay", "Bodies", "--yes"), project.run("note", "rename", "cones", "Heat", "--yes")
    assert findings(project, "registry") == []


def test_what_a_person_is_good_at_cites_nothing(project):
    project.write("memory/user/ana.md", note("A potter", skills="[throwing, python]", notes="met at the fair"))
    assert findings(project, "registry") == []


def test_two_files_with_one_id_are_reported(project):
    project.write("memory/project/heat.md", note("Hot", id="cone-chart"))
    assert [each["severity"] for each in findings(project, "registry")] == ["warning"]


def test_a_private_notes_id_is_never_suggested(project):
    remember(project, "Late", "--title", "Quokka pay", "--sensitivity", "PRIVATE")
    project.write(PROFILE, "---\nnotes: [quokka-pa]\n---\n")
    assert "quokka-pay" not in findings(project, "registry")[0]["message"]
