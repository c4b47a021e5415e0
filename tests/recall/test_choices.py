"""Stopping a lesson, making one global and switching recall off, by command and on the screen."""

import pytest

from lamina.core.changes.history import History
from tests.recall.support import ABOUT_THE_RELAY, ABOUT_THE_THERMOCOUPLE, LESSONS, RELAY, THERMOCOUPLE, Session
from tests.support import Folder, tagged
from tests.tui.driver import in_the_app, opened

FLUE = "Close the chimney damper halfway during reduction, or the draught strips the soot."


def test_what_was_recalled_is_listed_and_trying_a_prompt_is_not(kiln):
    assert [each["text"] for each in kiln.json("recall", "try", ABOUT_THE_THERMOCOUPLE)] == [THERMOCOUPLE]
    (session := Session(kiln)).asks(ABOUT_THE_RELAY)

    [listed] = kiln.json("recall")

    assert (listed["path"], listed["line"], listed["text"]) == ("LESSONS.md", 4, RELAY)
    assert [each["session"] for each in listed["recalls"]] == [session.id]
    assert len(kiln.json("recall", "--all")) == 3


def test_a_stopped_lesson_stays_stopped_when_it_moves_until_that_is_taken_back(kiln):
    kiln.run("recall", "stop", "LESSONS.md:4", "--yes")
    kiln.write("LESSONS.md", f"\n{LESSONS}")
    assert Session(kiln).asks(ABOUT_THE_RELAY) == ""

    kiln.run("recall", "stop", "LESSONS.md:5", "--undo", "--yes")

    assert RELAY in Session(kiln).asks(ABOUT_THE_RELAY)


def test_a_global_lesson_is_recalled_whole_and_once_in_every_project(kiln, tmp_path):
    kiln.write(
        "LESSONS.md", f"# Lessons\n\n## {RELAY}\n\n- Wait 20 ms\n- Then read it\n\n## {THERMOCOUPLE}\n\nAlways.\n"
    )
    (other := Folder(tmp_path / "other")).write("STATUS.md", "# Status\n")
    other.run("connect", "--yes")
    assert Session(other).asks(ABOUT_THE_RELAY) == ""

    for _ in range(2):
        kiln.run("recall", "global", "LESSONS.md:3", "--yes")

    path = kiln.workspace.homes.global_lessons
    assert path.read_text() == f"# Global lessons\n\n- **{RELAY}**\n  - Wait 20 ms\n  - Then read it\n"
    quoted = f"Global lesson ({path.as_posix()}:3):\n> **{RELAY}**\n> - Wait 20 ms\n> - Then read it"
    assert Session(other).asks(ABOUT_THE_RELAY).endswith(quoted)
    assert Session(kiln).asks(ABOUT_THE_RELAY).count(RELAY) == 1
    assert other.json("review") == []

    other.run("recall", "global", f"{path}:3", "--undo", "--yes")

    assert Session(other).asks(ABOUT_THE_RELAY) == ""
    assert RELAY in kiln.read("LESSONS.md")


def test_a_global_copy_is_held_back_once_its_original_is_tagged_by_hand(kiln, tmp_path):
    (other := Folder(tmp_path / "other")).write("STATUS.md", "# Status\n")
    other.run("connect", "--yes")
    kiln.run("recall", "global", "LESSONS.md:4", "--yes")
    assert RELAY in Session(other).asks(ABOUT_THE_RELAY)

    kiln.write("LESSONS.md", f"---\nsensitivity: PRIVATE\n---\n{kiln.read('LESSONS.md')}")

    assert [Session(each).asks(ABOUT_THE_RELAY) for each in (other, other, kiln)] == ["", "", ""]


@pytest.mark.parametrize("step", [("retag", "flue", "PRIVATE"), ("forget", "flue", "--purge")])
def test_a_global_copy_goes_when_its_note_is_restricted_or_purged(kiln, tmp_path, step):
    kiln.write("memory/knowledge/flue.md", f"---\ntitle: Flue\n---\n\n{FLUE}\n")
    (other := Folder(tmp_path / "other")).write("LESSONS.md", LESSONS)
    other.run("connect", "--yes")
    kiln.run("recall", "global", "memory/knowledge/flue.md:5", "--yes")
    other.run("recall", "global", "LESSONS.md:4", "--yes")
    assert FLUE in Session(other).asks(FLUE)

    kiln.run("note", *step, "--yes")

    homes = kiln.workspace.homes
    assert homes.global_lessons.read_text() == f"# Global lessons\n\n- {RELAY}\n"
    assert not [path for path in homes.cache.glob("*/recall-*") if b"damper" in path.read_bytes()]
    assert Session(other).asks(FLUE) == Session(kiln).asks(FLUE) == ""
    if "--purge" in step:
        assert "flue" not in (homes.data / "global-origins.json").read_text()
        for history in (History(each.workspace) for each in (kiln, other)):
            kept = str([history.change_set(entry.id) for entry in history.entries()])
            assert "damper" not in kept and "flue.md" not in kept
        other.run("undo", "--yes")
        assert RELAY not in homes.global_lessons.read_text()
    else:
        kiln.run("undo", "--yes")
        assert FLUE in homes.global_lessons.read_text()


def test_forgetting_a_note_keeps_its_global_copy_and_says_so(kiln):
    kiln.write("memory/knowledge/flue.md", f"{FLUE}\n")
    kiln.run("recall", "global", "memory/knowledge/flue.md:1", "--yes")

    said = kiln.run("note", "forget", "flue", "--yes")

    assert "still recalled" in said.stdout + said.stderr and FLUE in Session(kiln).asks(FLUE)


def test_a_restricted_lesson_cannot_be_made_global(kiln):
    kiln.write("LESSONS.md", tagged("PRIVATE", f"- {RELAY}"))

    assert "Nothing that can be recalled" in kiln.run("recall", "global", "LESSONS.md:6", "--yes", code=1).stderr
    assert not kiln.workspace.homes.global_lessons.exists()


def test_one_setting_turns_it_off(kiln, user_config):
    assert Session(kiln).asks(ABOUT_THE_RELAY)

    user_config("recall = false\n")

    assert Session(kiln).asks(ABOUT_THE_RELAY) == ""
    assert "Recall is off" in kiln.run("recall").stderr


@in_the_app
async def test_the_screen_shows_what_was_recalled_and_one_key_stops_it_and_takes_that_back(kiln):
    Session(kiln).asks(ABOUT_THE_RELAY)
    async with opened(kiln) as person:
        await person.press("O")
        await person.sees("recalled in 1 session")

        await person.press("x", "enter")
        await person.sees("Recall again")
        assert [each["text"] for each in kiln.json("recall") if each["stopped"]] == [RELAY]

        await person.press("x", "enter")
        await person.until(lambda: "Stopped" not in person.screen)
        assert not any(each["stopped"] for each in kiln.json("recall"))


@pytest.mark.slow
@in_the_app
async def test_the_screen_tries_a_prompt_makes_its_lesson_global_and_switches_recall_off(kiln):
    async with opened(kiln) as person:
        await person.press("O", "t")
        await person.type("stale thermocouple reset")
        await person.press("enter")
        await person.sees("would recall")

        await person.press("a", "enter")
        await person.sees("Not global")
        assert THERMOCOUPLE in kiln.workspace.homes.global_lessons.read_text()

        await person.press("space", "enter")
        await person.sees("Recall is off")
        assert not kiln.workspace.user_config.recall
