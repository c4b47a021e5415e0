"""The index that follows the notes."""

from tests.doctor_support import findings
from tests.notes_support import INDEX, entries, note, remember
from tests.support import KEY


class TestTheIndex:
    def test_it_stays_within_its_budget_keeps_the_newest_and_counts_the_rest(self, project):
        for number in range(260):
            project.write(f"memory/knowledge/n{number}.md", note(f"Glaze {number}", f"G{number}", created="2025-01-01"))

        result = project.json("remember", "Cones go up top", "--to", "notes", "--yes")

        assert len(project.read(INDEX).splitlines()) <= 200
        assert "Cones go up top" in project.read(INDEX)
        assert entries(project)[-1] == f"- …and {261 - len(entries(project)[:-1])} more notes, which search finds"
        assert (result["applied"], findings(project, "link", "budget")) == (True, [])

    def test_long_entries_are_held_to_its_bytes(self, project):
        for number in range(150):
            project.write(f"memory/knowledge/n{number}.md", note("釉" * 200, f"{'窯' * 70}{number}"))
        project.run("note", "index", "--yes")
        assert 20_000 < len(project.read(INDEX).encode()) <= 25_000

    def test_one_that_is_kept_by_hand_is_only_added_to_under_the_fitting_heading(self, project):
        index = "# Memory\r\n\r\n## Feedback\r\n\r\n- [Tests](feedback_tests.md) — my words\r\n\r\n## Project\r\n"
        project.write(".claude/memory/MEMORY.md", index)
        project.write(".claude/memory/feedback_tests.md", "Run them\n")

        remember(project, "Ask before firing", "--type", "feedback")

        added = "- [Ask before firing](feedback_ask_before_firing.md)\r\n"
        assert project.read(".claude/memory/MEMORY.md") == index.replace("my words\r\n", f"my words\r\n{added}")

    def test_a_full_one_that_is_kept_by_hand_loses_no_line_and_says_that_it_is_full(self, project):
        project.write(INDEX, text := "".join(f"- thought {number}\n" for number in range(199)))
        result = project.json("remember", "Cones go up top", "--to", "notes", "--yes")
        assert (project.read(INDEX), [each["check"] for each in result["warnings"]]) == (text, ["budget"])

    def test_a_public_index_is_never_given_an_internal_title(self, project):
        project.write(INDEX, text := note("- [Open](open.md)", "Index", "PUBLIC"))
        project.write("memory/open.md", note("For all", "Open", "PUBLIC"))
        remember(project, "Cones go up top")
        project.run("doctor", "--fix", "--yes")
        assert project.read(INDEX) == text
        assert "Cones go up top" in project.read("memory/INDEX.md")

    def test_the_context_has_notes_written_by_hand_and_none_that_was_restricted_by_hand(self, project):
        path = remember(project, "Quokka is the code name")
        project.write(path, project.read(path).replace("INTERNAL", "PRIVATE"))
        project.write("memory/user/tea.md", note("No sugar", "Tea"))

        text = project.json("context")["text"]

        assert "[Tea](user/tea.md)" in text
        assert "quokka" not in text.lower()

    def test_the_doctor_brings_it_up_to_date_and_keeps_the_lines_that_a_person_added(self, project):
        remember(project, "Cones go up top")
        project.write(INDEX, project.read(INDEX) + "\nSee also [the wiki](https://example.com/a.md).\n")
        project.write("memory/user/tea.md", note(f"No sugar; the key is {KEY}", "Tea"))
        assert [each["message"] for each in findings(project, "link")] == ["does not list user/tea.md"]

        project.run("doctor", "--fix", "--yes", code=1)

        assert "[Tea](user/tea.md)" in project.read(INDEX)
        assert "the wiki" in project.read(INDEX)
        assert KEY not in project.read(INDEX)

    def test_the_doctor_takes_out_the_line_of_a_note_that_was_deleted_by_hand(self, project):
        (project.root / remember(project, "Quokka pays late")).unlink()
        assert "Quokka" not in project.json("context")["text"]
        project.run("doctor", "--fix", "--yes")
        assert (entries(project), findings(project)) == ([], [])
