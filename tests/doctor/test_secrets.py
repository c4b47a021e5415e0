"""Files that leak or cannot be read."""

import pytest

from lamina.core.changes.staging import Staging
from tests.doctor_support import DESCRIBED, findings, mend, places
from tests.support import KEY


class TestHygiene:
    def test_a_credential_is_an_error_that_is_never_printed_and_can_be_masked(self, project):
        project.write("journal/2026-03-04.md", f"a\n- The key is {KEY}\n")
        assert KEY not in project.run("doctor", code=1).output + project.run("doctor", "--json", code=1).output
        assert places(project, "secret") == [("journal/2026-03-04.md", 2)]
        mend(project, "secret")
        assert project.read("journal/2026-03-04.md") == "a\n- The key is [masked]\n"

    def test_the_diff_of_masking_shows_that_something_changes(self, project):
        project.write("journal/2026-03-04.md", f"- The key is {KEY}\n")
        staging = Staging(project.workspace)
        staging.write(project.root / "journal/2026-03-04.md", "- The key is [masked]\n")
        (diff,) = staging.change_set("Mask").diffs
        assert diff.lines[-2:] == ("-- The key is [credential]", "+- The key is [masked]")

    def test_a_personal_file_must_be_out_of_git(self, project):
        project.commit(f"The key is {KEY}", "CLAUDE.local.md")
        assert {(each["check"], each["severity"]) for each in findings(project)} == {
            ("secret", "error"),
            ("sensitivity", "error"),
        }
        project.git("rm", "--cached", "--quiet", "CLAUDE.local.md")
        project.run("doctor", "--fix", "--yes")
        assert findings(project) == []

    def test_broken_files(self, project):
        project.write("facts/a.md", '---\ndescription: Use when: "x" fails\nname: a\n---\n')
        project.write("facts/b.md", bytes(range(32)) * 9)
        project.write("facts/c.md", "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n")
        project.write(".claude/learnings/index.json", "{")
        assert sorted(each["check"] for each in findings(project)) == [
            "conflict",
            "frontmatter",
            "unreadable",
            "unreadable",
        ]
        project.run("doctor", "--fix", "--yes", code=1)
        assert project.memory.find("facts/a.md").page.meta == {"description": 'Use when: "x" fails', "name": "a"}


def test_a_tracked_personal_file_is_an_error_until_git_lets_go_of_it(project):
    project.commit("Start", "CLAUDE.local.md")
    project.run("doctor", "--fix", "--yes", code=(0, 1))
    assert [each["severity"] for each in findings(project, "sensitivity")] == ["error"]
    project.git("rm", "--cached", "CLAUDE.local.md")
    assert findings(project, "sensitivity") == []


@pytest.mark.parametrize(("text", "lines"), [("# B\n", [1]), ("---\nname: b\n---\n", [1]), (DESCRIBED, [])])
def test_a_skill_needs_a_description(project, text, lines):
    project.write(".claude/skills/b/SKILL.md", text)
    assert [line for _, line in places(project, "frontmatter")] == lines


@pytest.mark.parametrize(
    ("text", "is_reported"),
    [
        ("DB_PASSWORD=ember42", True),
        ("```\nDB_PASSWORD=Xk29fjLq0Z\n```", True),
        ("The password Xk29fjLq0Z opens it", True),
        ("Deploy with `--passphrase 'slow amber kiln door'`", True),
        ("postgres://app:Xk29fjLq0Z@db/app", True),
        ("```python\nlogin(password='kiln123')\n```", False),
        ("mysql -u root -pXk29fjLq0Z kiln", True),
        ("mysql -u root -p kiln2log_store < schema.sql", False),
        ("GLAZE_API_KEY=gz-live-v2-xxx", False),
        ("PAYMENT_TOKEN=0x" + "3fa9c1d07b" * 4, False),
        ("Lock the token amount with `price * qty / 10^baseDecimals`", False),
        ('Each glaze should pass: "Would a customer want this one?"', False),
        ("Delete the test sheet `1qZ8vKp3XwT7bLm2Rj9YcN4dHs6FgA0eUo5iVxB`", False),
        ("The server answered publicKey=" + "02a9c1d07b3f" * 5, False),
        ("Use `getElem!_append3_left` when passing a list", False),
        ("The lint pass: `ruff check src --fix2`", False),
    ],
)
def test_a_sample_or_a_public_value_is_no_alarm(project, text, is_reported):
    project.write("CLAUDE.md", f"{text}\n")
    assert len(findings(project, "secret")) == is_reported


@pytest.mark.parametrize(("header", "left"), [("", 1), ("---\ndescription: Use when: it cracks\n---\n", 0)])
def test_skills_with_the_same_fault_are_one_finding(project, header, left):
    for name in "abc":
        project.write(f".claude/skills/{name}/SKILL.md", f"{header}# {name}\n")
    (finding,) = findings(project, "frontmatter")
    assert len(finding["related"]) == 2
    project.run("doctor", "--fix", "--yes")
    assert len(findings(project, "frontmatter")) == left


def test_a_file_with_several_credentials_is_one_finding_that_masks_them_all(project):
    keys = [KEY[:-1] + letter for letter in "QRS"]
    project.write("CLAUDE.md", "".join(f"- Key: {each}\n" for each in keys))
    (finding,) = findings(project, "secret")
    assert [finding["line"], *(each["line"] for each in finding["related"])] == [1, 2, 3]
    mend(project, "secret")
    assert KEY[:-1] not in project.read("CLAUDE.md")


@pytest.mark.parametrize(("folder", "checks"), [("_archive", {"secret"}), ("firings", {"secret", "link"})])
def test_in_a_subagents_old_note_only_a_leak_is_reported(project, folder, checks):
    project.commit("Start", "src/door.py")
    project.git("rm", "--quiet", "src/door.py")
    project.git("commit", "-qm", "Drop the door")
    home = ".claude/agent-memory/potter"
    project.write(f"{home}/MEMORY.md", "- [Cones](cones.md)\n")
    project.write(f"{home}/cones.md", "# Cones\n")
    project.write(f"{home}/{folder}/door.md", f"{DESCRIBED}The latch is in `src/door.py`.\n\nThe key is {KEY}\n")
    assert {each["check"] for each in findings(project)} == checks


def test_another_tools_header_need_not_be_yaml(project):
    project.write(
        ".cursor/rules/python.mdc", "---\ndescription: Python\nglobs: **/*.py\n---\n\n- Type every function\n"
    )
    assert findings(project, "frontmatter") == []
