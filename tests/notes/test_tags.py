"""A note's tag, and the place that follows from it."""

import pytest

from tests.doctor_support import findings, mend, places
from tests.notes_support import INDEX, holding, note, remember
from tests.support import KEY, tagged


class TestTagsAndPlaces:
    @pytest.mark.parametrize("name", ["memory/user/pay.md", ".claude/memory/pay.md", "People/Pay.md", "kb/pay.md"])
    def test_a_retag_moves_the_file_out_in_the_same_shape_and_back(self, project, name):
        project.write(".lamina/config.toml", '[paths]\nnotes = "kb"\n'), project.write("Identity/me.md", note("Me"))
        project.write("People/Ana.md", note("Ana"))
        project.write(name, text := note("Quokka pays late", "Pay", "internal # for now"))

        project.run("note", "retag", "pay", "private", "--yes")

        private = project.workspace.private_notes / name
        assert private.read_text() == text.replace("internal", "PRIVATE")
        assert holding("quokka", project.root) == []
        assert [hit["path"] for hit in project.json("search", "quokka")] == [str(private)]
        project.run("note", "retag", "pay", "PUBLIC", "--yes")
        assert (project.read(name), private.exists()) == (text.replace("internal", "PUBLIC"), False)

    @pytest.mark.parametrize("level", ["SENSITIVE", "PRIVATE", "SECRET"])
    def test_the_doctor_moves_out_a_note_that_was_tagged_by_hand(self, project, home, level):
        path = remember(project, "Quokka pays late")
        project.run("export", "graph", "--yes"), project.run("search", "quokka")
        project.write(path, project.read(path).replace("INTERNAL", level))
        assert path in [each["path"] for each in findings(project, "sensitivity") if each["severity"] == "error"]

        project.run("doctor", "--fix", "--yes")

        assert holding("quokka", project.root) == []
        assert len(holding("quokka", project.workspace.private_notes)) == 1
        assert level != "SECRET" or holding("quokka", home / "lamina" / "cache") == []
        assert level != "SECRET" or "uokka" not in project.run("ls", "--json").stdout
        assert findings(project) == []

    def test_a_note_that_holds_a_credential_can_still_be_moved_out(self, project):
        project.write("memory/key.md", note(KEY, "Key"))
        project.run("note", "retag", "key", "SECRET", "--yes")
        assert holding(KEY.lower(), project.root) == []

    def test_a_move_never_overwrites_a_note_of_the_same_name(self, project):
        first = remember(project, "Late", "--title", "Pay", "--sensitivity", "PRIVATE")
        project.write("memory/knowledge/pay.md", note("Early", "Pay", "PRIVATE"))
        project.run("doctor", "--fix", "--yes")
        assert "Late" in project.read(first)
        assert len(holding("early", project.workspace.private_notes)) == 1

    @pytest.mark.parametrize(
        "header", ["", "---\nsensitivity: PUBLC\n---\n", "---\nsensitivity: PUBLIC\n", "---\nsensitivity:\n---\n"]
    )
    def test_a_missing_or_unreadable_tag_never_brings_a_private_note_in(self, project, header):
        path = project.write(
            remember(project, "Quokka pays late", "--sensitivity", "PRIVATE"), f"{header}Quokka pays late\n"
        )

        project.run("doctor", "--fix", "--yes")
        project.run("note", "rename", str(path), "Other", "--yes", code=(0, 1))
        project.run("export", "graph", "--yes")

        assert project.names() == []
        assert "Quokka" not in project.json("context")["text"]

    def test_a_private_note_that_is_opened_up_by_hand_is_brought_in_by_the_doctor(self, project):
        path = remember(project, "Quokka pays late", "--sensitivity", "PRIVATE")
        project.write(path, project.read(path).replace("PRIVATE", "INTERNAL"))
        project.run("doctor", "--fix", "--yes")
        assert project.names() == [INDEX, "memory/knowledge/quokka-pays-late.md"]

    def test_untagged_notes_are_flagged_beside_tagged_ones_and_tagged_only_on_request(self, project):
        project.write("memory/a.md", "First\n"), project.write("memory/b.md", "---\nname: b\n---\nSecond\n")
        project.write("memory/README.md", "How they are kept\n")
        assert findings(project, "sensitivity") == []
        project.write("memory/c.md", "---\nsensitivity: PUBLIC\n---\nThird\n")
        found = findings(project, "sensitivity")
        assert [(each["path"], each["severity"]) for each in found] == [("memory/a.md", "note")]
        assert project.json("doctor", "--fix", "--yes")["changes"] == []

        project.run("doctor", "fix", found[0]["id"], "3", "--yes")

        assert project.read("memory/a.md") == "---\nsensitivity: INTERNAL\n---\n\nFirst\n"
        assert findings(project, "sensitivity") == []


def test_unknown_tags_are_one_finding_whose_fix_gives_a_known_one(project):
    for name in ("door", "vent"):
        project.write(f"memory/{name}.md", tagged("mixed", "It sticks", name.title()))
    (finding,) = findings(project, "sensitivity")
    assert finding["message"].endswith("keeps it from Claude; the same goes for 1 other file")
    mend(project, "sensitivity", "2")
    assert places(project, "sensitivity") == [("memory/vent.md", 3)]
