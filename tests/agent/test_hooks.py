import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lamina.core.changes.lock import locked
from lamina.core.layers.lessons.reading import lessons
from lamina.core.sessions import observing
from lamina.core.workspace.connection import data_home
from lamina.core.workspace.homes import Homes
from lamina.core.workspace.quick_json import parse_json
from tests.claude_code import PROGRAM, ClaudeCode, commands_for, connect_as_released, run_hook
from tests.support import KEY, Folder, tagged
from tests.transcripts import set_up_drafter

LEARN = "[LEARN] Build Tools: Run codegen before the tests\nMistake: Tested against stale stubs\nCorrection: Call make gen first"


def learnings(project):
    return "".join(project.read(name) for name in project.names(".claude/learnings/*.md"))


def observations(project):
    return [json.loads(line) for line in (project.workspace.data / "observations.jsonl").read_text().splitlines()]


def setup_findings(project):
    return [each["message"] for each in project.json("doctor", code=(0, 1)) if each["check"] == "setup"]


def test_a_whole_session_is_rehydrated_observed_captured_and_archived(kiln, now):
    session = ClaudeCode(kiln)
    assert "Calibrate the thermocouple" in session.starts()
    session.user("Make the glaze tests pass").runs("pytest", "ImportError: no stubs").runs("make gen")
    session.stops(f"They pass.\n\n{LEARN}").fire("SessionEnd", reason="prompt_input_exit")

    assert kiln.read(".claude/learnings/build-tools.md") == (
        f"---\ncreated: {now.moment.date()}\ncategory: Build Tools\nproject: kiln\n---\n\n**Rule:** Run codegen before the tests\n"
        "**Mistake:** Tested against stale stubs\n**Correction:** Call make gen first\n"
    )
    assert json.loads(kiln.read(".claude/learnings/index.json"))["learnings"][0]["file"] == "build-tools.md"
    assert [(each["subject"], each.get("error")) for each in observations(kiln)] == [
        ("pytest", "ImportError: no stubs"),
        ("make gen", None),
    ]
    # On a busy machine SessionEnd runs out of time, and the next start makes the copy.
    assert "Run codegen before the tests" in ClaudeCode(kiln).starts()
    session.path.rename(session.path.with_suffix(".gone"))
    assert kiln.json("search", "glaze tests")[0]["session"] == session.id
    assert setup_findings(kiln) == []


def test_the_start_hook_says_the_same_each_time_and_changes_no_file(kiln, home):
    kiln.write("CLAUDE.md", "- Claude Code loads this by itself\n")
    kiln.write("CLAUDE.local.md", "My own port is 9911\n")
    kiln.write("facts/salaries.md", tagged("SENSITIVE", "Ana earns a lot"))
    kiln.write("facts/stack.md", f"- The deploy key is {KEY}\n")
    session = ClaudeCode(kiln)
    kiln.run("sessions")  # the first look at the transcripts notes where the project is
    kept = [kiln, Folder(home / "claude"), Folder(home / "lamina" / "data")]

    def files():
        return [{k: v for k, v in each.state().items() if "hooks-fired" not in k} for each in kept]

    before = files()

    (context,) = {session.starts(source) for source in ("startup", "clear")}

    assert session.fire("SessionStart", source="resume") == ""
    assert files() == before
    assert "The deploy key is [masked]" in context
    assert not any(text in context for text in ("by itself", "9911", "Ana earns"))


@pytest.mark.parametrize("line", ['- Fired "another" load of mugs', "- 今天学习了递归函数 🎉🎉", "- a"])
def test_a_huge_status_keeps_its_next_step_and_names_what_was_left_out(kiln, line):
    log = f"{line}\n" * (30_000 // len(line))
    kiln.write("STATUS.md", f"# Status\n\n## State\n{log}\n## Next\n- Order the new shelves\n")

    context = ClaudeCode(kiln).starts()

    assert "Order the new shelves" in context
    assert "- STATUS.md: more state" in context.partition("## Not included")[2]


def test_after_a_compaction_decisions_and_corrections_come_back_word_for_word(kiln):
    kiln.write("facts/salaries.md", tagged("PRIVATE", "Ana earns a lot"))
    session = ClaudeCode(kiln)
    session.user("Let's use SQLite for the firing logs, because it needs no server.").claude("Done, with os.path.")
    session.user("No problem, carry on").claude("Decision: the log table is append-only.")
    session.user("No, use pathlib").claude("Changed.")
    session.user("Let's keep Ana on 90k").tool("Read", file_path=str(kiln.root / "facts/salaries.md")).claude("Noted.")
    session.fire("PreCompact", trigger="auto")
    session.record("system", subtype="compact_boundary")

    context = session.starts("compact")

    for said in (
        "Let's use SQLite for the firing logs, because it needs no server.",
        "No, use pathlib",
        "the log table is append-only",
    ):
        assert said in context
    assert "carry on" not in context and "90k" not in context
    assert "lamina search" in context and "Calibrate the thermocouple" in context
    assert session.fire("SessionStart", source="resume") == ""
    assert (kiln.workspace.data / "sessions" / f"{session.id}.jsonl.gz").exists()


def test_a_long_session_keeps_its_latest_decisions_within_the_limit(kiln):
    session = ClaudeCode(kiln)
    for number in range(400):
        session.user(f"Let's use glaze recipe {number} for the mugs of batch {number}").claude("Fine.")

    context = session.starts("compact")

    assert "recipe 399 " in context and "more did not fit" in context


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


def test_a_busy_workspace_delays_a_lesson_and_does_not_lose_it(kiln):
    session = ClaudeCode(kiln).user("Go")
    with locked(kiln.workspace):
        session.stops(LEARN, lagging=True)
        assert "cone 6" in session.starts()
    assert learnings(kiln) == ""

    session.stops("Nothing new.")

    assert "codegen" in learnings(kiln)
    assert "queued" in setup_findings(kiln)[0]


def test_a_file_that_cannot_be_edited_holds_up_only_its_own_lessons(kiln):
    (kiln.root / ".claude/learnings/glaze.md").mkdir(parents=True)
    session = ClaudeCode(kiln).user("Go").stops("[LEARN] Glaze: Sieve twice\n[LEARN] Clay: Wedge first")
    assert "Wedge first" in learnings(kiln) and "glaze.md" in setup_findings(kiln)[0]

    (kiln.root / ".claude/learnings/glaze.md").rmdir()
    session.stops("Done.")

    assert "Sieve twice" in learnings(kiln)


def test_a_large_memory_is_read_again_as_soon_as_a_file_changes(kiln):
    kiln.write("facts/z-log.md", "- A firing went well\n" * 6_000)
    path, session = kiln.write("facts/pay.md", "- Ana earns a lot\n"), ClaudeCode(kiln)
    first = session.starts()
    assert "Ana earns" in first and session.starts() == first

    path.write_text(tagged("PRIVATE", "- Ana earns a lot"))

    assert "Ana earns" not in session.starts()


def test_the_last_of_many_journal_entries_starts_the_session(kiln):
    for number in range(40, 0, -1):
        kiln.write(f"journal/{number:03}-firing.md", f"# Firing\n\n## Shipped\n- Load number {number}.\n")
    context = ClaudeCode(kiln).starts()
    assert "Load number 40." in context and "39 earlier journal entries" in context


def start_stop_hook(session, text):
    process = subprocess.Popen([PROGRAM, "hook"], stdin=subprocess.PIPE, start_new_session=True)
    process.stdin.write(session.event("Stop", last_assistant_message=text))
    process.stdin.close()
    return process


def test_hooks_that_run_at_once_all_land_and_leave_no_process(kiln):
    processes = [start_stop_hook(ClaudeCode(kiln), f"[LEARN] Glaze: Recipe {number} runs") for number in range(4)]
    for process in processes:
        assert process.wait() == 0
        with pytest.raises(ProcessLookupError):
            os.killpg(process.pid, 0)
    ClaudeCode(kiln).stops("Done.")
    assert learnings(kiln).count("**Rule:**") == 4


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
@pytest.mark.parametrize(
    ("flags", "content", "cause"),
    [
        ("", b"", "input was empty"),
        ("", b"{not json", "not valid JSON"),
        ("", b"[1]", "not a JSON object"),
        ("", b"\xff\xfe\x00", "not valid JSON"),
        (" --bogus", b'{"hook_event_name": "Stop"}', "no option --bogus"),
    ],
)
def test_bad_input_blocks_nothing_and_the_doctor_shows_the_cause(kiln, flags, content, cause):
    assert run_hook(commands_for(kiln, "Stop")[0] + flags, kiln.root, content) == ""
    assert cause in "".join(setup_findings(kiln))


def test_fields_of_the_wrong_type_and_a_corrupt_cache_are_no_error(kiln):
    session = ClaudeCode(kiln).user("Go").claude("Gone.")
    kiln.run("search", "kiln")
    for path in filter(Path.is_file, kiln.workspace.cache.rglob("*")):
        path.write_bytes(b"rubbish")
    for name in ("Stop", "PostToolUse", "PreCompact", "SessionEnd"):
        session.fire(
            name, session_id=["../x"], transcript_path=7, tool_name="Bash", tool_input=3, last_assistant_message={}
        )

    assert "cone 6" in session.starts("compact")
    assert not (kiln.workspace.data / "hook-errors").exists()


def test_nothing_happens_in_a_project_that_is_not_connected(kiln, tmp_path, home):
    clone = Folder(Path(shutil.copytree(kiln.root, tmp_path / "clone")))
    session = ClaudeCode(clone).user("Go")
    before = clone.state(), Folder(home / "lamina").state()

    assert session.fire("SessionStart", source="startup") == ""
    session.runs("ls").stops(LEARN).fire("SessionEnd")
    run_hook(commands_for(clone, "Stop")[0], clone.root, b"")

    assert (clone.state(), Folder(home / "lamina").state()) == before


def test_a_start_in_a_project_that_is_not_connected_loads_next_to_nothing(kiln, tmp_path):
    (tmp_path / "studio").mkdir()
    (studio := Folder(tmp_path / "studio")).commit("Start")
    for command in ("connect", "disconnect"):
        studio.run(command, "--yes")
    script = (
        "import sys\nfrom lamina.agent.hook import run\nold = set(sys.modules)\nrun([])\nprint(*set(sys.modules) - old)"
    )

    event = ClaudeCode(studio).event("SessionStart")
    loaded = subprocess.run([sys.executable, "-c", script], input=event, capture_output=True, check=True).stdout

    assert set(loaded.split()) <= {b"_json", b"lamina.core.workspace.connection_traces"}


@given(st.text(' \n{}[]":,\\0123.-eu', max_size=12) | st.builds(json.dumps, st.dictionaries(st.text(), st.text())))
def test_the_quick_parser_agrees_with_json(text):
    def outcome(parse):
        try:
            return parse(text)
        except ValueError as error:
            return str(error)

    assert outcome(parse_json) == outcome(json.loads)


@pytest.mark.parametrize("has_git", [True, False])
def test_a_session_in_a_subfolder_writes_at_the_root_only(project, has_git):
    project.commit("Start") if has_git else project.write("src/kiln.py")
    project.run("connect", "--yes")
    (deep := project.root / "src" / "deep").mkdir()

    ClaudeCode(project, deep).user("Go").runs("ls").stops(LEARN)

    assert "codegen" in learnings(project) and project.names("src/**/*") == ["src/kiln.py"]


def test_the_connection_follows_a_move_and_covers_a_worktree(kiln, tmp_path):
    kiln.commit("Start")
    moved = Folder(kiln.root.rename(tmp_path / "pottery"))
    assert "cone 6" in ClaudeCode(moved).starts()
    moved.git("worktree", "add", "--quiet", str(tmp_path / "branch"))

    session = ClaudeCode(moved, tmp_path / "branch")
    session.starts()
    session.runs("make gen").stops(LEARN)

    assert "codegen" in learnings(moved) and observations(moved)[0]["subject"] == "make gen"


def test_text_goes_through_unchanged_in_a_legacy_locale(kiln):
    session = ClaudeCode(kiln, LC_ALL="C", PYTHONIOENCODING="cp1252", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    session.user("Go").runs("echo Đà Nẵng ★").stops("[LEARN] Places: Ship to Đà Nẵng ★")

    assert "Ship to Đà Nẵng ★" in session.starts()
    assert observations(kiln)[0]["subject"] == "echo Đà Nẵng ★"


def test_an_observation_is_short_and_masked_and_can_be_switched_off(kiln):
    session = ClaudeCode(kiln)
    session.runs(f"{'x' * 280} {KEY}", f"denied: {KEY}\n" + "trace\n" * 10_000)
    session.fire("PostToolUse", tool_name="Write", tool_input={"file_path": f"{kiln.root}/a.py", "content": "private"})
    log = (kiln.workspace.data / "observations.jsonl").read_text()
    assert len(log) < 1_200 and "sk-ant" not in log and "private" not in log
    assert observations(kiln)[1]["subject"] == "a.py"

    command = commands_for(kiln, "PostToolUse")[0]
    kiln.run("connect", "--no-observe", "--yes")
    run_hook(command, kiln.root, session.event("PostToolUse", tool_name="Bash", tool_input={"command": "ls"}))

    assert len(observations(kiln)) == 2


def test_the_observation_log_is_capped(tmp_path, monkeypatch):
    monkeypatch.setattr(observing, "LOG_BYTES", 2_000)
    for number in range(200):
        observing.observe(str(tmp_path), "s", "Bash", f"make {number}", None)

    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 4_400
    assert "make 199" in "".join(path.read_text() for path in tmp_path.iterdir())


def test_a_transcript_that_the_end_hook_had_no_time_for_is_copied_at_the_next_start(kiln):
    session = ClaudeCode(kiln).user("Which glaze crazes?").claude("The celadon.")
    (queue := kiln.workspace.data / "queue" / "transcripts").mkdir(parents=True)
    (queue / f"{session.id}.json").write_text(json.dumps({"version": 1, "path": str(session.path)}))

    ClaudeCode(kiln).starts()
    session.path.unlink()

    assert "celadon" in kiln.run("sessions", "show", session.id).stdout and not any(queue.iterdir())


def test_a_drafter_that_fires_the_hooks_sets_nothing_off(kiln, home):
    event = ClaudeCode(kiln).user("Glaze the mugs").claude("Glazed.").event("Stop", last_assistant_message=LEARN)
    set_up_drafter(
        home, f"import subprocess; subprocess.run({[PROGRAM, 'hook']}, input={event!r}); print('## Shipped\\n- Mugs')"
    )

    assert kiln.json("wrap", "--drafter", "--yes")["draft"]["shipped"] == ["Mugs"]
    assert learnings(kiln) == ""


@pytest.mark.parametrize(
    "variables", [{"LAMINA_HOME": "~/own"}, {"LAMINA_HOME": ""}, {"LAMINA_HOME": "", "XDG_DATA_HOME": "/srv/data"}]
)
def test_a_hook_looks_in_the_same_data_folder_as_the_app(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert data_home() == str(Homes.from_environment().data)


def test_the_doctor_runs_each_hook_but_never_a_command_that_lamina_did_not_write(kiln):
    (kiln.workspace.data / "observations.jsonl").mkdir()
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": f"touch {kiln.root}/ran; {PROGRAM} hook"}]}]}
    kiln.write(".claude/settings.local.json", json.dumps({"hooks": hooks, "disableAllHooks": True}))

    found = "\n".join(setup_findings(kiln))

    for said in (
        "PostToolUse, PostToolUseFailure) fails",
        "is a directory",
        "disableAllHooks",
    ):
        assert said in found
    assert not (kiln.root / "ran").exists()


def test_beside_the_hooks_of_the_release_each_event_is_handled_once(kiln, tmp_path):
    (tmp_path / "studio").mkdir()
    (studio := Folder(tmp_path / "studio")).write("STATUS.md", "# Status\n\n## Next\n- Sweep up\n")
    connect_as_released(studio)
    session = ClaudeCode(studio)
    assert len(commands_for(studio, "SessionStart")) == 2

    assert [session.fire("SessionStart", source="clear").count("Sweep up") for _ in range(2)] == [1, 1]
    session.runs("make gen").runs("make gen")

    assert len(observations(studio)) == 2
    assert not any((studio.workspace.data / "hooks-fired/claims").iterdir())


def test_the_same_rule_with_another_mistake_is_another_lesson(kiln):
    session = ClaudeCode(kiln).user("Go")
    session.stops("[LEARN] API: Retry on failure\nMistake: No retry for S3\nCorrection: Back off")
    session.stops("[LEARN] DB: Retry on failure\nMistake: A deadlock ended the job\nCorrection: Run it again")
    session.stops("[LEARN] Other: Retry on failure")

    assert {each.category: each.correction for each in lessons(kiln.memory)} == {
        "API": "Back off",
        "DB": "Run it again",
    }


def test_plain_decisions_outlast_a_compaction_and_other_prompts_are_left_out(kiln):
    decisions = [
        "Actually the timeout must be 30 seconds, not 10.",
        "Go with option B, the queue.",
        "Use uv for everything from now on",
        "I want tabs rather than spaces",
        "The port is 5433, not 5432",
        "You forgot to update the changelog",
        "I prefer single quotes",
        "We use tabs in this repo",
    ]
    session = ClaudeCode(kiln).user("Start").claude("Done.")
    for prompt in [*decisions, *(f"Now glaze the mugs on shelf {number}." for number in range(200)), "continue"]:
        session.user(prompt).claude("Done.")

    context = session.starts("compact")

    assert [said for said in decisions if f"- The user: {said}\n" not in context] == []
    assert "shelf" not in context and "The user: continue" not in context
