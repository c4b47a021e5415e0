import gzip
import json
import shutil

import pytest

from tests.sessions_support import blocks, ids, prompts, stored_bytes
from tests.support import Folder, tagged
from tests.transcripts import Talk


class TestKeeping:
    @pytest.mark.parametrize("command", ["sessions archive", "wrap --yes"])
    def test_a_copy_outlasts_the_transcript_and_the_cache(self, project, command):
        talk = Talk(project).user("About zebras").claude("Striped")
        project.run("search", "zebras")
        project.run(*command.split())
        talk.path.unlink()

        assert project.json("search", "zebras")[0]["path"].endswith(".jsonl.gz")
        assert blocks(project, talk)[0]["reply"] == "Striped"
        assert project.json("sessions", "show", talk.id)["resume"] is None

    def test_a_transcript_that_was_cut_short_takes_nothing_from_its_copy(self, project, now):
        talk = Talk(project).user("One").user("Two")
        project.run("sessions", "archive")
        talk.path.write_bytes(b"")
        now.passes(hours=1)
        talk.user("Three")
        project.run("sessions", "archive")
        assert prompts(project, talk) == ["One", "Two", "Three"]
        talk.path.unlink()
        assert prompts(project, talk) == ["One", "Two", "Three"]

    @pytest.mark.parametrize("level", ["PRIVATE", "SECRET"])
    @pytest.mark.parametrize("has_moved", [False, True])
    def test_a_copy_keeps_the_tag_of_a_file_that_it_outlasts(self, project, now, level, has_moved):
        path = (Folder(project.workspace.private_notes) if has_moved else project).write(
            "memory/a.md", tagged(level, "x")
        )
        talk = Talk(project).user("Look").tool("Read", "part of it", file_path=str(project.root / "memory/a.md"))
        talk.claude("A zebra")
        project.run("sessions", "archive")
        path.unlink()
        now.passes(hours=1)
        talk.user("More")
        project.run("sessions", "archive")
        talk.path.unlink()

        assert [block["sensitivity"] for block in blocks(project, talk)] == [level, level]
        assert bool(project.json("search", "zebra")) == ("zebra" in str(blocks(project, talk))) == (level == "PRIVATE")

    @pytest.mark.parametrize("level", ["PRIVATE", "SECRET"])
    @pytest.mark.parametrize("is_copied", [False, True])
    @pytest.mark.parametrize(
        ("name", "command", "seen_by"),
        [
            ("memory/user/allergy.md", "cat memory/user/allergy.md", "search other"),
            ("memory/user/allergy.md", "cat memory/user/all*.md", "wrap --dry-run"),
            ("memory/user/allergy.md", "cat user/allergy.md", "note forget allergy --purge --yes"),
            ("src/allergy.md", "cat src/allergy.md", "wrap --dry-run"),
        ],
    )
    def test_a_tag_that_came_later_outlasts_its_file(self, project, level, is_copied, name, command, seen_by):
        project.write(name, "# Allergy\n")
        talk = Talk(project).user("First").tool("Bash", "text", command="cat docs/allergy.md")
        talk.user("Look").tool("Bash", "part of it", command=command).claude("[LEARN] A: zebra rash")
        assert project.json("search", "zebra")
        if is_copied:
            project.run("sessions", "archive")
            talk.path.unlink()
        path = project.write(name, tagged(level, "# Allergy\n"))
        project.run(*seen_by.split())
        path.unlink(missing_ok=True)
        shutil.rmtree(project.workspace.cache)

        assert [block["sensitivity"] for block in blocks(project, talk)] == ["INTERNAL", level]
        assert bool(project.json("search", "zebra")) == ("zebra" in str(blocks(project, talk))) == (level == "PRIVATE")
        assert "zebra" not in project.run("context", "--about", "rash").stdout
        assert "allergy" not in Folder(project.workspace.data).read("past-tags.json")

    def test_a_note_that_is_retagged_takes_its_blocks_along_in_both_directions(self, project):
        path = project.write("memory/user/allergy.md", "# Allergy\n")
        Talk(project).user("Look").tool("Read", "part of it", file_path=str(path)).claude("A zebra")
        found = [bool(project.json("search", "zebra"))]
        for step in ("retag allergy SECRET", "retag allergy INTERNAL", "forget allergy"):
            project.run("note", *step.split(), "--yes")
            found.append(bool(project.json("search", "zebra")))
        assert found == [True, False, True, True]

    def test_forgetting_is_for_good(self, project, home):
        talk, other = Talk(project).user("zebraword"), Talk(project).user("koala")
        project.run("search", "zebraword")
        project.run("sessions", "archive")
        project.run("sessions", "forget", talk.id, code=1)

        project.run("sessions", "forget", talk.id, "--yes")
        talk.user("zebraword again")
        project.run("sessions", "archive")

        assert (project.json("search", "zebraword"), ids(project), talk.path.exists()) == ([], {other.id}, True)
        assert b"zebraword" not in stored_bytes(home)

    def test_a_damaged_copy_is_named_and_the_others_still_open(self, project):
        talks = [Talk(project).user("Hello") for _ in range(2)]
        project.run("sessions", "archive")
        for talk in talks:
            talk.path.unlink()
        (project.workspace.data / "sessions" / f"{talks[0].id}.jsonl.gz").write_bytes(b"junk")
        assert ids(project) == {talks[1].id}
        assert f"{talks[0].id}.jsonl.gz: is damaged" in project.run("sessions").stderr


def test_a_copy_from_before_a_kind_of_credential_was_known_is_masked_as_it_is_read(project):
    block = {"id": "a", "time": "2026-03-01T10:00:00.000Z", "line": 1, "prompt": "Use DB_PASS=Xk29fjLq0Z"}
    lines = [{"version": 1, "session": {"id": "old", "blocks": 1, "title": block["prompt"]}}, block]
    project.workspace.register()
    Folder(project.workspace.data).write(
        "sessions/old.jsonl.gz", gzip.compress("\n".join(map(json.dumps, lines)).encode())
    )

    shown = project.run("sessions", "show", "old").stdout

    assert "DB_PASS=[masked]" in shown and "Xk29" not in shown
