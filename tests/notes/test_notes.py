"""Writing a note."""

import pytest

from lamina.core.text.markdown import Markdown
from tests.doctor_support import findings
from tests.notes_support import INDEX, edges, entries, note, remember
from tests.support import AWKWARD


class TestWriting:
    def test_a_note_has_its_six_keys_and_a_line_in_the_index_which_is_in_the_context(self, project):
        path = remember(project, "Bisque runs on Mondays. Load the kiln the night before.", "--owner", "Ana")

        assert path == "memory/knowledge/bisque-runs-on-mondays.md"
        assert Markdown(project.read(path)).meta == {
            "title": "Bisque runs on Mondays",
            "layer": "knowledge",
            "sensitivity": "INTERNAL",
            "created": "2026-03-04",
            "owner": "Ana",
            "type": "reference",
        }
        line = "- [Bisque runs on Mondays](knowledge/bisque-runs-on-mondays.md) — Load the kiln the night before."
        assert entries(project) == [line]
        assert line in project.json("context")["text"]
        assert findings(project) == []

    @pytest.mark.parametrize(
        ("options", "folder", "kind"),
        [
            (("--category", "project"), "project", "project"),
            (("--category", "session"), "session", "project"),
            (("--category", "user"), "user", "user"),
            (("--category", "feedback"), "agent", "feedback"),
            (("--category", "agent", "--type", "persona"), "agent", "persona"),
        ],
    )
    def test_the_category_or_the_type_chooses_the_shelf(self, project, options, folder, kind):
        path = remember(project, "Cones are in the top drawer", *options)
        assert (path.split("/")[1], Markdown(project.read(path)).meta["type"]) == (folder, kind)

    @pytest.mark.parametrize(
        ("existing", "folder", "index"),
        [
            (["brain-memory/user-memory/me.md"], "brain-memory/project-memory", "brain-memory/MEMORY.md"),
            (["user-memory/me.md"], "project-memory", "MEMORY.md"),
            (["Identity/me.md", "People/Ana Ruiz.md", "Projects/kiln.md"], "Projects", "MEMORY.md"),
            (["identity/me.md", "people/ana.md"], "projects", "MEMORY.md"),
            (["memory/Identity/me.md", "memory/Projects/kiln.md"], "memory/Projects", INDEX),
            ([".claude/memory/me.md"], ".claude/memory", ".claude/memory/MEMORY.md"),
            ([".claude/agent-memory/reviewer/me.md"], "memory/project", INDEX),
        ],
    )
    def test_a_new_note_goes_into_the_tree_that_the_project_has(self, project, existing, folder, index):
        for name in existing:
            project.write(name, "Something old\n")

        assert remember(project, "Cones go up top", "--category", "project") == f"{folder}/cones-go-up-top.md"
        assert "cones-go-up-top.md)" in project.read(index)
        assert all(project.read(name) == "Something old\n" for name in existing)
        assert project.layers()[f"{folder}/cones-go-up-top.md"] == "notes"
        assert findings(project, "link") == []

    def test_beside_identity_and_people_the_other_shelves_share_one_folder(self, project):
        (
            project.write("Identity/me.md"),
            project.write("People/Ana.md"),
            project.write("MEMORY.md", "[LEARN:x] Be kind\n"),
        )
        paths = [remember(project, "Cones go up top"), remember(project, "Ask first", "--type", "feedback")]
        assert paths == ["Knowledge/cones-go-up-top.md", "Knowledge/ask-first.md"]
        assert (len(project.json("note")), len(entries(project)), project.layers()["MEMORY.md"]) == (4, 4, "learnings")

    @pytest.mark.parametrize("title", ["Index", "Claude", "SKILL", "README", "Status", "Lessons", "../..", AWKWARD])
    def test_no_title_makes_a_note_pass_for_another_kind_of_file(self, project, title):
        project.write("memory/flat.md", note("Flat"))
        path = remember(project, "Cones go up top", "--title", title)
        assert path in [each["path"] for each in project.json("note")]
        assert len(entries(project)) == 2

    def test_a_tag_inside_the_text_decides_the_place_too(self, project):
        assert remember(project, "Sensitivity: secret\nThe safe is behind the kiln").startswith("/")
        assert project.names() == []

    def test_the_gate_sees_a_note_once_and_not_again_in_the_index(self, project):
        remember(project, "The kiln controller uses port 8080")
        refusal = project.json("remember", "The kiln controller uses port 9090", "--to", "notes", "--yes", code=1)
        assert [each["path"] for each in refusal["warnings"]] == [
            "memory/knowledge/the-kiln-controller-uses-port-8080.md"
        ]

    def test_a_superseded_note_keeps_its_links_and_its_old_words_are_only_in_the_archive(self, project):
        remember(project, "The kiln controller uses port 8080")
        project.write("memory/project/app.md", note("It needs [[the-kiln-controller-uses-port-8080]]", "App"))

        remember(project, "The kiln controller uses port 9090", "--supersede")

        assert edges(project) == {("app", "needs", "the-kiln-controller-uses-port-9090")}
        assert "8080" not in project.json("context")["text"]
        assert "port 8080" in project.read(".lamina/archive/superseded.md")
        assert findings(project) == []


def test_a_note_or_new_text_can_go_to_the_users_own_rules_through_the_gate(project, home):
    remember(project, "Use Node 18 for packages.", "--title", "Packages")
    remember(project, "I earn little.", "--title", "Pay", "--sensitivity", "private")
    project.run("note", "promote", "packages", "--yes")
    project.run("note", "promote", "pay", "--yes", code=1)
    project.run("remember", "Use Node 22 for packages", "--to", "user", "--yes", code=1)
    project.run("remember", "Use Node 22 for packages", "--to", "user", "--supersede", "--yes")
    rules = (home / "claude" / "CLAUDE.md").read_text()
    assert "- Use Node 22" in rules and "Node 18" not in rules and "earn" not in rules
