import json
import random

import pytest

from lamina.core.text.markdown import Markdown
from tests.notes_support import edges, findings, holding, note, remember
from tests.support import AWKWARD, KEY

INDEX = "memory/MEMORY.md"


def entries(project, index=INDEX):
    return [line for line in project.read(index).splitlines() if line.startswith("- ")]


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


class TestChanging:
    def test_an_update_keeps_the_path_and_every_other_byte(self, project):
        header = "\ufeff---\r\n# mine\r\ntitle: 'Kiln'\r\nodd:   [1, 2]\r\nsensitivity: INTERNAL # why\r\n"
        project.write("memory/kiln.md", f"{header}---\r\n\r\n# Kiln\r\n\r\nOld words\r\n")

        project.run("note", "update", "Kiln", "Rebuilt yesterday", "--yes")

        assert project.read("memory/kiln.md") == (
            f"{header}updated: 2026-03-04\r\n---\r\n\r\n# Kiln\r\n\r\nRebuilt on 2026-03-03\r\n"
        )

    def test_an_update_passes_the_gate(self, project):
        project.write("facts/stack.md", "- We use Python 3.12\n")
        project.write("memory/kiln.md", note("Old words"))
        before = project.state()
        for arguments in (("update", "kiln", "We use Python 3.13"), ("update", "kiln", KEY), ("rename", "kiln", KEY)):
            project.run("note", *arguments, "--yes", code=1)
        assert project.state() == before

    def test_a_rename_rewrites_each_kind_of_link_in_its_own_manner_and_undo_takes_it_back(self, project):
        project.write("memory/knowledge/glaze-stock.md", note("Ten jars", "Glaze Stock"))
        links = "[[{0}]] [[{1}|jars]] [[knowledge/{0}#Red]] [it](../knowledge/{0}.md#red) `[[glaze-stock]]`"
        project.write(
            "memory/project/order.md", note(links.format("glaze-stock", "Glaze Stock"), depends_on="glaze-stock")
        )
        project.write("STATUS.md", "Count [[glaze-stock]]\n")
        before = project.state()

        project.run("note", "rename", "glaze-stock", "Jar shelf", "--yes")

        assert links.format("jar-shelf", "Jar shelf") in project.read("memory/project/order.md")
        assert project.read("STATUS.md") == "Count [[jar-shelf]]\n"
        assert edges(project) == {("order", "depends_on", "jar-shelf"), ("STATUS.md", "link", "jar-shelf")}
        project.run("undo", "--yes")
        assert project.state() == before

    def test_a_journal_is_not_rewritten_and_its_links_outlast_any_number_of_renames(self, project):
        project.write("memory/one.md", note("Ten jars", "One"))
        for old, new in (("one", "two"), ("two", "three")):
            project.write(f"journal/2026-01-01-{old}.md", f"See [[{old}]]\n")
            project.run("note", "rename", old, new, "--yes")
        assert project.read("journal/2026-01-01-two.md") == "See [[two]]\n"
        assert {target for _, _, target in edges(project)} == {"three"}
        assert [each["id"] for each in project.json("note")] == ["one"]

    def test_a_link_in_a_secret_note_follows_a_rename_unseen(self, project):
        project.write("memory/one.md", note("Ten jars", "One"))
        secret = remember(project, "Quokka keeps [[one]]", "--sensitivity", "SECRET")
        assert "Quokka" not in project.run("note", "rename", "one", "two", "--yes").output
        assert "[[two]]" in project.read(secret)

    def test_another_shelf_keeps_the_notes_own_links_working(self, project):
        project.write("memory/knowledge/a.md", note("See [b](b.md)", layer="knowledge"))
        project.write("memory/knowledge/b.md", note("See [a](a.md)"))
        project.run("note", "update", "a", "--shelf", "project", "--yes")
        assert Markdown(project.read("memory/project/a.md")).meta["layer"] == "project"
        assert edges(project) == {("a", "link", "b"), ("b", "link", "a")}

    def test_a_name_that_is_unknown_or_ambiguous_is_refused_with_a_way_on(self, project):
        project.write("memory/user/kiln.md"), project.write("memory/project/kiln.md")
        assert "Give its path" in project.run("note", "forget", "kiln", "--yes", code=1).stderr
        assert "Did you mean kiln?" in project.run("note", "forget", "klin", "--yes", code=1).stderr
        project.run("note", "forget", "user/kiln", "--yes")
        assert project.names() == ["memory/project/kiln.md"]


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

    def test_untagged_notes_are_flagged_and_tagged_only_on_request(self, project):
        project.write("memory/a.md", "First\n"), project.write("memory/b.md", "---\nname: b\n---\nSecond\n")
        project.write("memory/README.md", "How they are kept\n")
        found = findings(project, "sensitivity")
        assert [(each["path"], each["severity"]) for each in found] == [
            ("memory/a.md", "note"),
            ("memory/b.md", "note"),
        ]
        assert project.json("doctor", "--fix", "--yes")["changes"] == []

        project.run("doctor", "fix", found[0]["id"], "3", "--yes")

        assert project.read("memory/a.md") == "---\nsensitivity: INTERNAL\n---\n\nFirst\n"
        assert findings(project, "sensitivity") == []

    def test_a_tag_outside_the_header_stops_a_retag_that_would_not_hold(self, project):
        project.write("memory/a.md", "# A\n\nSensitivity: private\n")
        assert "tag outside its header" in project.run("note", "retag", "a", "PUBLIC", "--yes", code=1).stderr


def test_any_run_of_note_commands_keeps_the_index_true_and_is_undone_to_the_byte(project):
    chance, nouns = random.Random(8), ["kiln", "glaze", "cone", "wheel", "clay", "slip", "trivet", "sponge"]
    project.write("STATUS.md", "See [[kiln]] and [[glaze]]\n")
    before = project.state()
    for step in range(40):
        known, level = project.json("note"), chance.choice(["PUBLIC", "INTERNAL", "PRIVATE", "SECRET"])
        name, title = chance.choice(known)["path"] if known else "", chance.choice(nouns)
        actions = [
            (
                "remember",
                f"Mark{step} is near [[{chance.choice(nouns)}]]",
                "--title",
                title,
                "--sensitivity",
                level,
                "--keep-both",
            ),
            ("note", "rename", name, title),
            ("note", "retag", name, level),
            ("note", "update", name, "--shelf", chance.choice(["user", "project"])),
            ("note", "forget", name),
        ]
        project.run(*(chance.choices(actions, [3, 2, 2, 1, 1])[0] if known else actions[0]), "--yes")
        notes = project.json("note")
        assert all(each["path"].startswith("/") == (each["sensitivity"] in ("PRIVATE", "SECRET")) for each in notes)
        listed = (
            {line.partition("](")[2].partition(")")[0] for line in entries(project)}
            if INDEX in project.names()
            else set()
        )
        assert listed == {each["path"].removeprefix("memory/") for each in notes if not each["path"].startswith("/")}
    for _ in project.json("history"):
        project.run("undo", "--yes")
    assert project.state() == before


def test_forgetting_takes_a_wrapped_index_entry_whole(project):
    project.write("memory/bob.md", "# Bob\n")
    project.write("memory/eve.md", "# Eve\n")
    project.write(INDEX, "# Index\n\n- [Bob](bob.md) — Bob earns\n  a lot\n- [Eve](eve.md)\n")
    project.run("note", "forget", "bob", "--yes")
    assert project.read(INDEX) == "# Index\n\n- [Eve](eve.md)\n"


def test_a_link_definition_follows_a_rename(project):
    remember(project, "It is hot.", "--title", "Kiln")
    project.write("memory/knowledge/firing.md", "See [it][k].\n\n[k]: kiln.md#door\n")
    project.run("note", "rename", "kiln", "Oven", "--yes")
    assert project.read("memory/knowledge/firing.md").endswith("[k]: oven.md#door\n")


def test_a_note_or_new_text_can_go_to_the_users_own_rules_through_the_gate(project, home):
    remember(project, "Use npm to install packages.", "--title", "Packages")
    remember(project, "I earn little.", "--title", "Pay", "--sensitivity", "private")
    project.run("note", "promote", "packages", "--yes")
    project.run("note", "promote", "pay", "--yes", code=1)
    project.run("remember", "Use pnpm to install packages", "--to", "user", "--yes", code=1)
    project.run("remember", "Use pnpm to install packages", "--to", "user", "--supersede", "--yes")
    rules = (home / "claude" / "CLAUDE.md").read_text()
    assert "- Use pnpm" in rules and "Use npm" not in rules and "earn" not in rules
