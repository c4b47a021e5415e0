"""Claude's auto memory, and the user's own instincts and lessons, travel only at the user's choice."""

import json
from contextlib import contextmanager

import pytest

from tests.machines import Bare, all_objects, push_by_hand
from tests.support import KEY, Folder, tagged
from tests.tui.driver import NARROW, in_the_app, opened

INSTINCT = "---\nid: small-commits\ntrigger: when committing\n---\nKeep commits small.\n"


@pytest.fixture
def on(monkeypatch):
    """Gives each machine a home of its own. Yields its auto memory, instincts and the folder of its lessons."""

    @contextmanager
    def on(machine):
        home = machine.root.parent / "home"
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude"))
        monkeypatch.setenv("LAMINA_HOME", str(home / "lamina"))
        places = machine.workspace.carried_places
        yield Folder(places["auto-memory"]), Folder(places["instincts"]), Folder(places["lessons.md"].parent)

    return on


def test_nothing_personal_travels_until_each_machine_chooses_it(on, laptop, desktop, remote):
    with on(laptop) as (auto, instincts, own):
        laptop.write("facts/stack.md")
        auto.write("MEMORY.md", "- Prefers tabs\n")
        instincts.write("personal/small-commits.yaml", INSTINCT)
        own.write("lessons.md", "# Lessons\n\n- Read the error twice.\n")
        laptop.sync()
        assert b"Prefers tabs" not in all_objects(remote.root)
        assert len(laptop.sync("--personal")["sent"]) == 3
    with on(desktop) as (auto, instincts, own):
        first = desktop.sync()
        assert (first["personal"], first["warnings"], auto.root.exists()) == (False, [], False)

        desktop.sync("--personal")
        assert auto.read("MEMORY.md") == "- Prefers tabs\n"
        assert instincts.read("personal/small-commits.yaml") == INSTINCT
        assert "Read the error twice." in own.read("lessons.md")
        assert desktop.names() == ["facts/stack.md"]

        desktop.json("undo", "--yes")
        assert not (auto.root / "MEMORY.md").exists()


def test_the_choice_is_kept_and_what_both_machines_add_is_merged(on, laptop, desktop):
    for machine in (laptop, desktop):
        with on(machine) as (auto, _, own):
            auto.write("MEMORY.md", "- Prefers tabs\n")
            own.write("lessons.md", "# Lessons\n\n- Read the error twice.\n")
            machine.sync("--personal")
    for machine, word in ((laptop, "cones"), (desktop, "glaze")):
        with on(machine) as (auto, _, own):
            auto.write("MEMORY.md", f"- Prefers tabs\n- Asked about {word}\n")
            own.write("lessons.md", f"{own.read('lessons.md')}- Weigh the {word} first.\n")
            machine.sync()
    with on(laptop) as (auto, _, own):
        laptop.sync()
        for text in (auto.read("MEMORY.md"), own.read("lessons.md")):
            assert (text.count("cones"), text.count("glaze")) == (1, 1)


def test_credentials_secrets_and_links_stay_here(on, laptop, remote):
    with on(laptop) as (auto, _, _):
        auto.write("MEMORY.md", "- [Safe code](vault.md)\n- [Tabs](tabs.md)\n")
        auto.write("tabs.md", "Prefers tabs\n")
        auto.write("vault.md", tagged("SECRET", "It is under the mat.\n"))
        auto.write("deploy.md", f"The key is {KEY}\n")
        (auto.root / "diary.md").symlink_to(Folder(laptop.root.parent).write("diary.md", "Dear diary\n"))
        laptop.sync("--personal", code=1)
    sent = all_objects(remote.root)
    assert b"Prefers tabs" in sent
    assert [each for each in (KEY, "under the mat", "Safe code", "Dear diary") if each.encode() in sent] == []


def test_a_remote_reaches_only_memory_in_the_users_own_places(on, laptop, remote):
    with on(laptop) as (auto, _, _):
        laptop.write("facts/stack.md")
        laptop.sync()
        clone = remote.clone()
        for name in ("auto-memory/run.sh", "settings/x.md", "lessons.md/x.md", "instincts", "auto-memory/ok.md"):
            clone.write(f".lamina/personal/{name}")
        push_by_hand(clone)
        assert len(laptop.sync("--personal")["changes"]) == 1
        assert (auto.names(), laptop.names()) == (["ok.md"], ["facts/stack.md"])


def test_switching_it_off_or_losing_the_folder_deletes_nothing_elsewhere(on, laptop, remote):
    with on(laptop) as (auto, _, _):
        laptop.write("facts/stack.md")
        path = auto.write("MEMORY.md", "- Prefers tabs\n")
        laptop.sync("--personal")
        path.unlink()
        assert laptop.sync("--no-personal")["sent"] == []
        assert laptop.sync("--personal")["sent"] == []
        assert auto.read("MEMORY.md") == "- Prefers tabs\n"


def test_the_choice_does_not_follow_to_another_remote_nor_hold_for_the_projects_own(on, laptop, remote):
    with on(laptop) as (auto, _, _):
        laptop.write("facts/stack.md")
        auto.write("MEMORY.md", "- Prefers tabs\n")
        laptop.sync("--personal")
        laptop.remote = Bare.at(remote.root.with_name("team.git"))
        laptop.sync()
        laptop.git("init", "--quiet")
        laptop.git("remote", "add", "origin", str(laptop.remote.root))
        assert "project's code" in laptop.sync("--personal", code=1)["error"]
        assert b"Prefers tabs" not in all_objects(laptop.remote.root)


@in_the_app
async def test_one_key_adds_the_personal_files_to_the_preview(on, laptop, remote):
    with on(laptop) as (auto, _, _):
        laptop.write("facts/stack.md")
        auto.write("MEMORY.md", "- Prefers tabs\n")
        laptop.sync()
        async with opened(laptop, NARROW) as person:
            await person.press("Y", "P")
            assert "Prefers tabs" in person.screen
            await person.press("enter")
        assert ".lamina/personal/auto-memory/MEMORY.md" in remote.files()


def test_the_preview_shows_an_agent_nothing_of_the_auto_memory(on, laptop, desktop, remote):
    for machine in (laptop, desktop):
        with on(machine) as (auto, _, _):
            machine.write("facts/stack.md")
            if machine is laptop:
                auto.write("habits.md", "- Prefers tabs\n")
            printed = machine.piped("sync", "--remote", remote.root, "--personal", "--yes")
            assert auto.names() == ["habits.md"]
            assert "(held back)" in printed.output
            assert "Prefers tabs" not in printed.output


def test_a_purge_reaches_the_global_lessons_in_the_copy_of_another_project(laptop, project, remote):
    project.write("memory/knowledge/flue.md", "---\ntitle: Flue\n---\n\nOpen the damper before lighting the burners.\n")
    lessons = project.workspace.homes.global_lessons
    Folder(lessons.parent).write(lessons.name, "# Lessons\n\n- Read the error twice.\n")
    project.run("recall", "global", "memory/knowledge/flue.md:5", "--yes")
    laptop.write("facts/stack.md")
    laptop.sync("--personal")
    own_id, copy = laptop.workspace.id, laptop.workspace.data / "sync" / "git"
    assert b"damper" in all_objects(copy)

    project.run("note", "forget", "flue", "--purge", "--yes")

    assert not copy.exists()
    assert len(laptop.sync()["sent"]) == 1
    assert laptop.workspace.id == own_id
    assert lessons.read_text() == "# Lessons\n\n- Read the error twice.\n"
    assert b"error twice" in all_objects(copy) and b"damper" not in all_objects(copy)


def test_a_purge_leaves_alone_a_copy_that_never_had_the_text(laptop, project):
    project.write("memory/knowledge/flue.md", "---\ntitle: Flue\n---\n\nOpen the damper before lighting the burners.\n")
    lessons = project.workspace.homes.global_lessons
    Folder(lessons.parent).write(lessons.name, "# Lessons\n\n- Read the error twice.\n")
    laptop.sync("--personal")

    project.run("note", "forget", "flue", "--purge", "--yes")

    assert b"error twice" in all_objects(laptop.workspace.data / "sync" / "git")


@pytest.mark.parametrize(("folder", "travels"), [("../moved", True), (".claude/own", False)])
def test_a_moved_auto_memory_travels_once_allowed_unless_it_is_in_the_project(on, laptop, desktop, folder, travels):
    with on(laptop):
        (moved := Folder((laptop.root / folder).resolve())).write("MEMORY.md", "- Prefers tabs\n")
        laptop.write(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": str(moved.root)}))
        assert laptop.sync("--personal")["sent"] == []
        laptop.run("allow", moved.root, "--yes")
        assert len(laptop.sync("--personal")["sent"]) == travels
    with on(desktop) as (auto, _, _):
        desktop.sync("--personal")
        assert (auto.root / "MEMORY.md").exists() == travels


def test_a_projects_own_instincts_arrive_once_homunculus_knows_the_project(on, laptop, desktop):
    def known_as(machine, name):
        folder = Folder(machine.workspace.homes.claude / "homunculus" / "projects" / name)
        folder.write("project.json", json.dumps({"root": str(machine.root)}))
        return folder

    with on(laptop):
        known_as(laptop, "a1").write("instincts/personal/small-commits.yaml", INSTINCT)
        assert len(laptop.sync("--personal")["sent"]) == 1
    with on(desktop):
        first = desktop.sync("--personal")
        assert (first["changes"], first["sent"]) == ([], [])
        folder = known_as(desktop, "b2")
        desktop.sync()
        assert folder.read("instincts/personal/small-commits.yaml") == INSTINCT
