import pytest

from tests.machines import all_objects, settle
from tests.support import AWKWARD, KEY, Folder, tagged
from tests.tui.driver import NARROW, in_the_app, opened


@pytest.mark.slow
@in_the_app
async def test_a_new_machine_names_the_remote_sees_the_memory_and_takes_it(laptop, desktop, remote):
    laptop.write("facts/stack.md", f"- {AWKWARD}\n")
    laptop.sync()
    desktop.write("facts/own.md")
    async with opened(desktop, NARROW) as person:
        await person.press("Y")
        await person.type(f"{remote.root}\n")

        assert "1 file to change here" in person.screen
        assert "Here, this creates facts/stack.md." in person.screen
        assert "On the remote, this creates facts/own.md." in person.screen
        assert "xs[b + [/red] [LEARN] [[slug]]" in person.screen
        assert "\x1b" not in person.screen
        assert (desktop.names(), "facts/own.md" in remote.files()) == (["facts/own.md"], False)

        await person.press("enter")
        assert (person.at, person.told) == ("HomeScreen", "Synced: 1 file received, 1 file sent. u undoes it here.")
        assert desktop.names() == ["facts/own.md", "facts/stack.md"]

        await person.press("Y")
        assert "In sync" in person.screen
        await person.press("u")
        assert desktop.names() == ["facts/own.md"]
        assert "1 file to change here" in person.screen
        assert "to send" not in person.screen


@pytest.mark.slow
@in_the_app
async def test_a_real_conflict_opens_the_merge_screen(laptop, desktop):
    laptop.write("facts/stack.md", "- SQLite\n- Python\n- Fridays\n")
    settle(laptop, desktop)
    laptop.write("facts/stack.md", "- Postgres\n- Python\n- Mondays\n")
    laptop.sync()
    desktop.write("facts/stack.md", "- DuckDB\n- Python\n- Sundays\n")
    async with opened(desktop) as person:
        await person.press("Y")
        assert person.at == "MergeScreen"
        await person.press("1", "e")
        await person.type(" for now")
        await person.press("escape", "escape")
        assert "1 conflict" in person.screen

        await person.press("m", "j", "2", "ctrl+s", "enter")

    settle(desktop, laptop)
    assert laptop.read("facts/stack.md") == "- DuckDB for now\n- Python\n- Mondays\n"


@in_the_app
async def test_a_sync_that_is_overtaken_shows_what_is_new_before_taking_it(laptop, desktop):
    settle(laptop, desktop)
    desktop.write("facts/own.md")
    async with opened(desktop) as person:
        await person.press("Y")
        laptop.write("facts/late.md", "late\n")
        laptop.sync()

        await person.press("enter")
        assert "facts/late.md" in person.screen
        assert desktop.names() == ["facts/own.md"]

        await person.press("enter")
        assert desktop.names() == ["facts/late.md", "facts/own.md"]


@in_the_app
async def test_the_sync_screen_says_when_it_is_offline_and_what_it_refuses(laptop, remote):
    laptop.sync()
    laptop.write("facts/deploy.md", f"- {KEY}\n")
    away = remote.root.rename(remote.root.with_name("away"))
    async with opened(laptop) as person:
        await person.press("Y", "enter")
        assert "cannot be reached" in person.screen

        away.rename(remote.root)
        await person.press("f")
        assert "1 credential refused" in person.screen
        assert KEY not in person.screen

        await person.press("H", "enter")
    assert KEY.encode() in all_objects(remote.root)


@in_the_app
async def test_publishing_shows_the_files_as_they_will_be(project):
    project.write("memory/glazes.md", tagged("PUBLIC", "See [[zebra]]."))
    public = Folder(project.root.with_name("kiln-public"))
    async with opened(project, NARROW) as person:
        await person.press("P", "enter")
        assert "In the public repository, this creates memory/glazes.md" in person.screen
        assert "See (unpublished)." in person.screen
        assert not public.root.exists()

        await person.press("enter", "P")

        assert "Up to date" in person.screen
    assert public.git("ls-files") == "memory/glazes.md\n"


@in_the_app
async def test_typing_replaces_the_suggested_folder(project):
    project.write("memory/glazes.md", tagged("PUBLIC", "Fire slowly."))
    async with opened(project, NARROW) as person:
        await person.press("P")
        await person.type("../site\n")
        await person.press("enter")
    assert Folder(project.root.with_name("site")).git("ls-files") == "memory/glazes.md\n"


@in_the_app
async def test_the_doctor_merges_a_conflict_copy_on_the_merge_screen(project):
    project.write("STATUS.md", "Monday.\n\nKiln.\n\nCone 6.\n")
    project.write("STATUS (conflicted copy 2026-03-04).md", "Friday.\n\nKiln.\n\nCone 10.\n")
    async with opened(project) as person:
        await person.press("d", "f")
        assert person.at == "MergeScreen"
        await person.press("1", "j", "2", "ctrl+s", "enter")
    assert (project.names(), project.read("STATUS.md")) == (["STATUS.md"], "Monday.\n\nKiln.\n\nCone 10.\n")


@pytest.mark.slow
@in_the_app
async def test_a_wrap_up_can_commit_the_memory_and_remembers_that(project):
    project.commit("Facts", "facts/stack.md")
    project.git("config", "user.name", "Ana")
    project.git("config", "user.email", "ana@example.com")
    project.write("kiln.py")
    project.git("add", "kiln.py")
    async with opened(project, NARROW) as person:
        await person.press("w")
        await person.type("c is typed here")
        await person.press("ctrl+s")
        assert "[ ] Then commit" in person.screen
        await person.press("space", "enter")
        assert "Committed" in person.told

        await person.press("escape", "J")
        await person.type("More")
        await person.press("ctrl+s")
        assert "[x] Then commit" in person.screen
    assert "c is typed here" in project.git("show", "HEAD:journal/2026-03-04-session-1.md")
    assert project.git("status", "--porcelain") == "A  kiln.py\n"
