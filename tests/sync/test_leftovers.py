import json

import pytest

from tests.support import tagged, worclaude

MARKED = "# Stack\n\n<<<<<<< HEAD\n- Postgres\n||||||| base\n- SQLite\n=======\n- DuckDB\n>>>>>>> feature\n- Python\n"


def conflicts(project):
    return [each for each in project.json("doctor", code=(0, 1)) if each["check"] == "conflict" and "fixes" in each and each["fixes"]]  # fmt: skip


def fix(project, number=1):
    project.run("doctor", "fix", conflicts(project)[0]["id"], number, "--yes")


@pytest.mark.parametrize(
    "copy",
    [
        "STATUS.sync-conflict-20260304-101500-ABCDEF7.md",
        "STATUS (conflicted copy 2026-03-04).md",
        "STATUS (Ana's MacBook (2)'s conflicted copy 2026-03-04 (1)).md",
        "STATUS (Copia en conflicto de Ana 2026-03-04).md",
    ],
)
def test_a_conflict_copy_is_reported_merged_and_undone(project, copy):
    project.write("STATUS.md", "# Status\r\n\r\nFiring on Monday.\r\n")
    project.write(copy, "# Status\n\nFiring on Friday.\n")
    project.write(copy.replace("STATUS", "README"))
    before = project.state()

    assert [(each["path"], each["severity"]) for each in conflicts(project)] == [(copy, "error")]
    project.run("doctor", "--fix", "--yes", code=1)
    assert project.state() == before
    fix(project)

    assert project.read("STATUS.md") == "# Status\r\n\r\nFiring on Monday.\r\nFiring on Friday.\r\n"
    assert conflicts(project) == []
    project.run("undo", "--yes")
    assert project.state() == before


def test_copies_of_a_log_or_a_record_merge_whole(project):
    project.write(".claude/learnings/kiln.md", worclaude("Kiln", "one", "two"))
    project.write(".claude/learnings/kiln (conflicted copy).md", worclaude("Kiln", "one", "three"))
    project.write(".lamina/reviewed.json", '{"accepted": ["a"]}')
    project.write(".lamina/reviewed.sync-conflict-20260304-101500-ABCDEF7.json", '{"accepted": ["b"]}')

    fix(project)
    fix(project)

    assert project.names() == [".claude/learnings/kiln.md", ".lamina/reviewed.json"]
    assert project.read(".claude/learnings/kiln.md") == worclaude("Kiln", "one", "three", "two")
    assert sorted(json.loads(project.read(".lamina/reviewed.json"))["accepted"]) == ["a", "b"]


def test_a_copy_that_adds_nothing_is_deleted_and_an_orphan_is_renamed(project):
    project.write("facts/a.md", "- one\n- two\n")
    project.write("facts/a (conflicted copy).md", "- one\n")
    project.write("facts/b (conflicted copy).md", "- three\n")

    project.run("doctor", "--fix", "--yes", code=1)
    assert [each["path"] for each in conflicts(project)] == ["facts/b (conflicted copy).md"]
    fix(project)

    assert {name: project.read(name) for name in project.names("facts/*")} == {"facts/a.md": "- one\n- two\n", "facts/b.md": "- three\n"}  # fmt: skip


@pytest.mark.parametrize(("number", "kept"), [(1, "- Postgres\n- DuckDB\n"), (2, "- Postgres\n"), (3, "- DuckDB\n")])
def test_conflict_marks_are_reported_at_their_line_and_merged(project, number, kept):
    project.write("facts/stack.md", MARKED)
    assert [(each["path"], each["line"]) for each in conflicts(project)] == [("facts/stack.md", 3)]
    fix(project, number)
    assert project.read("facts/stack.md") == f"# Stack\n\n{kept}- Python\n"


def test_a_stray_mark_is_reported_but_an_example_or_an_underline_is_not(project):
    project.write("facts/git.md", f"Git\n=======\n\n```\n{MARKED}```\n")
    project.write("facts/half.md", "- one\n>>>>>>> feature\n- two\n")

    assert [each["path"] for each in conflicts(project)] == ["facts/half.md"]
    fix(project)

    assert project.read("facts/half.md") == "- one\n- two\n"


def test_marks_in_a_record_merge_into_valid_json(project):
    project.write(".lamina/reviewed.json", '{"accepted": [\n<<<<<<< HEAD\n"a"\n=======\n"b"\n>>>>>>> x\n]}\n')
    fix(project)
    assert sorted(json.loads(project.read(".lamina/reviewed.json"))["accepted"]) == ["a", "b"]


def test_a_merge_keeps_the_stricter_tag_and_shows_no_secret(project):
    project.write("memory/safe.md", tagged("PUBLIC", "one"))
    project.write("memory/safe (conflicted copy).md", tagged("SECRET", "one\nzebra"))

    merge = project.run("doctor", "fix", conflicts(project)[0]["id"], 1, "--yes")

    assert "zebra" not in merge.output + project.run("context").output + project.run("search", "zebra").stdout
    assert "zebra" in (project.workspace.private_notes / "memory/safe.md").read_text()


@pytest.mark.parametrize("levels", [("INTERNAL", "PRIVATE"), ("PRIVATE", "INTERNAL")])
def test_keeping_both_writes_the_stricter_tag_once_and_moves_the_note_out(project, levels):
    project.write("memory/k.md", tagged(levels[0], "zebra"))
    project.write("memory/k (Ana's conflicted copy 2026-01-02).md", tagged(levels[1], "okapi"))
    before = project.state()

    fix(project)

    assert (project.workspace.private_notes / "memory/k.md").read_text() == tagged("PRIVATE", "zebra\nokapi")
    assert project.names() == []
    project.run("undo", "--yes")
    assert project.state() == before


@pytest.mark.parametrize(("added", "level"), [("", "INTERNAL"), ("\nokapi", "PRIVATE")])
def test_choosing_the_laxer_tag_holds_only_if_none_of_the_stricter_text_stays(project, added, level):
    project.write("memory/k.md", tagged("INTERNAL", "zebra"))
    project.write("memory/k (conflicted copy).md", tagged("PRIVATE", f"zebra{added}"))

    fix(project, 2)

    home = project.workspace.private_notes if added else project.root
    assert (home / "memory/k.md").read_text() == tagged(level, f"zebra{added}")


def test_a_copy_in_claudes_own_memory_is_reported_and_left_alone(project):
    own = type(project)(project.workspace.homes.claude_project(project.root) / "memory")
    own.write("MEMORY.md", "- one\n")
    copy = own.write("MEMORY.sync-conflict-20260304-101500-ABCDEF7.md", "- two\n")
    found = [each for each in project.json("doctor") if each["check"] == "conflict"]
    assert [(each["path"], each["fixes"]) for each in found] == [(str(copy), [])]
