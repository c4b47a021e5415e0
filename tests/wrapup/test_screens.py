import pytest

from lamina.core.layers.saved_typing import unsent
from tests.support import KEY, SESSION, worclaude
from tests.tui.driver import NARROW, in_the_app, opened
from tests.tui.tour import go_to_confirm, open_the_status_step

TO_NEXT = ["tab"] * 4
ENTRY = "journal/2026-03-04-session-10.md"
SKILL = ".claude/skills/socratic-tutor/SKILL.md"


@pytest.mark.slow
@in_the_app
async def test_five_keys_accept_the_defaults_and_one_undoes_them(demo):
    before = demo.state()
    async with opened(demo, NARROW) as person:
        await person.press("w", "ctrl+s", "ctrl+s", "ctrl+s")
        assert demo.state() == before
        await person.press("ctrl+s")

        assert "Test flatten() with empty and mixed lists" in demo.read(ENTRY)
        assert "empty and mixed" not in demo.read("STATUS.md")
        assert demo.state()[SKILL] == before[SKILL]
        assert demo.names("rag/*")
        assert (person.at, person.app.clipboard) == ("ContextScreen", "")

        await person.press("u")
        assert demo.state() == before


@in_the_app
async def test_all_five_steps_are_one_change(demo):
    async with opened(demo) as person:
        await person.press("w", "tab", "tab")
        await person.type("Treat a non-list as the base case")
        await open_the_status_step(person)
        await person.press("G", "e")
        await person.type("\n- Ask about memoisation")
        await person.press("ctrl+s", "ctrl+s", "a", "x", "ctrl+s", "j", "j", "enter", "enter", "enter")

        assert "Ask about memoisation" in person.app.clipboard
        await person.press("escape")
        assert "Remove brief.md" in person.screen

    assert "Treat a non-list" in demo.read(".claude/learnings/recursion.md")
    assert "Treat a non-list" in demo.read(SKILL)
    assert demo.names("rag/*") == []
    assert "default argument" not in demo.read("facts/pitfalls.md") + demo.run("review").stdout
    assert len(demo.json("history")) == 1
    assert unsent(demo.workspace, "wrap-up") is None


@pytest.mark.slow
@in_the_app
async def test_a_skipped_step_writes_nothing(demo):
    status = demo.read("STATUS.md")
    async with opened(demo) as person:
        await person.press("w")
        await open_the_status_step(person)
        await person.press("ctrl+o", "a", "ctrl+o", "j", "ctrl+o", "enter")
    assert (demo.json("history")[0]["paths"], demo.read("STATUS.md")) == ([ENTRY], status)


@pytest.mark.slow
@in_the_app
async def test_a_draft_is_on_disk_as_it_is_typed_and_comes_back_with_new_commits(demo):
    async with opened(demo) as person:
        await person.press("w")
        await person.type("Half a thought")
        assert "Half a thought" in unsent(demo.workspace, "wrap-up")["fields"]["shipped"]
        await open_the_status_step(person)
        await person.press("G", "e")
        await person.type(" first")
        await person.press("escape")
    demo.commit("Add tree_size tests")

    async with opened(demo) as person:
        await person.press("w")
        assert person.screen.count("Half a thought") == person.screen.count("Add tree_size tests") == 1
        await person.press("ctrl+s")
        assert "nested folders first" in person.screen
        await person.press("escape", "f5", "down", "enter")
        assert "Half a thought" not in person.screen


@pytest.mark.slow
@in_the_app
async def test_a_status_that_changes_meanwhile_is_merged_and_both_texts_survive(demo):
    async with opened(demo) as person:
        await person.press("w", *TO_NEXT)
        await person.type("From the wrap-up")
        await go_to_confirm(person)
        demo.write("STATUS.md", theirs := demo.read("STATUS.md") + "- From Claude\n")

        await person.press("enter")
        assert "STATUS.md changed while you were reviewing" in person.screen
        assert (demo.read("STATUS.md"), demo.names(ENTRY)) == (theirs, [])

        await person.press("m")
        assert person.at == "MergeScreen"
        await person.press("ctrl+s", "enter")

    assert demo.read("STATUS.md").endswith("- From Claude\n- From the wrap-up\n")
    assert demo.names(ENTRY)


@pytest.mark.slow
@in_the_app
async def test_someone_elses_status_is_asked_about_once(project):
    project.write("docs/PROGRESS.md", "## Next\n\n- [x] Old\n")
    async with opened(project) as person:
        await person.press("w", *TO_NEXT)
        await person.type("New")
        await person.press("ctrl+s")
        assert "docs/PROGRESS.md is your own file" in person.screen
        await person.press("m", "down", "enter", "ctrl+s", "enter", "escape", "w")
        await person.type("More")
        await person.press("ctrl+s")
        assert person.app.screen.step == "Confirm"
        await person.press("e")
        assert "is your own file" not in person.screen
        assert "finished ones move to the archive" in person.screen
    assert project.read("docs/PROGRESS.md") == "## Next\n\n- New\n"


@pytest.mark.slow
@in_the_app
async def test_another_file_can_be_chosen_as_the_status(project):
    project.write("HANDOFF.md", "Theirs\n")
    async with opened(project) as person:
        await person.press("w", *TO_NEXT)
        await person.type("New")
        await person.press("ctrl+s", "s", "down", "enter", "ctrl+s", "enter")
    assert (project.read("HANDOFF.md"), "- New" in project.read("STATUS.md")) == ("Theirs\n", True)


@pytest.mark.slow
@in_the_app
async def test_claudes_entry_fills_the_form_unless_a_new_one_is_asked_for(project):
    project.write("journal/2026-03-04-session-1.md", SESSION)
    async with opened(project) as person:
        await person.press("w")
        assert "Calibrate the second thermocouple" in person.screen
        await person.type("Typed by me")
        await person.press("ctrl+n")
        assert "Calibrate" not in person.screen
        await go_to_confirm(person)
        await person.press("enter")
    assert project.read("journal/2026-03-04-session-1.md") == SESSION
    assert "Typed by me" in project.read("journal/2026-03-04-session-2.md")


@pytest.mark.slow
@in_the_app
async def test_at_most_three_new_candidates_appear_and_the_rest_come_next_time(project):
    for topic in "abcd":
        project.write(f".claude/learnings/{topic}.md", worclaude(topic, *(f"Rule {topic}{n}" for n in range(3))))
    async with opened(project) as person:
        for expected in (3, 1):
            await person.press("w")
            await person.type("Work")
            await person.press("ctrl+s")
            assert (person.screen.count("○ later"), person.screen.count("✓ accept")) == (expected, 0)
            await person.press("ctrl+s", "enter", "escape")
    assert len(project.json("review")) == 4


@pytest.mark.slow
@in_the_app
async def test_a_credential_stops_the_wrap_up_until_it_is_marked_harmless(demo):
    async with opened(demo) as person:
        await person.press("w")
        await person.type(KEY)
        await go_to_confirm(person)
        await person.press("enter")
        assert "credential" in person.screen
        assert demo.names(ENTRY) == []
        await person.press("H", "enter")
    assert KEY in demo.read(ENTRY)


@pytest.mark.slow
@in_the_app
async def test_the_journal_step_opens_alone(demo):
    async with opened(demo) as person:
        await person.press("J", "ctrl+s", "enter")
        assert person.at == "HomeScreen"
    assert demo.json("history")[0]["paths"] == [ENTRY]


@pytest.mark.slow
@in_the_app
async def test_a_lesson_of_the_draft_is_not_given_a_line_that_it_does_not_have(demo):
    async with opened(demo) as person:
        await person.press("w", "tab", "tab")
        await person.type("A tuple cannot be changed once it is made")
        await person.press("ctrl+s")
        assert "Learned during this exercise" in person.screen
        assert "  today" in person.screen and "  line 1 " not in person.screen
