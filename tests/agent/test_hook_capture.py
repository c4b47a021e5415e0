"""How the stop hook stores the lessons that Claude marks."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from lamina.core.changes.lock import locked
from lamina.core.layers.lessons.reading import lessons
from tests.agent.hook_results import LEARN, learnings, setup_findings
from tests.claude_code import PROGRAM, ClaudeCode
from tests.support import KEY, Folder, tagged


@pytest.mark.slow
def test_a_lesson_is_stored_once_even_after_it_was_undone(kiln):
    session = ClaudeCode(kiln).user("Go").stops(LEARN, lagging=True)
    session.stops(LEARN).stops("Anything else?")
    ClaudeCode(kiln).user("Go").stops(LEARN.upper())
    assert learnings(kiln).count("**Rule:**") == 1

    kiln.run("undo", kiln.json("history")[0]["id"], "--yes")
    session.stops(LEARN)

    assert not (kiln.root / ".claude" / "learnings").exists()


def test_a_bare_undo_takes_back_the_persons_change_and_not_the_capture(kiln):
    kiln.run("remember", "Cone 6 is 1222 C", "--to", "facts", "--yes")
    ClaudeCode(kiln).user("Go").stops(LEARN)

    kiln.run("undo", "--yes")

    assert not kiln.names("facts/*") and "codegen" in learnings(kiln)


def test_any_category_is_kept_and_none_leaves_the_folder(kiln):
    categories = ["CI/CD", "Configuración", "数据库", "C++", "../../etc", "db_access", "Build (CI) #2", "★"]
    said = "\n\n".join(f"[LEARN] {category}: Rule number {number}: holds" for number, category in enumerate(categories))
    before = set(kiln.names())

    ClaudeCode(kiln).user("Go").stops(f"{said}\n[learn:tests] The token is {KEY}")

    found = {lesson.category: lesson.text for lesson in lessons(kiln.memory)}
    assert found == {c: f"Rule number {n}: holds" for n, c in enumerate(categories)} | {
        "tests": "The token is [masked]"
    }
    assert all(Path(name).parent == Path(".claude/learnings") for name in set(kiln.names()) - before)
    assert not any(KEY.encode() in content for content, _ in Folder(kiln.workspace.data).state().values() if content)


def test_only_what_claude_itself_wrote_in_the_open_is_captured(kiln):
    kiln.write("facts/salaries.md", tagged("PRIVATE", "Ana earns a lot"))
    session = ClaudeCode(kiln).user("[LEARN] Prompt: typed by the user")
    session.claude("[LEARN] Early: Said in the middle of the turn")
    session.tool("Read", "[LEARN] File: read from a file\n" + "x" * 3_000_000, file_path="notes.txt")
    session.stops("```\n[LEARN] Example: inside a fence\n```\n[LEARN] Category: rule")
    session.user("And pay?").tool("Read", file_path=str(kiln.root / "facts/salaries.md")).stops("Read it.")
    session.stops("[LEARN] Pay: Ana earns a lot")

    assert kiln.names(".claude/learnings/*.md") == [".claude/learnings/early.md"]


def test_nothing_is_captured_where_worclaude_does_it(kiln):
    hook = {"type": "command", "command": "true .claude/hooks/learn-capture.cjs"}
    kiln.write(".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    ClaudeCode(kiln).user("Go").stops(LEARN)
    assert learnings(kiln) == ""


@pytest.mark.slow
def test_a_busy_workspace_delays_a_lesson_and_does_not_lose_it(kiln):
    session = ClaudeCode(kiln).user("Go")
    with locked(kiln.workspace):
        session.stops(LEARN, lagging=True)
        assert "cone 6" in session.starts()
    assert learnings(kiln) == ""

    session.stops("Nothing new.")

    assert "codegen" in learnings(kiln)
    assert "queued" in setup_findings(kiln)[0]


@pytest.mark.slow
def test_a_file_that_cannot_be_edited_holds_up_only_its_own_lessons(kiln):
    (kiln.root / ".claude/learnings/glaze.md").mkdir(parents=True)
    session = ClaudeCode(kiln).user("Go").stops("[LEARN] Glaze: Sieve twice\n[LEARN] Clay: Wedge first")
    assert "Wedge first" in learnings(kiln) and "glaze.md" in setup_findings(kiln)[0]

    (kiln.root / ".claude/learnings/glaze.md").rmdir()
    session.stops("Done.")

    assert "Sieve twice" in learnings(kiln)


def start_stop_hook(session, text):
    process = subprocess.Popen([PROGRAM, "hook"], stdin=subprocess.PIPE, start_new_session=True)
    process.stdin.write(session.event("Stop", last_assistant_message=text))
    process.stdin.close()
    return process


@pytest.mark.slow
def test_hooks_that_run_at_once_all_land_and_leave_no_process(kiln):
    processes = [start_stop_hook(ClaudeCode(kiln), f"[LEARN] Glaze: Recipe {number} runs") for number in range(4)]
    for process in processes:
        assert process.wait() == 0
        with pytest.raises(ProcessLookupError):
            os.killpg(process.pid, 0)
    ClaudeCode(kiln).stops("Done.")
    assert learnings(kiln).count("**Rule:**") == 4


@pytest.mark.slow
def test_a_hook_killed_while_writing_leaves_whole_files_and_no_lock(kiln):
    session = ClaudeCode(kiln)
    process = start_stop_hook(session, "\n".join(f"[LEARN] Topic {number}: Rule {number}" for number in range(30)))
    while not (kiln.workspace.data / "pending.json").exists() and process.poll() is None:
        time.sleep(0.001)
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert all(kiln.read(name).rstrip()[-1].isdigit() for name in kiln.names(".claude/learnings/*.md"))

    session.starts()
    session.stops("Done.")

    assert learnings(kiln).count("**Rule:**") == 30


@pytest.mark.slow
def test_the_same_rule_with_another_mistake_is_another_lesson(kiln):
    session = ClaudeCode(kiln).user("Go")
    session.stops("[LEARN] API: Retry on failure\nMistake: No retry for S3\nCorrection: Back off")
    session.stops("[LEARN] DB: Retry on failure\nMistake: A deadlock ended the job\nCorrection: Run it again")
    session.stops("[LEARN] Other: Retry on failure")

    assert {each.category: each.correction for each in lessons(kiln.memory)} == {
        "API": "Back off",
        "DB": "Run it again",
    }
