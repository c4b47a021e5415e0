"""Updating, renaming and moving a note."""

import random

import pytest

from lamina.core.text.markdown import Markdown
from tests.notes_support import INDEX, edges, entries, note, remember
from tests.support import KEY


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


def test_a_link_definition_follows_a_rename(project):
    remember(project, "It is hot.", "--title", "Kiln")
    project.write("memory/knowledge/firing.md", "See [it][k].\n\n[k]: kiln.md#door\n")
    project.run("note", "rename", "kiln", "Oven", "--yes")
    assert project.read("memory/knowledge/firing.md").endswith("[k]: oven.md#door\n")


@pytest.mark.slow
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
