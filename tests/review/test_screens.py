import threading

import pytest

from lamina.tui.review import candidate_list
from tests.support import Folder
from tests.tui.driver import in_the_app, opened


@in_the_app
async def test_search_corrects_filters_and_opens_the_hit_at_its_line(demo):
    async with opened(demo) as person:
        await person.press("slash")
        await person.type("memoisaton\n")
        assert person.at == "ReaderScreen"
        selection = person.app.screen.selection
        assert (selection.path.name, "memoisation" in selection.text) == ("lecture_7.md", True)

        await person.press("escape")
        assert "for “memoisation”" in person.screen
        await person.press("tab")
        assert "No matches in status" in person.screen


@in_the_app
async def test_the_context_is_copied_at_once_and_again_after_a_change(demo):
    async with opened(demo) as person:
        await person.press("c")
        assert person.app.clipboard == demo.json("context")["text"]
        assert "unconfirmed" in person.screen

        await person.press("space", *["minus"] * 4, "enter", "E")
        assert "PRODUCTION" not in person.app.clipboard
        assert "of 1,000 tokens" in person.screen
        assert "Left out" in person.screen
        assert (demo.workspace.data / "context.md").read_text() == person.app.clipboard


@pytest.mark.slow
@in_the_app
async def test_review_accepts_rewords_retargets_and_rejects_in_one_change(demo):
    async with opened(demo) as person:
        await person.press("r", "a", "x", "l", "x", "e")
        await person.type(", always")
        await person.press("ctrl+s", "j", "t", "enter", "j", "a", "escape", "r", "ctrl+s", "enter")

    assert "- Write the base case first, always\n" in demo.read(".claude/skills/socratic-tutor/SKILL.md")
    assert "- Never use a list as a default argument\n" in demo.read("facts/pitfalls.md")
    assert "- Give each function one job" in demo.read("facts/conventions.md")
    assert "done.\n- Test the empty input first\n" in demo.read("CLAUDE.md")
    assert ([each["reason"] for each in demo.json("review")], len(demo.json("history"))) == (["journals"], 1)


@pytest.mark.slow
@in_the_app
async def test_a_full_target_says_so_and_offers_to_make_room(demo):
    skill = ".claude/skills/socratic-tutor/SKILL.md"
    filler = 1000 - demo.read(skill).count("\n") - 3
    demo.write(skill, demo.read(skill) + "\n## Drills\n\n" + "".join(f"- drill {n}\n" for n in range(filler)))
    async with opened(demo) as person:
        await person.press("4", "j", "j", "j", "enter")
        assert "over its budget" in person.screen

        await person.press("o")
        assert person.at == "DistilScreen"
        await person.press("ctrl+s", "enter", "a", "ctrl+s", "enter")

    assert "- drill 7\n" in demo.read(".claude/skills/socratic-tutor/references/topics/drills.md")
    assert "smaller problem" in demo.read(skill)


@pytest.mark.slow
@in_the_app
async def test_remember_keeps_its_text_through_escape_and_stores_it_where_chosen(demo):
    async with opened(demo) as person:
        await person.press("n")
        await person.type("The grader runs on version 4.2")
        await person.press("escape", "n", "tab", *"fact", "enter", "enter", "enter", "n")
        assert "4.2" not in person.screen.partition("Remember ─")[2].partition("Enter Save")[0]
    assert demo.read("facts/stack.md").endswith("- The grader runs on version 4.2\n")


@pytest.mark.slow
@in_the_app
async def test_an_exercise_is_cleared_loaded_ticked_and_restored(demo, tmp_path):
    course = Folder(tmp_path.resolve() / "week-8")
    for name in ("a.md", "b.py", "c.md"):
        course.write(name)
    async with opened(demo) as person:
        await person.press("x", "j", "enter", "enter", "escape", "l")
        await person.type(f"{course.root}\n")
        await person.press("down", "tab", "tab", "f2")
        await person.type("Classes\n")
        await person.press("ctrl+s", "enter")
        assert demo.names("rag/*") == ["rag/a.md", "rag/b.py.md"]
        assert all(text in person.screen for text in ("Remove brief.md", "Upload b.py"))

        await person.press(*["space"] * 4, "ctrl+s")
        left = [errand["file"] for errand in demo.json("exercise", "show")["checklist"]]
        assert left == ["a.md", "b.py.md", "skill_desktop/socratic-tutor.zip"]
        assert "2 Exercise  Classes" in person.screen

        await person.press("x", "j", "enter", "enter", "escape", "R", "down", "enter", "enter")
    assert demo.json("exercise", "show")["title"] == "Recursion"


@in_the_app
async def test_browse_shows_the_journal_as_a_timeline_and_every_other_layer(demo):
    async with opened(demo) as person:
        await person.press("b")
        assert person.screen.index("March 2026") < person.screen.index("February 2026")
        await person.press("G")
        assert "Tip calculator" in person.screen
        await person.press("left", "left", "left", "enter")
        assert "Word counter" in person.screen


@pytest.mark.slow
@in_the_app
async def test_an_earlier_change_is_shown_before_it_is_undone_or_redone(demo):
    before = demo.state()
    demo.run("remember", "Zebras first", "--yes")
    after = demo.state()
    async with opened(demo) as person:
        await person.press("u")
        assert ("Zebras first" in person.screen, demo.state()) == (True, after)
        await person.press("enter")
        assert demo.state() == before
        await person.press("U", "enter")
        assert demo.state() == after
        await person.press("h", "u", "enter")
        assert "undone" in person.screen
    assert demo.state() == before


@in_the_app
async def test_an_undo_that_meets_a_later_edit_offers_a_merge(demo):
    demo.run("remember", "Zebras first", "--to", "facts", "--yes")
    demo.write("facts/conventions.md", demo.read("facts/conventions.md").replace("Zebras first", "Zebras last"))
    async with opened(demo) as person:
        await person.press("u", "enter")
        assert "was edited later" in person.screen
        await person.press("m", "2", "ctrl+s", "enter")
    assert "Zebras" not in demo.read("facts/conventions.md")


@in_the_app
async def test_a_candidates_evidence_does_not_wait_for_its_change(demo, monkeypatch):
    may_plan, plan = threading.Event(), candidate_list.plan_review
    monkeypatch.setattr(candidate_list, "plan_review", lambda *given: may_plan.wait(30) and plan(*given))
    async with opened(demo) as person:
        await person.pilot.press("r")
        await person.sees("• Never use a list")
        assert "edit   facts/" not in person.screen
        may_plan.set()
        await person.sees("edit   facts/")
