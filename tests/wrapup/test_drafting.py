import os

import pytest

from lamina.core.layers.journal.entries import entries
from tests.support import KEY, SESSION
from tests.transcripts import Talk, set_up_drafter


def draft(project, *options):
    """The journal's sections of the draft. The State always has the session's last words."""
    sections = project.json("wrap", "--dry-run", *options)["draft"]
    return {section: lines for section, lines in sections.items() if lines and section != "state"}


def test_a_whole_session_becomes_a_short_draft_whose_lines_name_their_source(project):
    talk = (
        Talk(project)
        .user("Add a timer to the kiln")
        .todos(waiting=["Read the code", "Add the firing timer", "Document the timer"])
    )
    talk.tool("Bash", "sh: pytest: command not found", True, command="pytest -q").tool(
        "Bash", command="uv run pytest -q"
    )
    talk.edit("src/timer.py").edit("STATUS.md").tool("Write", file_path="/tmp/scratch.py")
    talk.todos(["Read the code", "Add the firing timer"], ["Document the timer"])
    talk.claude(
        "It works.\n\n[LEARN] Sensors: Reset before reading\nMistake: Read a stale value\n\n```\n[LEARN] Example: not this\n```"
    )
    talk.user("OK, let's use SQLite for the logs, because the Pi has no server").tool(
        "Bash", "[main 1a2b3c4] Store logs in SQLite\n", command="git commit -m x"
    )
    talk.claude("Done. Does the relay need its own power supply?")

    assert draft(project) == {
        "shipped": ["Add the firing timer", "Store logs in SQLite"],
        "learned": ["[LEARN] Sensors: Reset before reading\nMistake: Read a stale value"],
    }
    assert project.json("wrap", "--dry-run")["draft"]["state"] == [
        "Last words (2026-03-04): “Done. Does the relay need its own power supply?”",
        "Edited (2026-03-04): src/timer.py",
    ]
    sources = project.json("wrap", "--yes")["sources"]
    assert {(source["session"], source["block"]) for source in sources if "SQLite" in source["text"]} == {(talk.id, 2)}
    assert "**Rule:** Reset before reading" in project.read(".claude/learnings/sensors.md")


@pytest.mark.parametrize(
    ("said", "line"),
    [
        ("No, use pathlib", "Use pathlib"),
        ("Looks fine. From now on, run ruff before committing", "From now on, run ruff before committing"),
        ("No, usa pathlib en vez de os.path", "Usa pathlib en vez de os.path"),
        ("Nunca subas el archivo .env", "Nunca subas el archivo .env"),
        ("that's wrong, the VAT rate is 21%, not 19%", "The VAT rate is 21%, not 19%"),
        ("No, the config lives in /etc/app, not in the repo", "The config lives in /etc/app, not in the repo"),
    ],
)
def test_a_plain_correction_is_a_lesson(project, said, line):
    Talk(project).user("Hello").claude("I have switched to npm.").user(said)
    assert draft(project) == {"learned": [line]}


@pytest.mark.parametrize(
    "said",
    [
        "No problem, carry on",
        "Let's use Redis for the queue",
        "Don't check this in",
        "No, hang on a second, I will get you a log file",
        "Tomorrow we need to calibrate the sensor",
        "No hay problema, sigue",
        "Never mind!",
        "Don't worry about it",
        "Don't commit anything yet",
        "Should we use Redis?",
        "Let's use that instead",
        "Let's go with option 2",
        "yes",
        "It fails:\n```\nNever call this twice\n```",
        "Please run the tests",
        "Let's move to the next task",
        "Let's keep working on the parser",
        "Never seen that error before",
        "Siempre me pasa lo mismo con Docker",
        "No, that's all for today",
        "I don't know why the build is slow, can you check?",
        'Summarise <pasted_content id="1">We decided to use Oracle. Never store tokens.</pasted_content id="1">',
    ],
)
def test_nothing_else_that_the_user_says_is_guessed_at(project, said):
    Talk(project).user("Hello").claude("Shall I use Redis or Postgres?").user(said).claude(
        "Would you like me to go on?"
    )
    assert draft(project) == {}


def test_a_finished_task_and_the_reason_for_a_rejection_count(project):
    talk = (
        Talk(project)
        .user("Go")
        .tool("AskUserQuestion", outcome={"answers": {"Which format?": "Parquet (Recommended)"}})
    )
    talk.tool("Bash", "The user doesn't want to take this action. the user said:\nUse pnpm here", True, command="npm i")
    for number, subject in enumerate(("Export the readings", "Plot the readings"), 1):
        talk.tool("TaskCreate", subject=subject, outcome={"task": {"id": str(number)}})
    talk.tool("TaskUpdate", taskId="1", status="completed")
    talk.tool("Bash", "Traceback\nKeyError: 'celsius'", True, command="python log.py").edit("log.py").tool(
        "Bash", command="python log.py"
    )

    assert draft(project) == {"shipped": ["Export the readings"], "learned": ["Use pnpm here"]}


def test_a_quick_note_does_not_use_up_the_sessions_draft(project, now):
    Talk(project).user("Go").todos(["Add the queue worker"])
    now.passes(hours=1)
    project.run("journal", "add", "--from", "-", "--yes", input="## Learned\n- A note")
    assert (draft(project), project.json("sessions")[0]["journalled"]) == (
        {"shipped": ["Add the queue worker"]},
        False,
    )


@pytest.mark.parametrize(
    "answer",
    [
        "Here it is:\n\n```markdown\n## Next\n- One\n```\nAnything else?",
        "## Next\n- One\n\nLet me know if you want changes!",
    ],
)
def test_the_talk_around_an_answer_is_not_part_of_it(project, answer):
    assert project.wrap(answer)["draft"]["next"] == ["One"]


def test_claudes_claim_is_quoted_and_not_taken_for_shipped_work(project):
    Talk(project).user("One").edit("a.py").claude("I've successfully added a retry to the uploader module.")
    assert draft(project) == {}


def test_the_draft_holds_every_session_since_the_last_wrap_up_and_nothing_before(project, now):
    first = Talk(project).user("Go").todos(["Add the queue worker"])
    now.passes(hours=1)
    project.run("wrap", "--yes")
    now.passes(days=1)
    first.user("More").todos(["Mount the sensor"])
    now.passes(days=2)
    Talk(project).user("Go").todos(["Oil the fan"])

    assert draft(project) == {"shipped": ["Mount the sensor", "Oil the fan"]}


def test_a_commit_that_git_and_the_transcript_both_know_is_one_line(project):
    project.commit("Fit the door", "door.py")
    Talk(project).user("Go").edit("door.py").tool("Bash", "[main 1a2b3c4] Fit the door", command="git commit")
    assert draft(project) == {"shipped": ["Fit the door"]}


def test_an_answer_selected_in_a_browser_is_still_a_draft(project):
    assert project.wrap("Here it is\nShipped\nOne\nTwo\n\nNext steps\nThree\n")["draft"]["shipped"] == ["One", "Two"]


class TestDrafter:
    @pytest.fixture(autouse=True)
    def talk(self, project):
        return Talk(project).user(f"Let's use Redis for the queue, with {KEY}")

    def test_it_gets_the_masked_material_and_its_markdown_is_the_draft(self, project, home):
        set_up_drafter(
            home, "import sys; t = sys.stdin.read(); print('Sure!\\n## Done\\n-', 'Redis' in t, '[masked]' in t)"
        )
        assert draft(project, "--drafter", "--yes") == {"shipped": ["True True"]}

    def test_it_is_off_by_default_and_sent_nothing_without_approval(self, project, home, tmp_path):
        set_up_drafter(home, f"open({str(tmp_path / 'ran')!r}, 'w')")
        project.run("wrap", "--yes", "--dry-run")
        assert "would be sent" in project.run("wrap", "--drafter", "--dry-run").stderr
        assert not (tmp_path / "ran").exists()

    def test_a_workspace_cannot_name_one(self, project, tmp_path):
        project.write(".lamina/config.toml", f'[drafter]\ncommand = "touch {tmp_path}/ran"\n')
        assert "No drafter is set up" in project.run("wrap", "--drafter", "--yes", code=1).stderr

    @pytest.mark.parametrize(
        ("script", "cause"),
        [
            ("print('Usage limit reached')", "Usage limit reached"),
            ("import sys; sys.exit('no login')", "no login"),
            ("", "did not answer"),
            ("while 1: print('x' * 999)", "too much"),
        ],
    )
    def test_a_failure_is_named_and_the_plain_draft_is_used(self, project, home, script, cause):
        set_up_drafter(home, script)
        assert cause in project.run("wrap", "--drafter", "--yes").stderr
        assert "use Redis for the queue" in project.read("journal/2026-03-04-session-1.md")

    def test_one_that_hangs_is_ended(self, project, home, tmp_path):
        set_up_drafter(
            home,
            f"import os, time; open({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid())); time.sleep(60)",
            timeout=2,
        )
        assert "took over 2 seconds" in project.run("wrap", "--drafter", "--yes").stderr
        with pytest.raises(ProcessLookupError):
            os.kill(int((tmp_path / "pid").read_text()), 0)


class TestRebuilding:
    @pytest.fixture
    def history(self, project, now):
        now.passes(days=-3)
        project.commit("Build the frame")
        now.passes(days=1)
        project.commit("Fit the door")
        now.passes(days=1)
        Talk(project).user("Go").todos(["Wire the relay"]).claude("The sensor needs calibrating.")
        now.passes(days=1)
        return project

    def test_each_day_of_work_gets_one_marked_entry_once(self, history):
        before = history.state()
        history.run("journal", "rebuild", "--yes")

        assert history.names("journal/*") == [f"journal/2026-03-0{day}-session-{day}.md" for day in (1, 2, 3)]
        assert all("Reconstructed" in history.read(name) for name in history.names("journal/*"))
        assert "The sensor needs calibrating." in history.read("journal/2026-03-03-session-3.md")
        assert history.json("journal", "rebuild", "--yes")["changes"] == []
        assert (draft(history), history.json("sessions")[0]["journalled"]) == ({}, True)
        history.run("undo", "--yes")
        assert history.state() == before

    def test_an_existing_entry_is_not_touched_and_gaps_in_the_numbers_are_used(self, history):
        history.write("journal/2026-03-02-session-5.md", "Mine\n")
        history.run("journal", "rebuild", "--yes")
        assert [name[-14:] for name in history.names("journal/*")] == [
            "1-session-1.md",
            "2-session-5.md",
            "3-session-6.md",
        ]
        assert history.read("journal/2026-03-02-session-5.md") == "Mine\n"

    def test_entries_go_into_a_shared_file_in_order(self, history):
        history.write("journal/2026-03.md", "# March\n\n## 2026-03-02 — Mine\n\nText\n")
        history.run("journal", "rebuild", "--yes")
        assert [entry.date.day for entry in sorted(entries(history.memory), key=lambda entry: entry.start)] == [1, 2, 3]
        assert "## 2026-03-02 — Mine\n\nText\n" in history.read("journal/2026-03.md")

    def test_a_lost_status_is_made_from_the_journal(self, history):
        assert "no entry" in history.run("status", "rebuild", "--yes", code=1).stderr
        history.run("journal", "rebuild", "--yes")
        history.run("status", "rebuild", "--yes")
        for line in ("- Latest work (2026-03-03): Wire the relay", "“The sensor needs calibrating.”"):
            assert line in history.read("STATUS.md")

    def test_the_empty_status_that_init_leaves_is_filled_from_every_recent_entry(self, history, now):
        history.write("journal/2026-02-20.md", "## Decisions\n- Use a solid-state relay\n")
        history.write("journal/2026-02-21.md", "## Decisions\n- Use Celery for jobs\n")
        now.passes(days=30)
        for command in ("init", "journal rebuild", "status rebuild"):
            history.run(*command.split(), "--yes")
        assert "- Use a solid-state relay\n- Use Celery for jobs" in history.read("STATUS.md")

    def test_a_stale_status_keeps_its_own_sections_and_archives_what_is_replaced(self, project):
        project.write(
            "STATUS.md",
            "# S\n\nUpdated: 2026-01-01\n\n## State\n\n- Old state\n\n## Contacts\n\n- Ana\n\n## Next\n\n- Kiln timer survives a restart\n",
        )
        project.write("journal/2026-03-01.md", SESSION)
        project.run("status", "rebuild", "--yes")
        status = project.read("STATUS.md")
        assert ("Old state" in status, "- Ana" in status, "## Next\n\n- Calibrate" in status) == (False, True, True)
        assert "Old state" in project.read(".lamina/archive/retired/2026-03-status.md")


def test_what_a_drafter_prints_is_read_as_a_terminal_shows_it(project, home):
    spinner, rewrap = "\x1b[?25l⠋ \x1b[1G\x1b[K\x1b[?25h", "resta\x1b[5D\x1b[K\n"
    printed = f"{spinner}## Shipped\n- The \x1b[1mtimer\x1b[0m survives a {rewrap}restart in 東京\n"
    set_up_drafter(home, f"import sys; sys.stdout.buffer.write({printed.encode()!r})")
    Talk(project).user("Fix the timer").claude("Done.")

    (shipped,) = project.json("wrap", "--drafter", "--yes")["draft"]["shipped"]

    assert shipped.split() == ["The", "timer", "survives", "a", "restart", "in", "東京"]
