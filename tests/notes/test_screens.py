import json

import pytest

from tests.notes_support import edges, graph_lines, holding, note
from tests.support import AWKWARD
from tests.tui.driver import NARROW, in_the_app, opened


@pytest.fixture
def linked(project):
    project.write("STATUS.md", "Mending the [[kiln]]\n")
    project.write("memory/knowledge/kiln.md", note("It depends on the [[relay]].\n\nSee [[glaze-stock]].", "Kiln"))
    project.write("memory/knowledge/relay.md", note("A quokka relay, bought in May.", "Relay"))
    project.write("memory/project/app.md", note("- uses: [[kiln]]", "App"))
    return project


@in_the_app
async def test_the_form_keeps_its_typing_and_writes_a_private_note_outside_the_project(linked):
    before = linked.state()
    async with opened(linked, (60, 20)) as person:
        await person.press("N", "n")
        await person.type("Pay is late for ")
        await person.press("escape", "n", "ctrl+k")
        await person.type("rel\n")
        await person.press("tab", "right", "tab", "tab", "right", "right", "ctrl+s", "enter")
        assert person.app.screen.note.title == "Pay is late for relay"
    (written,) = [each for each in linked.json("note") if each["sensitivity"] == "PRIVATE"]
    assert (written["shelf"], written["type"], linked.state()) == ("project", "project", before)


@in_the_app
async def test_a_note_is_changed_in_place_and_an_edit_made_meanwhile_survives(linked):
    async with opened(linked) as person:
        await person.press("N", "m")
        await person.type(" Soon.")
        linked.write(name := "memory/knowledge/kiln.md", linked.read(name).replace("It depends", "It now depends"))
        await person.press("ctrl+s", "enter")
    assert linked.read(name).endswith("It now depends on the [[relay]].\n\nSee [[glaze-stock]]. Soon.\n")


@pytest.mark.slow
@in_the_app
async def test_a_note_is_renamed_linked_retagged_and_forgotten_by_key(linked, home):
    async with opened(linked, NARROW) as person:
        await person.press("N", "j", "f2")
        await person.type(" board\n")
        await person.press("enter", "a", "down", "enter")
        await person.type("app\n")
        await person.press("enter")
        assert {("kiln", "depends_on", "relay-board"), ("relay-board", "depends_on", "app")} <= edges(linked)

        await person.press("t", "down", "down", "enter", "enter")
        assert holding("quokka", linked.root) == []
        await person.press("u")
        assert holding("quokka", linked.root)

        await person.press("x", "enter", "enter", "X", "enter", "down", "enter")
        assert "erased" in person.told
    assert holding("quokka", linked.root, home) == []


@in_the_app
async def test_links_are_followed_from_a_pane_with_backlinks_and_a_way_back(linked):
    async with opened(linked) as person:
        await person.press("f", "enter")
        assert "Linked from" in person.screen
        await person.press("enter")
        assert "quokka relay" in person.screen
        await person.press("escape", "G", "enter")
        assert "uses: [[kiln]]" in person.screen
        await person.press("escape", "escape")
        assert person.at == "HomeScreen"


@pytest.mark.parametrize("keys", [("b", "f"), ("N", "f"), ("L", "f"), ("c", "f"), ("slash", *"mending", "ctrl+k")])
@in_the_app
async def test_every_viewer_offers_the_links_of_its_text(linked, keys):
    async with opened(linked) as person:
        await person.press(*keys, "enter")
        assert person.at == "ReaderScreen"


@in_the_app
async def test_one_key_turns_a_dangling_link_into_a_note(linked):
    async with opened(linked) as person:
        await person.press("N", "tab", "enter", "ctrl+s", "enter")
        assert "A [[link]] to a note that" in person.screen
    assert "title: Glaze stock" in linked.read("memory/knowledge/glaze-stock.md")


@in_the_app
async def test_a_name_that_only_a_private_note_knows_starts_private(project):
    project.run("remember", "See [[quokka]]", "--sensitivity", "PRIVATE", "--yes")
    async with opened(project) as person:
        await person.press("escape", "N", "tab", "n", "ctrl+s", "enter")
    assert (len(project.json("note")), project.names()) == (2, [])


@in_the_app
async def test_the_graph_is_walked_and_says_what_depends_on_a_node(linked):
    async with opened(linked, NARROW) as person:
        await person.press("L", "enter", "enter")
        assert "Graph › Kiln › Relay" in person.screen
        await person.press("d")
        assert "3 depend on it, in 2 hops" in person.screen
        await person.press("t")
        assert "2 depend on it" in person.screen
        await person.press("d", "h", "h")
        assert "Every node" in person.screen
        await person.press("E", "enter")
    assert '"from":"app","to":"kiln"' in linked.read("memory.jsonl")


@in_the_app
async def test_an_export_is_imported_from_the_app_and_awkward_text_stays_text(project):
    project.write("store.json", json.dumps([{"text": f"See [[a]] {AWKWARD}"}]))
    project.write("memory.jsonl", graph_lines((AWKWARD, AWKWARD, [AWKWARD]), (AWKWARD, AWKWARD, "a")))
    async with opened(project) as person:
        await person.press("N", "i")
        await person.type("store\n")
        await person.press("enter")
        assert "[/red] [LEARN]" in person.screen
        for keys in (("t", "escape"), ("f", "escape"), ("tab", "L", "enter"), ("slash", "enter", "d")):
            await person.press(*keys)
            assert "\x1b" not in person.screen
        assert person.at == "GraphScreen"


@in_the_app
async def test_p_copies_a_note_to_the_users_own_rules(project, home):
    project.run("remember", "Fire on Mondays.", "--to", "notes", "--yes")
    async with opened(project) as person:
        await person.press("N", "p", "enter")
    assert "- Fire on Mondays." in (home / "claude" / "CLAUDE.md").read_text()
