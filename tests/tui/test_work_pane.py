"""The home screen lists the branches, and its keys act on the selected one."""

import os
import shutil

import pytest

from tests.support import AWKWARD, Folder, tagged
from tests.test_terminal import start
from tests.transcripts import Talk
from tests.tui.driver import NARROW, WIDE, in_the_app, opened
from tests.tui.tour import go_to_confirm

STATUS = "# Status\n\n## State\n\n- Firing weekly\n\n## Next\n\n- Order witness cones\n"


@pytest.fixture
def two(project, now):
    """Yesterday's session on a branch in its own worktree, and today's on main."""
    project.commit("Build the frame")
    project.write("STATUS.md", STATUS)
    project.tree = project.root.with_name("relay")
    project.git("worktree", "add", "--quiet", "-b", "fix/relay", str(project.tree))
    now.passes(hours=1)
    project.relay = Talk(project, project.tree).user("Stop the relay chattering")
    project.relay.tool("Bash", "1 failed", failed=True, command="pytest -k debounce").claude("Do not flash it yet.")
    Folder(project.tree).write("relay.py")
    now.passes(hours=22)
    project.main = Talk(project).user("Price the posts").claude("The posts are priced.")
    now.passes(hours=2)
    return project


@pytest.fixture(autouse=True)
def claude(tmp_path, monkeypatch):
    """The only `claude` on the PATH. It says how it was started, and waits for a line."""
    script = '#!/bin/sh\necho "fake $* in $(basename "$(pwd)")"\nread line\n'
    program = Folder(tmp_path).write("bin/claude", script)
    program.chmod(0o755)
    for name in ("git", "basename"):
        program.with_name(name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(program.parent))
    return program


def key_bar(person):
    return person.screen.splitlines()[-1]


@in_the_app
async def test_a_small_screen_shows_the_branches_and_the_way_to_where_one_stopped(two):
    async with opened(two, NARROW) as person:
        assert "fix/relay  Stop the relay chattering" in person.screen and "2 to wrap up" in person.screen
        assert "2 Work" in key_bar(person)
        await person.press("2", "down")
        for text in ("✗ pytest -k debounce · 1 uncommitted", "Do not flash it yet.", "relay.py", "l loads an exercise"):
            assert text in person.screen
        assert "Enter Resume" in key_bar(person) and "w Wrap up fix/relay" in key_bar(person)


@in_the_app
async def test_what_does_not_fit_below_the_list_can_be_scrolled_to(two):
    Talk(two).user("Explain " * 20).todos(waiting=["Sand the posts"]).claude("The posts are priced one by one. " * 12)
    async with opened(two, (60, 20)) as person:
        await person.press("2")
        assert "Sand the posts" not in person.screen
        await person.press(*["right_square_bracket"] * 3)
        assert "Sand the posts" in person.screen


@pytest.mark.slow
@in_the_app
async def test_w_wraps_up_only_the_selected_branch(two):
    async with opened(two, NARROW) as person:
        await person.press("2", "down", "w")
        await go_to_confirm(person)
        await person.press("enter", "escape")
        await person.sees("1 to wrap up")
    assert {row["branch"]: row["state"] for row in two.json("work")} == {"main": "unwrapped", "fix/relay": "wrapped"}


@in_the_app
async def test_c_copies_the_context_of_the_selected_branch_however_many_sessions_came_since(two):
    for number in range(35):
        Talk(two).user(f"Price post {number}").claude("It is priced.")
    async with opened(two) as person:
        assert "2 to wrap up" in person.screen
        await person.press("2", "down", "c")
        copied = person.app.clipboard
    assert "Do not flash it yet." in copied and "Not committed now: relay.py" in copied
    assert "Order witness cones" in copied and "It is priced." not in copied


@in_the_app
async def test_what_a_session_read_in_private_is_on_the_screen_and_not_in_the_copy(two, now):
    two.write("notes/pay.md", tagged("PRIVATE", "zebra"))
    talk = Talk(two, branch="pay").user("Look at the pay").tool("Read", file_path=str(two.root / "notes/pay.md"))
    talk.claude("It says zebra.")
    async with opened(two) as person:
        await person.press("2", "c")
        assert "It says zebra." in person.screen
        assert "Order witness cones" in person.app.clipboard and "zebra" not in person.app.clipboard


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_enter_hands_the_terminal_to_the_session_in_its_worktree_and_takes_it_back(two):
    with start("-C", two.root) as terminal:
        terminal.wait_for("Stop the relay chattering")
        terminal.send("2j", then="Do not flash it yet.")
        terminal.send("\r", then=f"fake --resume {two.relay.id} in relay")
        terminal.screen.reset()
        terminal.send("\n", then="1 Status")
        terminal.send("k", then="The posts are priced.")


@in_the_app
async def test_without_claude_enter_copies_the_command(two, claude):
    claude.unlink()
    async with opened(two) as person:
        await person.press("2", "down", "enter")
        assert person.app.clipboard == f"cd {two.tree} && claude --resume {two.relay.id}"
        assert "not on the PATH" in person.told


@pytest.mark.slow
@in_the_app
async def test_a_session_whose_worktree_is_gone_is_not_started(two):
    async with opened(two) as person:
        shutil.rmtree(two.tree)
        await person.press("2", "down", "enter")
        assert person.app.clipboard == f"claude --resume {two.relay.id}" and "is gone" in person.told


@in_the_app
async def test_enter_asks_first_if_the_session_may_be_open_or_another_branch_is_checked_out(two):
    talk = Talk(two, branch="glaze").user("Mix the glaze").claude("It is mixed.")
    async with opened(two) as person:
        await person.press("2", "enter")
        assert "may still be open" in person.screen and "has main checked out" in person.screen
        await person.press("down", "enter")
        assert person.app.clipboard.endswith(f"claude --resume {talk.id}")


@in_the_app
async def test_a_new_session_appears_and_the_cursor_stays_on_its_branch(two):
    async with opened(two) as person:
        await person.press("2", "down")
        Talk(two, branch="[b]x").user(AWKWARD).claude("Done.")
        await person.sees("3 branches")
        assert "◉ [b]x" in person.screen and "\x1b" not in person.screen
        assert "Wrap up fix/relay" in key_bar(person)


@in_the_app
async def test_a_loaded_exercise_takes_the_pane_until_it_is_cleared(two):
    async with opened(two) as person:
        two.run("exercise", "load", str(Folder(two.root.parent).write("sheet.md", "# Glazes\n\nMix one.\n")), "--yes")
        await person.sees("x clears it")
        assert "2 Work" not in person.screen
        two.run("exercise", "clear", "--yes")
        await person.sees("Stop the relay chattering")


@pytest.mark.parametrize("size", [WIDE, NARROW])
@in_the_app
async def test_an_empty_pane_is_one_line_even_while_it_is_the_current_one(project, size):
    project.write("STATUS.md", STATUS)
    async with opened(project, size) as person:
        for key in "1234":
            await person.press(key)
            assert [pane.region.height for pane in person.app.screen.panes[1:]] == [1, 1, 1]
            assert "Order witness cones" in person.screen and "No skill yet. K" in person.screen


@pytest.mark.parametrize("size", [WIDE, NARROW, (100, 30), (60, 20)])
@in_the_app
async def test_a_long_path_keeps_its_file_name_and_its_age(two, size):
    (two.root / "STATUS.md").unlink()
    two.write(".claude/a-rather-long-folder/and-another-one-inside-it/PROGRESS.md", STATUS)
    two.write(
        ".lamina/config.toml",
        '[paths]\nstatus = ".claude/a-rather-long-folder/and-another-one-inside-it/PROGRESS.md"\n',
    )
    async with opened(two, size) as person:
        title = person.screen.splitlines()[1]
        assert "/PROGRESS.md" in title and ("today" in title or "yesterday" in title or " 20" in title)


@in_the_app
async def test_a_project_of_notes_leads_with_them(project):
    project.write("CLAUDE.md", "# Rules\n\n- Vent the kiln\n")
    project.write("memory/glaze.md", "# Ash glaze\n\nSieve it twice.\n")
    async with opened(project, NARROW) as person:
        assert "1 Notes" in person.screen and "Ash glaze" in person.screen
        await person.press("enter")
        assert "Sieve it twice." in person.screen
