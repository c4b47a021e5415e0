import os

import pytest
from textual import events

from lamina.core import clock
from lamina.core.layers.saved_typing import unsent
from lamina.core.sessions.library import Library
from lamina.core.setup.demo_sessions import write_demo_sessions
from lamina.core.work.closed import note_closed
from lamina.tui.home.live_session import live_session
from tests.support import SESSION
from tests.transcripts import Talk, export, set_up_drafter
from tests.tui.driver import in_the_app, opened
from tests.tui.tour import go_to_confirm

ENTRY = "journal/2026-03-04-session-10.md"


@in_the_app
async def test_the_header_and_the_reader_follow_a_live_session(demo, now):
    now.passes(minutes=-30)
    talk = Talk(demo).user("Hello").claude("Hi", tokens=50_000)
    now.passes(minutes=31)
    async with opened(demo) as person:
        assert "session 30 min · 50k tokens" in person.screen
        talk.record("system", subtype="compact_boundary").claude("Still here", tokens=20_000)
        await person.sees("20k tokens · 1 compaction")
        await person.press("S", "enter")
        talk.user("A late zebra")
        await person.sees("A late zebra")


def test_a_session_that_has_closed_is_not_live(project, now):
    talk = Talk(project).user("Hello").claude("Hi")
    now.passes(minutes=10)
    assert live_session(Library(project.workspace))
    note_closed(str(project.workspace.data), talk.id, clock.now().timestamp())
    assert live_session(Library(project.workspace)) is None


@in_the_app
async def test_a_session_is_listed_read_copied_resumed_and_forgotten(demo):
    talk = Talk(demo).user("First").claude("One").user("Second").claude("Two")
    async with opened(demo) as person:
        await person.press("S")
        assert "1 with no journal entry" in person.screen
        await person.press("enter", "right_square_bracket", "y")
        assert person.app.clipboard == "Second\n\nTwo"
        await person.press("escape", "R")
        assert person.app.clipboard == f"cd {demo.root} && claude --resume {talk.id}"
        await person.press("x", "down", "enter")
        assert "0 sessions" in person.screen
    assert demo.json("sessions") == []


@in_the_app
async def test_a_search_hit_opens_its_block(demo):
    Talk(demo).user("First").user("Which store?").claude("We chose zebra because it is small")
    async with opened(demo) as person:
        await person.press("slash")
        await person.type("why zebra\n")
        assert (person.at, person.app.screen.block_number) == ("SessionScreen", 2)


@in_the_app
async def test_conversations_are_picked_from_an_export(demo):
    demo.write("conversations.json", export("Glazes", "Holidays"))
    async with opened(demo) as person:
        await person.press("S", "i")
        await person.type("conv\n")
        await person.press("j", "space", "ctrl+s")
        await person.sees("1 session,")
    assert [session["title"] for session in demo.json("sessions")] == ["Glazes"]


@pytest.mark.slow
@in_the_app
async def test_a_drafted_line_opens_its_source_and_the_wrap_up_keeps_a_copy(demo):
    talk = Talk(demo).user("Hello").claude("Hi").user("Go on").claude("[LEARN] Use a stack for the folders")
    async with opened(demo) as person:
        await person.press("w", "ctrl+g")
        assert "solutions/test_week7.py" in person.told
        await person.press("tab", "tab", "ctrl+g")
        assert (person.at, person.app.screen.block_number) == ("SessionScreen", 2)
        await person.press("escape")
        await go_to_confirm(person)
        await person.press("enter")
    talk.path.unlink()
    assert "Use a stack for the folders" in demo.read(ENTRY)
    assert demo.json("sessions")[0]["journalled"]


@pytest.mark.slow
@in_the_app
async def test_one_key_copies_a_prompt_and_pasting_the_answer_fills_the_form(demo):
    async with opened(demo) as person:
        await person.press("w", "ctrl+t")
        assert "## Decisions" in person.app.clipboard
        for text in ("Typed by hand", f"Here you go!\n\n## State\n- Kiln is ready\n\n{SESSION}"):
            person.app.post_message(events.Paste(text))
            await person.settle()
        assert "Calibrate" in unsent(demo.workspace, "wrap-up")["fields"]["next"]
        await go_to_confirm(person)
        await person.press("enter")

    for line in ("- Typed by hand", "- Make flatten() handle", "## Decisions\n\n- Store firing logs"):
        assert line in demo.read(ENTRY)
    assert "Here you go" not in demo.read(ENTRY)
    assert "## State\n\n- Kiln is ready\n" in demo.read("STATUS.md")


@in_the_app
async def test_the_demos_sessions_and_commits_are_one_piece_of_work(demo):
    write_demo_sessions(demo.workspace)
    async with opened(demo) as person:
        await person.press("w")
        assert "Filled in from 1 session and 2 commits" in person.screen


@pytest.mark.slow
@in_the_app
async def test_the_drafter_shows_what_it_will_send_before_it_runs(demo, home):
    set_up_drafter(home, "print('## Next\\n- From the drafter')")
    async with opened(demo) as person:
        await person.press("w", "ctrl+l")
        assert "1 request of about" in person.screen
        await person.press("G")
        assert "Test flatten() with empty and mixed lists" in person.screen
        await person.press("enter")
        assert "From the drafter" in person.app.screen.query_one("#next").text


@in_the_app
async def test_escape_ends_the_drafter_and_keeps_the_plain_draft(demo, home, tmp_path):
    pid = tmp_path / "pid"
    set_up_drafter(
        home,
        f"import os, time; open('p', 'w').write(str(os.getpid())); __import__('shutil').move('p', {str(pid)!r}); time.sleep(60)",
    )
    async with opened(demo) as person:
        await person.press("w", "ctrl+l")
        await person.pilot.press("enter")
        await person.until(pid.exists)
        await person.press("escape")
        assert "Make flatten() handle" in person.screen
        await person.until(lambda: not is_running(int(pid.read_text())))


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@in_the_app
async def test_a_project_with_a_past_and_no_memory_is_recovered_in_two_keys(project, now):
    now.passes(days=-9)
    project.commit("Build the frame")
    Talk(project).user("Go").claude("Calibrate the sensor next.")
    now.passes(days=9)
    async with opened(project) as person:
        await person.press("enter", "enter")
        assert "Calibrate the sensor" in person.screen
    assert set(project.layers().values()) == {"status", "journal"}
