"""Forgetting a note, and erasing it from the undo history."""

import json

import pytest

from tests.notes_support import INDEX, holding, note, remember


class TestForgetting:
    @pytest.fixture
    def told(self, project):
        """A note whose words have reached every place that they can."""
        project.write("memory/knowledge/kiln.md", note("The kiln is electric", "Kiln"))
        remember(project, "The quokka supplier uses account 8263514")
        remember(project, "The quokka supplier uses account 9174625", "--supersede")
        project.run("note", "link", "the-quokka-supplier-uses-account-9174625", "kiln", "--yes")
        remember(project, "Cones go up top")
        project.run("export", "graph", "--yes")
        assert project.json("search", "9174625")
        return "the-quokka-supplier-uses-account-9174625"

    @pytest.mark.parametrize("action", [("forget",), ("retag", "SECRET")])
    def test_its_text_leaves_the_project_and_the_cache_and_undo_brings_it_back(self, project, home, told, action):
        before = project.state()
        assert holding("9174625", home / "lamina" / "cache")

        project.run("note", action[0], told, *action[1:], "--yes")

        assert holding("9174625", project.root, home / "lamina" / "cache") == []
        assert project.json("search", "9174625") == []
        assert holding("9174625", home / "lamina" / "cache") == []
        project.run("undo", "--yes")
        assert project.state() == before

    @pytest.mark.parametrize("at_once", [True, False])
    def test_on_request_it_leaves_the_undo_history_and_other_changes_stay_undoable(self, project, home, told, at_once):
        project.run("note", "forget", told, "--yes", *["--purge"] * at_once)
        if not at_once:
            project.run("note", "purge", told, code=1)
            assert holding("9174625", home)
            project.run("note", "purge", told, "--yes")

        assert holding("9174625", project.root, home) == []
        assert holding("quokka", home) == []
        project.run("undo", "--yes")
        project.run("undo", "--yes")
        assert [each["id"] for each in project.json("note")] == ["kiln"]

    def test_a_secret_note_that_is_purged_is_only_in_its_own_file(self, project, home, told):
        project.run("note", "retag", told, "SECRET", "--purge", "--yes")
        assert [path.name for path in holding("9174625", project.root, home)] == ["secret-note-of-2026-03-04.md"]

    def test_purging_one_imported_note_leaves_the_import_undoable(self, project, home):
        project.run("remember", "--from", "-", "--yes", input=json.dumps(["Quokka pays late", "Cones go up top"]))
        project.run("note", "forget", "quokka-pays-late", "--purge", "--yes")
        assert holding("quokka", project.root, home) == []
        project.run("undo", "--yes")
        assert project.json("note") == []

    def test_links_and_copies_that_stay_are_pointed_out(self, project):
        project.commit("Start", "memory/a.md")
        project.write("memory/a.md", note("The quokka supplier pays late"))
        project.write("STATUS.md", "See [[a]]\n\n- The quokka supplier pays late\n")
        warnings = project.json("note", "forget", "a", "--yes")["warnings"]
        assert [(each["check"], each["line"]) for each in warnings] == [
            ("link", 1),
            ("duplicate", 3),
            ("sensitivity", 1),
        ]


def test_forgetting_takes_a_wrapped_index_entry_whole(project):
    project.write("memory/bob.md", "# Bob\n")
    project.write("memory/eve.md", "# Eve\n")
    project.write(INDEX, "# Index\n\n- [Bob](bob.md) — Bob earns\n  a lot\n- [Eve](eve.md)\n")
    project.run("note", "forget", "bob", "--yes")
    assert project.read(INDEX) == "# Index\n\n- [Eve](eve.md)\n"
