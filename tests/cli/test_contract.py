import json
import os
import subprocess
import sys

import pexpect
import pytest

from lamina.cli.main import COMMANDS
from tests.support import AWKWARD, SESSION

WRITERS = [
    "init",
    "wrap --from -",
    "journal add --from -",
    "remember Preheat",
    "exercise clear",
    "journal rebuild",
    "status rebuild",
    "export agents",
    "export graph",
]
READERS = [
    "ls",
    "search list",
    "context",
    "review",
    "exercise show",
    "exercise course",
    "history",
    "sessions",
    "doctor",
    "doctor overview",
    "note",
    "note todo",
    "note ids",
    "graph",
]


@pytest.mark.slow
@pytest.mark.parametrize("command", WRITERS)
def test_a_writer_needs_approval_and_reports_in_one_shape(demo, command):
    (demo.root / "PROJECT.md").unlink()
    before = demo.state()

    assert "--yes" in demo.run(*command.split(), input=SESSION, code=1).stderr
    assert "+++ b/" in demo.run(*command.split(), "--dry-run", "--yes", input=SESSION).stdout
    assert demo.json(*command.split(), input=SESSION, code=1)["applied"] is False
    assert demo.state() == before

    report = demo.json(*command.split(), "--yes", input=SESSION)
    # The exercise is undocumented, and two of the status's steps have the words of a commit.
    warned = {"exercise clear": 1, "wrap --from -": 2}
    assert (report["applied"], len(report["warnings"])) == (True, warned.get(command, 0))
    assert all(
        {"path", "action", "diff"} <= set(change) and (demo.root / change["path"]).exists()
        for change in report["changes"]
    )


@pytest.mark.slow
@pytest.mark.parametrize("command", READERS)
def test_a_reader_writes_nothing_and_takes_yes_and_json(demo, command):
    before = demo.state()
    demo.run(*command.split())
    assert isinstance(demo.json(*command.split(), "--yes"), list | dict)
    assert demo.state() == before


@pytest.mark.parametrize("command", READERS)
def test_a_reader_works_in_an_empty_folder(project, command):
    project.run(*command.split())
    assert project.state() == {}


def test_search_answers_each_line_of_stdin(demo):
    answers = [
        json.loads(line) for line in demo.run("search", "--stdin", input="pathlib\n\nqqqqzz\n").stdout.splitlines()
    ]
    assert [bool(answer) for answer in answers] == [True, False, False]


@pytest.mark.parametrize(
    "command", ["nope", "search", "ls --layer nope", "context --budget 0", "journal add", "remember x --to journal"]
)
def test_wrong_usage_exits_2(project, command):
    assert "Usage" in project.run(*command.split(), code=2).stderr


@pytest.mark.parametrize(
    ("command", "named"),
    [("wrap --from gone.md", "gone.md"), ("undo 7", "7"), ("exercise load gone", "gone"), ("review accept zz", "zz")],
)
def test_a_refusal_exits_1_and_names_its_cause(project, command, named):
    assert named in project.run(*command.split(), "--yes", code=1).stderr


def test_the_app_without_a_terminal_says_so(project):
    assert "terminal" in project.run(code=1).stderr


def test_users_text_is_printed_as_text(project):
    project.write(f"facts/{AWKWARD.replace('/', '')}.md", f"# {AWKWARD}\n\n- {AWKWARD}\n")
    outputs = [
        project.run(*command).output
        for command in (
            ["remember", AWKWARD, "--yes", "--keep-both"],
            ["search", "slug"],
            ["context"],
            ["history"],
            ["ls"],
        )
    ]
    assert all("[LEARN] [[slug]] <example>" in output for output in outputs)
    assert not any(code in output for output in [*outputs, project.run("ls", "--json").output] for code in "\x1b\x9b")


def test_text_survives_a_legacy_locale(project):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    writer = project.spawn("remember", "-", "--yes", env=environment, stdin=subprocess.PIPE)
    writer.communicate("Đà Nẵng ★".encode())
    assert "Đà Nẵng ★" in project.spawn("context", env=environment).communicate()[0].decode()


@pytest.mark.parametrize(("answer", "written"), [("y", True), ("n", False)])
def test_in_a_terminal_it_shows_the_diff_and_asks(project, answer, written):
    child = pexpect.spawn(
        sys.executable,
        ["-m", "lamina", "remember", "Preheat"],
        cwd=project.root,
        encoding="utf-8",
        env=os.environ | {"NO_COLOR": "1"},
    )
    child.expect_exact("Apply?")
    assert "+**Rule:** Preheat" in child.before
    assert "\x1b" not in child.before
    child.sendline(answer)
    child.expect(pexpect.EOF)
    assert (child.wait(), bool(project.names())) == (int(not written), written)


def test_commands_do_not_pay_for_the_app_or_the_index(demo):
    script = "import sys\nfrom lamina.cli.entry import main\ntry:\n    main()\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    for command in ("ls", "context", "review", "history"):
        result = subprocess.run(
            [sys.executable, "-c", script, command], cwd=demo.root, capture_output=True, text=True, check=True
        )
        assert not {"textual", "rich", "tantivy", "watchfiles"} & set(result.stderr.split())


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(project, command):
    assert f" {command} " in project.run(command, "--help").stdout


@pytest.mark.parametrize("command", ["undo", "wrap --from gone.md"])
def test_a_refused_writer_still_prints_its_json(project, command):
    assert project.json(*command.split(), "--yes", code=1)["applied"] is False
