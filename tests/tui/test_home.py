import asyncio
import os
import shutil

import pytest

from lamina.tui.keys import HOME, PANES
from lamina.tui.widgets.blocks import Block
from tests.support import AWKWARD, Folder, tagged
from tests.tui.driver import NARROW, PAST_CATCHING_UP, in_the_app, opened
from tests.workspace.test_real_projects import PROJECTS


@in_the_app
async def test_panes_stack_when_narrow_and_zoom_when_wide(demo):
    async with opened(demo, (60, 20)) as person:
        assert all(title in person.screen for title in ("1 Status", "2 Exercise", "3 Skill", "4 Learnings", "Level 2"))
        await person.press("tab")
        assert ("Level 2" in person.screen, "lecture_7.md" in person.screen) == (False, True)
        await person.pilot.resize_terminal(140, 40)
        await person.settle()
        assert "Level 2" in person.screen
        await person.press("z")
        assert "1 Status" not in person.screen
        await person.press("escape")
        assert "1 Status" in person.screen


@pytest.mark.slow
@in_the_app
async def test_a_save_by_rename_reaches_the_pane_and_the_search(demo):
    async with opened(demo) as person:
        await person.press("slash")
        await person.type("zebra")
        os.replace(demo.write("STATUS.md.tmp", "# Status\n\nA zebra came by\n"), demo.root / "STATUS.md")
        await person.sees("A zebra came by")
        await person.press("escape")
        assert "A zebra came by" in person.screen


@in_the_app
async def test_a_layer_that_appears_later_is_shown(project):
    project.write("STATUS.md")
    async with opened(project) as person:
        project.write(".claude/learnings/a.md", "[LEARN:x] First lesson\n")
        await person.sees("First lesson")
        project.write(".claude/learnings/b.md", "[LEARN:x] Second lesson\n")
        await person.sees("Second lesson")
        shutil.rmtree(project.root / ".claude")
        await person.sees("No lessons yet")


@in_the_app
async def test_a_folder_that_git_replaces_is_still_followed(project):
    project.write("learnings/a.md", "[LEARN:x] On the first branch\n")
    async with opened(project) as person:
        await asyncio.sleep(PAST_CATCHING_UP)
        shutil.rmtree(project.root / "learnings")
        project.write("learnings/a.md", "[LEARN:x] On the second branch\n")
        await person.sees("On the second branch")
        await asyncio.sleep(PAST_CATCHING_UP)
        project.write("learnings/a.md", "[LEARN:x] Edited afterwards\n")
        await person.sees("Edited afterwards")


@in_the_app
async def test_a_new_folder_is_seen_though_its_name_has_a_dot(project):
    project.write("learnings/a.md", "[LEARN:x] First lesson\n")
    async with opened(project) as person:
        await asyncio.sleep(PAST_CATCHING_UP)
        project.write("learnings/v2.0/b.md", "[LEARN:x] Second lesson\n")
        await person.sees("Second lesson")


@in_the_app
async def test_empty_panes_name_their_key_and_show_the_nearest_thing(project):
    project.write(".claude/memory/MEMORY.md", "- The index line\n")
    project.write("facts/stack.md", "- The one fact\n")
    async with opened(project) as person:
        for text in (
            "No status yet. w",
            "The index line",
            "No recent sessions. l",
            "No skill yet. K",
            "No lessons yet. n",
            "The one fact",
        ):
            assert text in person.screen


@in_the_app
async def test_an_empty_folder_is_offered_init(project):
    async with opened(project) as person:
        await person.press("down", "enter")
        assert project.state() == {}
        await person.press("enter")
        assert "kiln-tutor" in person.screen
    assert "PRODUCTION" in project.read("PROJECT.md")


@pytest.mark.slow
@in_the_app
async def test_the_skill_has_an_outline_contents_references_and_a_switch(demo):
    demo.write(".claude/skills/zoo/SKILL.md", "# Zoo\n\nAll about zebras\n")
    async with opened(demo) as person:
        await person.press("3")
        assert "Ask for a prediction" not in person.screen
        await person.press("j", "enter")
        assert "Ask for a prediction" in person.screen
        await person.press("G", "enter", "G", "enter")
        assert "UnicodeDecodeError" in person.screen
        await person.press("escape", "s", "down", "enter")
        assert "All about zebras" in person.screen


@in_the_app
async def test_the_exercise_previews_the_selected_file(demo):
    async with opened(demo) as person:
        await person.press("2", "j", "j")
        assert "def flatten(items: list)" in person.screen


@pytest.mark.slow
@in_the_app
async def test_the_editor_opens_at_the_selected_line_and_its_change_shows(demo, tmp_path, monkeypatch):
    editor = Folder(tmp_path).write("editor", '#!/bin/sh\necho "Edited at $1" >> "$2"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    async with opened(demo) as person:
        await person.press("j", "e", "G")
        assert "Edited at +25" in person.screen


@in_the_app
async def test_ctrl_c_in_the_editor_stops_only_the_editor(demo, tmp_path, monkeypatch):
    editor = Folder(tmp_path).write("editor", "#!/bin/sh\nkill -INT $PPID $$\n")  # as a terminal does
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    async with opened(demo) as person:
        await person.press("e")
        assert "was stopped" in person.told


@in_the_app
async def test_source_and_copy_give_the_text_as_it_is_stored(demo):
    async with opened(demo) as person:
        await person.press(*"j" * 7, "y")
        assert person.app.clipboard.startswith("## State\n\n- Level 2")
        assert "unconfirmed" in person.told
        await person.press("v")
        assert "7 ## State" in person.screen


@in_the_app
async def test_the_viewer_hides_nothing_that_claude_would_read(project):
    hidden = ["<example>inside</example>", "<!-- a comment -->", "__init__.py", "https://example.com/x", "key: value"]
    project.write("STATUS.md", "---\nkey: value\n---\n" + "\n\n".join([*hidden[:3], "[docs](https://example.com/x)"]))
    async with opened(project) as person:
        assert all(text in person.screen for text in hidden)


@in_the_app
async def test_a_huge_status_draws_only_what_is_on_screen_and_its_end_is_one_key_away(project, monkeypatch):
    drawn, lines = [], Block.lines
    monkeypatch.setattr(Block, "lines", lambda block, *arguments: drawn.append(block) or lines(block, *arguments))
    project.write(
        "STATUS.md",
        "- a fairly long item, with `code` in it, that has to be wrapped in a narrow pane\n" * 3_000
        + "- The very end\n",
    )
    async with opened(project) as person:
        await person.press("pagedown", "pagedown", "G")
        assert "The very end" in person.screen
    assert len(drawn) < 200


@pytest.mark.slow
@in_the_app
async def test_users_text_is_shown_as_text_on_every_screen(project):
    name = AWKWARD.replace("/", "")
    project.write("STATUS.md", f"# {AWKWARD}\n\n| {AWKWARD} |\n")
    project.write(f"journal/2026-03-04 {name}.md", f"# {AWKWARD}\n## Next\n- {AWKWARD}\n")
    project.write(".claude/skills/a/SKILL.md", f"---\nname: {AWKWARD}\n---\n")
    project.write("LESSONS.md", "".join(f"- {AWKWARD} {n}\n" for n in range(3)))
    project.write("corrections.md", f"- Correction: {AWKWARD} again\n")
    project.run("remember", AWKWARD, "--yes")
    async with opened(project, (200, 40)) as person:
        for keys in (
            [],
            ["b"],
            ["b", "enter"],
            ["c"],
            ["r"],
            ["r", "e"],
            ["h"],
            ["u"],
            ["w"],
            ["w", *["ctrl+s"] * 4],
            ["slash", *"slug"],
        ):
            await person.press(*keys)
            assert "[/red] [LEARN] [[slug]] <example>" in person.screen, keys
            assert not {"\x1b", "\x9b"} & set(person.screen), keys
            while person.at != "HomeScreen":
                await person.press("escape")
        person.app.services.tell(AWKWARD)
        await person.sees("[@click=app.quit]x[/] ␛]0;pwned")


@in_the_app
async def test_a_secret_file_shows_only_its_title(project):
    project.write("STATUS.md", tagged("SECRET", "zebra", title="Workshop"))
    async with opened(project) as person:
        for keys in ([], ["v"], ["b"], ["escape", "w", "ctrl+s"]):
            await person.press(*keys)
            assert "zebra" not in person.screen
            assert "SECRET" in person.screen


@in_the_app
async def test_warnings_are_counted_and_open_their_file(project):
    project.write("facts/a.md", "---\nname: [\n---\nStill readable\n")
    async with opened(project) as person:
        assert "1 warning" in person.screen
        await person.press("exclamation_mark", "enter")
        assert "not valid YAML" in person.screen
        assert "Still readable" in person.screen


@pytest.mark.slow
@in_the_app
async def test_the_palette_and_the_help_run_commands(demo):
    async with opened(demo) as person:
        await person.press("ctrl+p")
        await person.type("histry")
        await person.press("enter")
        assert person.at == "HistoryScreen"
        await person.press("escape", "question_mark", "j", "enter")
        assert person.at == "SearchScreen"


@in_the_app
async def test_the_mouse_picks_panes_rows_and_keys(demo):
    async with opened(demo, NARROW) as person:
        await person.pilot.click("#exercise", offset=(5, 0))
        await person.settle()
        await person.pilot.click("#files", offset=(5, 1))
        await person.settle()
        assert "Lecture 7" in person.screen
        await person.pilot.click("KeyBar", offset=(3, 0))
        await person.settle()
        assert person.at == "WrapUpScreen"


@pytest.mark.slow
@pytest.mark.parametrize("size", [(60, 20), (20, 6)])
@in_the_app
async def test_every_home_key_works_on_a_small_screen_and_writes_nothing(demo, size):
    before = demo.state()
    async with opened(demo, size) as person:
        for command in (*HOME.commands[:-1], *PANES.commands):
            await person.press(command.keys.partition(",")[0])
            while person.at != "HomeScreen":
                await person.press("escape")
    assert demo.state() == before


@pytest.mark.slow
@pytest.mark.parametrize("name", PROJECTS)
@in_the_app
async def test_a_real_project_can_be_looked_through_and_nothing_is_written(real_projects, name):
    project = Folder(real_projects / name)
    before = project.state()
    async with opened(project) as person:
        await person.press("G", "3", "Z", "G", "4", "b", "tab", "tab", "tab", "G", "escape", "c")
        assert person.app.clipboard.startswith(f"# Memory of {name}")
    assert project.state() == before
