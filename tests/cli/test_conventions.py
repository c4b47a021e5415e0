"""What holds for every command: its flags, its streams, and what a pipe or Ctrl+C does to it."""

import os
import signal
import subprocess
import sys
from importlib.metadata import version

import click
import pexpect
import pytest

from lamina.core.changes.lock import locked
from lamina.core.connect.state import connection
from tests.cli.commands import every_command
from tests.machines import Bare
from tests.support import KEY
from tests.transcripts import export

COMMANDS = every_command()
ENDING = [
    name
    for name, command in COMMANDS.items()
    if name not in ("", "hook", "statusline", "mcp") and getattr(command, "invoke_without_command", True)
]


def in_a_terminal(project, *arguments, program=("-m", "lamina"), **variables):
    environment = os.environ | {"TERM": "xterm"} | variables
    return pexpect.spawn(
        sys.executable, [*program, *arguments], cwd=project.root, env=environment, encoding="utf-8", timeout=120
    )


def into_a_closed_pipe(project, *arguments, **options):
    reader, writer = os.pipe()
    os.close(reader)
    with project.spawn(*arguments, stdout=writer, text=True, **options) as process:
        os.close(writer)
        return process.stderr.read(), process.wait()


@pytest.mark.parametrize("name", ENDING)
def test_a_command_that_ends_takes_yes_and_json(name):
    flags = {flag for each in COMMANDS[name].params if isinstance(each, click.Option) for flag in each.opts}
    assert {"--yes", "-y", "--json"} <= flags


def test_the_version(project):
    assert project.run("--version").stdout == f"lamina {version('lamina')}\n"


def test_a_mistyped_command_gets_a_suggestion(project):
    assert "Did you mean 'search'?" in project.run("serch", code=2).stderr


def test_shared_flags_may_stand_before_a_subcommand(demo):
    finding, candidate, before = demo.json("doctor")[0]["id"], demo.json("review")[0]["id"], demo.state()
    demo.run("doctor", "--dry-run", "dismiss", finding, "--yes")
    assert demo.state() == before
    assert demo.run("sessions", "--json", "archive").stdout.startswith("{")
    assert demo.json("review", "--yes", "reject", candidate)["applied"]


@pytest.mark.parametrize("flags", [["--dry-run"], []])
def test_a_run_that_is_not_approved_marks_nothing_as_harmless(project, flags):
    remember = ("remember", f"Deploy with {KEY}")
    match = project.run(*remember, "--yes", code=1).stderr.split()[-1]
    assert "+++" in project.run(*remember, "--not-a-credential", match, *flags, code=int(not flags)).stdout
    project.run(*remember, "--yes", code=1)


def test_a_failure_after_the_report_prints_no_second_one(demo):
    demo.run("remember", "Preheat", "--yes")
    (demo.workspace.homes.data / "connected").write_text("in the way")
    assert demo.json("connect", "--yes", code=1)["applied"]


def test_tables_line_up_wide_characters(project):
    for name in ("漢字漢字", "abcdefgh"):
        project.write(f"memory/knowledge/{name}.md", "# Glaze\n")
    assert {line.partition("INTERNAL  ")[2] for line in project.run("note").stdout.splitlines()} == {
        "漢字漢字  Glaze",
        "abcdefgh  Glaze",
    }


def test_a_closed_pipe_does_not_stop_a_write_halfway(demo, tmp_path):
    remote = Bare.at(tmp_path / "memory.git")
    for command in (["connect"], ["sync", "--remote", str(remote.root)]):
        complaint, code = into_a_closed_pipe(demo, *command, "--yes")
        assert (code, "Broken" in complaint) == (0, False)
    assert connection(demo.workspace)
    assert "STATUS.md" in remote.files()


def test_a_closed_pipe_keeps_the_exit_code(demo):
    assert into_a_closed_pipe(demo, "ls") == ("", 0)
    assert into_a_closed_pipe(demo, "doctor", "--strict")[1] == 1


def test_a_closed_pipe_ends_a_search_of_endless_queries(demo):
    reader, writer = os.pipe()
    os.write(writer, b"pathlib\n")
    assert into_a_closed_pipe(demo, "search", "--stdin", stdin=reader) == ("", 0)
    os.close(reader)
    os.close(writer)


@pytest.mark.parametrize(
    ("line", "code", "told"),
    [
        ("ls >&-", 0, ""),
        ("ls 2>&-", 0, ""),
        ("remember Preheat <&-", 1, "Nothing was written"),
        ("wrap --from - --yes <&-", 1, "The input"),
        ("ls >/dev/full", 1, "lamina: stdout: no space left on device.\n"),
    ],
)
def test_a_stream_that_is_closed_or_full(demo, line, code, told):
    if "full" in line and not os.path.exists("/dev/full"):
        pytest.skip("this system has no /dev/full")
    command = ["sh", "-c", f'"$0" -m lamina {line}', sys.executable]
    result = subprocess.run(command, cwd=demo.root, capture_output=True, text=True)
    assert (result.returncode, told in result.stderr, "Error" in result.stderr) == (code, True, False)


@pytest.mark.parametrize("key", ["c", "d"])
def test_a_question_can_be_cancelled(project, key):
    child = in_a_terminal(project, "remember", "Preheat")
    child.expect_exact("Apply? [y/N]: ")
    child.sendcontrol(key)
    child.expect(pexpect.EOF)
    assert ("Cancelled" in child.before, child.wait(), project.names()) == (True, 1, [])


def test_slow_work_shows_on_a_terminal_and_ctrl_c_ends_it(project):
    with locked(project.workspace):
        child = in_a_terminal(project, "remember", "Preheat", "--yes")
        child.expect(r"Working… \d+ s")
        child.kill(signal.SIGINT)
        child.expect(pexpect.EOF)
    assert child.before.endswith("\r\x1b[K\r\nlamina: Interrupted.\r\n")
    assert (child.wait(), project.names()) == (130, [])


SLOW = """
import sys, time
from lamina.cli import progress
from lamina.cli.output import note
progress._DELAY = 0
with progress.working("Counting " * 3) as report:
    report(1, 4)
    sys.stdin.readline() if sys.argv[1:] else time.sleep(0.3)
    note("A remark")
"""


def test_progress_fits_the_terminal_and_makes_way_for_a_remark(project):
    child = in_a_terminal(project, "wait", program=("-c", SLOW))
    child.expect_exact(f"Counting  {'▰' * 5}{'▱' * 15} 25%")
    child.setwinsize(24, 20)
    child.expect_exact("\x1b[KCounting Counting C\r")
    child.sendline()
    child.expect_exact("\r\x1b[KA remark\r\n")


def test_progress_is_not_drawn_in_a_pipe_or_on_a_dumb_terminal(project):
    assert subprocess.run([sys.executable, "-c", SLOW], capture_output=True, text=True).stderr == "A remark\n"
    assert in_a_terminal(project, program=("-c", SLOW), TERM="dumb").read() == "A remark\r\n"


@pytest.mark.slow
@pytest.mark.parametrize("command", ["search pathlib", "review", "doctor", "graph recursion", "wrap --dry-run"])
def test_no_color_leaves_no_style(demo, command):
    assert "\x1b[0m" in in_a_terminal(demo, *command.split()).read()
    assert "\x1b" not in in_a_terminal(demo, *command.split(), NO_COLOR="1").read().replace("\r\x1b[K", "")


def test_a_fault_of_its_own_is_a_sentence_and_a_file(project, home):
    script = "from lamina.cli import entry, ls\nls.Memory = None\nentry.main()"
    result = subprocess.run([sys.executable, "-c", script, "ls"], cwd=project.root, capture_output=True, text=True)
    log = home / "lamina" / "data" / "last-error.txt"
    assert (result.returncode, result.stderr.count("\n"), str(log) in result.stderr) == (1, 1, True)
    assert "Traceback" in log.read_text()
    log.unlink()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names are Unicode in every locale")
def test_a_name_that_the_locale_cannot_spell_is_explained(project):
    project.write(".lamina/config.toml", '[paths]\njournal = "docs/bitácora"\n')
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with project.spawn("ls", env=os.environ | ascii_only) as process:
        told = process.stderr.read().decode()
    assert (process.returncode, "bitácora" in told, "PYTHONUTF8=1" in told) == (1, True, True)


def test_a_choice_of_numbers_is_asked_again_until_it_names_something(project):
    project.write("conversations.json", export("Glazes", "Kilns", "Clays"))
    child = in_a_terminal(project, "sessions", "import", "conversations.json")
    for wrong in ("3-1", "9", "some"):
        child.expect_exact("Which ones?")
        child.sendline(wrong)
        child.expect_exact("Give numbers from 1 to 3.")
    child.sendline("2-")
    child.expect_exact("Import 2 sessions?")
    child.close()


def test_a_lesson_cannot_be_merged_with_what_it_contradicts(demo):
    skill = ".claude/skills/socratic-tutor/SKILL.md"
    demo.write(skill, demo.read(skill) + "\n- Always indent with tabs\n")
    demo.write("summary.md", "## Key concepts\n\n- Never indent with tabs\n")
    child = in_a_terminal(demo, "exercise", "finish", "--from", "summary.md")
    child.expect_exact("  a add, s supersede, x skip [x]")
    child.close()
