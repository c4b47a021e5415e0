import random

import pytest
from textual import events

from lamina.core.search import model_files
from lamina.tui.keys.search import SEARCH
from tests.support import AWKWARD, KEY, SESSION, Folder
from tests.tui.driver import NARROW, in_the_app, opened


@pytest.fixture
def studio(tmp_path):
    (other := Folder(tmp_path.resolve() / "studio")).write("facts/wheel.md", "# Wheel\n\nThe zebra wheel wobbles\n")
    other.write("STATUS.md", "# Status\n\n## Next\n\n- Centre the clay\n")
    other.run("ls")
    return other


async def ask(person, query):
    await person.press("ctrl+u")
    await person.type(query)


@in_the_app
async def test_hits_marked_across_queries_are_copied_with_their_sources(project):
    project.write("facts/a.md", "# Relay\n\nIt sticks when cold\n")
    project.write("facts/b.md", "The glaze runs\n")
    project.write("journal/c.md", "The glaze is blue, as the customer wished\n")
    async with opened(project) as person:
        await person.press("slash")
        await ask(person, "sticks")
        await person.press("ctrl+f")
        await ask(person, "glaze")
        await person.press("ctrl+f", "ctrl+f", "ctrl+f", "ctrl+y")

        assert (
            person.app.clipboard
            == "### Relay (facts/a.md:3)\n\n# Relay\n\nIt sticks when cold\n\n### b (facts/b.md:1)\n\nThe glaze runs"
        )
        assert (
            "2 marked" in person.screen,
            "✓ The glaze runs" in person.screen,
            "2 hits, with their sources" in person.told,
        ) == (True,) * 3

        await person.press("ctrl+x", "ctrl+y")
        assert (person.app.clipboard.startswith("### c (journal/c.md:1)"), "marked" in person.screen) == (True, False)


@in_the_app
async def test_the_corrected_query_is_quoted_without_the_space_after_it(project):
    project.write("facts/a.md", "# Relay\n\nIt sticks when cold\n")
    async with opened(project) as person:
        await person.press("slash")
        await ask(person, "stciks ")
        assert "Searched for “sticks” instead" in person.screen


@pytest.mark.slow
@in_the_app
async def test_recent_queries_come_back_after_a_restart_but_a_credential_does_not(demo):
    before = demo.state()
    async with opened(demo) as person:
        for query in ("pathlib", "qqqqzz", f"list {KEY}", "memoisation"):
            await person.press("slash")
            await ask(person, query)
            await person.press("escape")
    async with opened(demo, NARROW) as person:
        await person.press("slash")
        assert [word for word in ("memoisation", "pathlib", "qqqqzz", "sk-") if word in person.screen] == [
            "memoisation",
            "pathlib",
        ]
        await person.press("down", "enter")
        assert (person.app.services.last_query, "pathlib" in person.app.screen.selection.text) == ("pathlib", True)

        await person.press("ctrl+r", "enter")
        assert person.app.services.last_query == "memoisation"
        await person.press("ctrl+r", "G", "enter", "ctrl+u")
        assert "pathlib" not in person.screen
    assert demo.state() == before


@pytest.mark.slow
@in_the_app
async def test_a_filter_that_is_not_understood_is_explained_as_text(demo):
    async with opened(demo) as person:
        await person.press("slash")
        await ask(person, "recursion since:[/red]")
        assert ("not “[/red]”" in person.screen, person.app.screen.selection is not None) == (True, True)
        await ask(person, AWKWARD)
        await person.press("escape", "slash", "ctrl+u")
        assert ("xs[b + [/red]" in person.screen, "\x1b" in person.screen) == (True, False)


@in_the_app
async def test_an_edit_made_while_search_was_closed_is_what_enter_opens(demo):
    async with opened(demo) as person:
        await person.press("slash", "escape")
        demo.write("facts/zoo.md", "The zebra is in")
        await person.until(lambda: person.app.services.memory.has("facts/zoo.md"))
        await person.press("slash")
        await person.type("zebra\n")
        assert (person.at, person.app.screen.selection.path.name) == ("ReaderScreen", "zoo.md")


@in_the_app
async def test_a_hit_in_another_workspace_is_previewed_and_opening_it_switches(demo, studio):
    async with opened(demo) as person:
        await person.press("slash")
        await ask(person, "wobbles")
        assert "F3 searches all workspaces" in person.screen
        await person.press("f3")
        assert ("studio/facts/wheel.md:3" in person.screen, "Switch and open" in person.screen) == (True, True)

        await person.press("enter")

        assert (person.app.services.workspace.root, person.app.screen.selection.text) == (
            studio.root,
            "The zebra wheel wobbles",
        )
        await person.press("escape")
        assert (person.at, "─ facts/wheel.md:3" in person.screen) == ("SearchScreen", True)
        await person.press("escape")
        assert "Centre the clay" in person.screen


@pytest.mark.slow
@in_the_app
async def test_after_a_switch_drafts_writes_and_watching_belong_to_the_new_workspace(demo, studio):
    before = demo.state()
    async with opened(demo) as person:
        await person.press("n")
        await person.type("A draft for the course")
        await person.press("escape", "W", "enter", "n")
        assert "A draft for the course" not in person.screen
        await person.type("Wedge the clay twice")
        await person.press("ctrl+s", "ctrl+s")
        assert "Wedge the clay twice" in studio.read(".claude/learnings/general.md")
        studio.wrap(SESSION)
        await person.sees("Calibrate the second")

        await person.press("W", "enter", "n")
        assert "A draft for the course" in person.screen
    assert demo.state() == before


@in_the_app
async def test_with_no_other_workspace_the_key_says_so(demo):
    async with opened(demo) as person:
        await person.press("W")
        assert "once in another project" in person.screen


@pytest.mark.slow
@in_the_app
async def test_the_context_takes_its_topic_from_the_search_or_from_a_prompt(demo):
    async with opened(demo) as person:
        await person.press("slash")
        await ask(person, "recursion")
        await person.press("ctrl+t")
        assert person.app.clipboard == demo.json("context", "--about", "recursion")["text"]
        assert "☑ About: recursion" in person.screen

        await person.press("a", "end", "ctrl+u")
        await person.type("pathlib\n")
        await person.press("enter")
        assert person.app.clipboard == demo.json("context", "--about", "pathlib")["text"]
        await person.press("space", "enter")
        assert "## About" not in person.app.clipboard


@pytest.mark.slow
@in_the_app
async def test_the_toggle_finds_a_paraphrase_once_its_vectors_are_built(project, model):
    project.write("memory/car.md", "The automobile would not start, so a mechanic replaced its battery.")
    async with opened(project) as person:
        await person.press("slash")
        await ask(person, "vehicle repair")
        assert "No matches" in person.screen
        await person.press("ctrl+l")
        assert ("☑ by meaning" in person.screen, person.app.screen.selection.path.name) == (True, "car.md")

        project.write("memory/car.md", "Simmer the lentils.")
        project.write("memory/van.md", "The garage fixed the van's engine.")
        await person.sees("garage fixed")
        await person.press("ctrl+l")
        assert "No matches" in person.screen


@pytest.mark.skipif(not model_files.has_extra(), reason="needs lamina[semantic]")
@in_the_app
async def test_nothing_is_downloaded_until_the_user_agrees(demo, user_config):
    user_config("[search]\nsemantic = true\n")
    async with opened(demo) as person:
        await person.press("slash")
        assert "has not been downloaded" in person.told
        await person.press("ctrl+l")
        assert "from huggingface.co" in person.screen
        await person.press("down", "enter")
        await ask(person, "pathlib")
        assert ("☐ by meaning" in person.screen, person.app.screen.selection is not None) == (True, True)
    assert not (demo.workspace.homes.cache / "models").exists()


@in_the_app
async def test_without_the_extra_the_toggle_says_how_to_get_it(demo, monkeypatch):
    monkeypatch.setattr(model_files, "_LIBRARIES", ("a_library_that_is_not_installed",))
    async with opened(demo) as person:
        await person.press("slash", "ctrl+l")
        assert ("lamina[semantic]" in person.told, "☐ by meaning" in person.screen) == (True, True)


@pytest.mark.slow
@in_the_app
async def test_no_run_of_search_keys_crashes_the_app_or_writes(demo, studio, monkeypatch):
    monkeypatch.setenv("EDITOR", "true")
    monkeypatch.setattr(model_files, "_LIBRARIES", ("a_library_that_is_not_installed",))
    keys = [*(each.keys.partition(",")[0] for each in SEARCH.commands), *"zebra", "escape", "slash", "slash", "ctrl+u"]
    chance, before = random.Random(1), (demo.state(), studio.state())
    async with opened(demo, (60, 20)) as person:
        for _ in range(30):
            if person.at == "HomeScreen":
                await person.press("slash")
            for key in chance.choices(keys, k=5):  # in a burst, with no time to settle
                person.app.post_message(events.Key(key, key if len(key) == 1 else None))
            await person.settle()
        assert person.app.is_running
    assert (demo.state(), studio.state()) == before
