"""With no keys and no model, the next session hears where the last one stopped."""

import json
from datetime import UTC, datetime

import pytest

from lamina.core.context.for_hook import RecentMemory, briefing, prepare_next_start
from lamina.core.sessions.library import Library
from tests.claude_code import ClaudeCode
from tests.support import KEY, SESSION, Folder, tagged
from tests.transcripts import Talk

LAST_WORDS = "One test still fails. Nothing is committed. Do not apply the migration yet."


@pytest.fixture
def kiln(project, now):
    project.commit("Build the frame")
    now.passes(minutes=5)
    return project


def broken_off(project, talk=None):
    talk = (talk or Talk(project)).user("Migrate the firing log").edit("src/migrate.py")
    project.write("src/migrate.py")
    talk.tool("Bash", "Exit code 1\nFAILED test_log.py::test_order", True, command="pytest -k order")
    return talk.claude(LAST_WORDS)


def start(project):
    return project.piped("context", "--for", "start").stdout


def test_the_last_words_the_failing_command_and_the_uncommitted_files_open_every_context(kiln, now):
    broken_off(kiln)
    now.passes(hours=2)
    before = kiln.state()

    for text in (start(kiln), kiln.piped("context").stdout):
        for told in (
            f"> {LAST_WORDS}",
            "`pytest -k order`",
            "Not committed now: src/migrate.py",
            "Nobody has reviewed",
        ):
            assert told in text
        assert "may still be running" not in text
    assert start(kiln).startswith("## Where the last session stopped")
    assert kiln.state() == before


@pytest.mark.parametrize("days_of_commits", [0, 1, pytest.param(17, marks=pytest.mark.slow)])
def test_a_rebuild_leaves_it_told_until_a_wrap_up_follows(project, now, days_of_commits):
    project.commit("Begin")
    broken_off(project)
    for day in range(days_of_commits):
        now.passes(days=1)
        project.write(f"src/shelf_{day}.py")
        project.commit(f"Fit shelf {day}")
    now.passes(hours=2)
    for part in ("journal", "status"):
        project.run(part, "rebuild", "--yes")
    assert (f"> {LAST_WORDS}" if days_of_commits < 14 else "was not wrapped up") in start(project)

    now.passes(days=1)
    project.write("src/door.py")
    project.commit("Fit the door")
    project.run("wrap", "--yes")
    assert "Where the last session stopped" not in start(project)


@pytest.mark.parametrize(
    ("then", "is_told"),
    [
        (["pytest -k order"], False),
        (["uv run pytest -k order -q"], False),
        (["pytest"], False),
        (["ruff check", "mypy", "make docs"], False),
        (["pytest -k glaze"], True),
        (["ls", "git diff", "git add -A", "git commit -m x", "git push"], True),
    ],
)
def test_a_failure_is_told_until_it_passes_or_the_work_has_moved_on(kiln, then, is_told):
    talk = broken_off(kiln)
    for command in then:
        talk.tool("Bash", command=command)
    assert ("pytest -k order" in start(kiln)) is is_told


def test_a_search_that_finds_nothing_is_no_failure(kiln):
    Talk(kiln).user("Is there a relay?").tool("Bash", "Exit code 1", True, command="grep -r relay src").claude("No.")
    assert "Failed" not in start(kiln)


def test_links_to_dos_and_an_open_plan_are_told(kiln):
    talk = Talk(kiln).user("Go").todos(["Wire it"], ["Calibrate the probe"])
    talk.tool("Bash", "https://github.com/potter/kiln/pull/17\n", command="gh pr create --fill")
    talk.tool("ExitPlanMode", plan="# Replace the relay\n\nSteps").claude("Ready.")
    for told in ("kiln/pull/17", "not ticked off: Calibrate the probe\n", "no commit since: Replace the relay"):
        assert told in start(kiln)


def test_each_branch_has_its_own_and_a_line_for_the_others(kiln, now):
    broken_off(kiln)
    kiln.git("checkout", "--quiet", "-b", "fix/relay")
    now.passes(hours=1)
    Talk(kiln).user("Stop the relay chattering").claude("The relay is quiet.")

    assert "> The relay is quiet." in start(kiln) and LAST_WORDS not in start(kiln)
    assert "- main, 59 min ago: “Migrate the firing log”" in start(kiln)
    kiln.git("checkout", "--quiet", "main")
    assert LAST_WORDS in start(kiln) and "The relay is quiet" not in start(kiln)


def test_a_wrap_up_ends_it_and_more_work_brings_it_back(kiln, now):
    talk = broken_off(kiln)
    now.passes(hours=1)
    kiln.wrap()
    assert "last session stopped" not in start(kiln)
    now.passes(minutes=5)
    talk.user("One more thing").claude("The hinge is loose.")
    assert "> The hinge is loose." in start(kiln)


def test_a_wrap_up_with_no_model_keeps_the_last_words_until_the_next_one(kiln, now):
    broken_off(kiln)
    now.passes(hours=1)
    kiln.run("wrap", "--yes")
    assert all(told in start(kiln) for told in (LAST_WORDS, "`pytest -k order`", "src/migrate.py"))

    now.passes(hours=1)
    Talk(kiln).user("Fix it").claude("All tests pass.")
    now.passes(hours=1)
    kiln.run("wrap", "--yes")
    assert "All tests pass." in start(kiln) and "pytest -k order" not in start(kiln) + kiln.read("STATUS.md")


def test_after_two_weeks_it_is_one_line(kiln, now):
    broken_off(kiln)
    now.passes(days=15)
    assert "was not wrapped up: “Migrate the firing log”" in start(kiln) and LAST_WORDS not in start(kiln)


def test_the_user_can_switch_it_off(kiln, home):
    broken_off(kiln)
    Folder(home).write("lamina/config.toml", "stopping_point = false\n")
    assert "Migrate" not in start(kiln) + kiln.piped("context").stdout


def test_a_small_budget_is_kept(kiln):
    Talk(kiln).user("Explain " * 500).claude("A long thought. " * 900 + "The end.")
    for budget in (50, 300, 1_000, 8_000):
        assert kiln.json("context", "--budget", budget)["tokens"] <= budget
    assert "The end." in kiln.json("context", "--budget", 1_000)["text"]


def test_text_in_any_script_stays_within_what_a_hook_may_say(kiln):
    kiln.write("STATUS.md", "## Next\n\n" + "".join(f'- 校正 the probe {n} "again"\n' for n in range(900)))
    Talk(kiln).user("😀" * 5_000).claude('"😀\\"\n' * 5_000)
    assert len(json.dumps(start(kiln), ensure_ascii=False).encode("utf-16-le")) // 2 < 10_000


def test_nothing_after_a_restricted_read_is_quoted_even_if_the_tag_came_later(kiln):
    kiln.write("docs/clients.md", "Ana owes us money\n")
    talk = Talk(kiln).user(f"Deploy with {KEY}").claude("Deployed.").record("ai-title", aiTitle="Ana's debt")
    talk.user("Who owes us?").tool("Read", file_path=str(kiln.root / "docs/clients.md")).claude("Ana does.")
    assert "Ana does." in start(kiln) and KEY not in start(kiln)

    kiln.write("docs/clients.md", tagged("PRIVATE", "Ana owes us money"))

    for text in (start(kiln), kiln.piped("work", "--json").stdout):
        assert "Ana" not in text and "Deployed." in text
    assert "Left out as private: its last 1 exchange" in start(kiln) and "clients.md" not in start(kiln)
    assert kiln.json("work")[0]["last_reply"] == "Ana does."


def test_a_second_start_reads_no_transcript_until_claude_has_said_more(kiln, monkeypatch):
    talk = broken_off(kiln)
    start(kiln)
    talk.record("system", subtype="turn_duration").user("<command-name>/exit</command-name>")
    with monkeypatch.context() as patch:
        patch.setattr(Library, "_read_transcript", None)
        assert LAST_WORDS in start(kiln)
    talk.user("Again").claude("Now it passes.")
    assert "Now it passes." in start(kiln)


def test_the_hook_tells_a_new_session_once_and_says_if_the_other_may_be_running(kiln, now):
    now.moment = datetime.now(UTC).replace(microsecond=0)
    now.passes(minutes=-1)
    kiln.run("connect", "--yes")
    first, second = broken_off(kiln, ClaudeCode(kiln)), ClaudeCode(kiln)

    assert "may still be running elsewhere" in second.starts()
    first.fire("SessionEnd", reason="clear")
    assert LAST_WORDS in (told := second.starts("clear")) and "may still be running" not in told
    assert first.fire("SessionStart", source="resume") == ""
    assert "last session stopped" not in first.starts("compact")


def test_work_lists_each_branch(kiln, now):
    first = broken_off(kiln)
    now.passes(hours=1)
    Talk(kiln, branch="fix/relay").user("Stop the chatter").claude("Quiet now.")
    now.passes(minutes=1)

    relay, main = kiln.json("work")

    assert (relay["branch"], relay["state"], relay["worktree"], relay["uncommitted"]) == ("fix/relay", "live", None, [])
    assert (main["state"], main["sessions"], main["last_reply"]) == ("unwrapped", [first.id], LAST_WORDS)
    assert (main["failing"], main["uncommitted"]) == ("pytest -k order", ["src/migrate.py"])
    kiln.wrap(SESSION, "--branch", "main")
    assert [each["state"] for each in kiln.json("work")] == ["live", "wrapped"]
    other = Folder(kiln.root.with_name("wheel"))
    other.write("STATUS.md")
    assert [each["workspace"] for each in other.json("work", "--all")] == [str(kiln.root)] * 2


def test_a_session_with_no_answer_or_with_its_own_entry_does_not_hide_the_one_before(kiln, now):
    broken_off(kiln)
    now.passes(hours=1)
    aside = Talk(kiln).user("What is cone 6?").claude("1222 C.")
    now.passes(hours=1)
    kiln.wrap(SESSION, "--session", aside.id)
    Talk(kiln).user("continue")
    now.passes(hours=1)
    assert LAST_WORDS in start(kiln) and LAST_WORDS in kiln.json("wrap", "--dry-run")["draft"]["state"][0]


def test_a_session_that_a_later_wrap_up_left_waiting_is_not_called_the_last(kiln, now):
    broken_off(kiln)
    now.passes(hours=1)
    later = Talk(kiln).user("Mend the test").claude("All tests pass.")
    now.passes(hours=1)
    kiln.wrap(SESSION, "--session", later.id)

    assert start(kiln).startswith("## Where an earlier session stopped") and "the status is the newer" in start(kiln)
    (row,) = kiln.json("work")
    assert row["state"] == "unwrapped" and LAST_WORDS in row["last_reply"]


def test_an_entry_written_by_hand_and_then_wrapped_up_ends_it(kiln, now):
    broken_off(kiln)
    now.passes(hours=1)
    kiln.write("journal/2026-03-04-session-1.md", SESSION)
    kiln.run("wrap", "--yes")
    assert "last session stopped" not in start(kiln)


def test_text_that_has_become_secret_leaves_the_caches(kiln, now, home):
    kiln.write("docs/pay.md", "Dana earns most\n")
    Talk(kiln).user("Who?").tool("Read", file_path=str(kiln.root / "docs/pay.md")).claude("It is xyzzy.")
    assert "xyzzy" in start(kiln)
    now.passes(hours=1)
    Talk(kiln).user("Next").claude("Done.")
    kiln.write("docs/pay.md", tagged("SECRET", "Dana earns most"))

    start(kiln), kiln.run("work")

    assert not [path for path in (home / "lamina/cache").rglob("*") if path.is_file() and b"xyzzy" in path.read_bytes()]


def test_a_cached_start_text_gives_the_statuss_true_age_on_a_later_day(kiln, now):
    kiln.wrap()
    prepare_next_start(kiln.workspace)
    now.passes(days=3)
    assert "(3 days ago)" in (told := briefing(RecentMemory(kiln.workspace), "")) and told == start(kiln).rstrip()
