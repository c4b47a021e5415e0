import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pexpect
import pytest
from click.shell_completion import split_arg_string
from click.testing import CliRunner

from lamina.cli import COMPLETING
from lamina.cli.main import COMMANDS, lamina
from tests.cli.commands import with_sessions
from tests.support import KEY

ODD = "odd name, $(touch ran): ñ漢*"


def answer(folder, line):
    """What zsh is told when Tab is pressed at the end of this line, as (kind, value, hint)."""
    words = f"lamina -C '{folder.root}' {line}"
    at = len(split_arg_string(words)) - (not words.endswith(" "))
    asking = {COMPLETING: "zsh_complete", "COMP_WORDS": words, "COMP_CWORD": str(at)}
    with patch("lamina.core.privacy.terminal.is_a_terminal", return_value=True):
        result = CliRunner().invoke(lamina, env=asking, catch_exceptions=False)
    assert result.stderr == ""
    lines = result.stdout.splitlines()
    return list(zip(lines[::3], lines[1::3], lines[2::3], strict=False))


def offered(folder, line):
    items = answer(folder, line)
    return items[0][0] if items and items[0][0] != "plain" else [value for _, value, _ in items]


def ids(folder, *command):
    return [each["id"] for each in folder.json(*command)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", list(COMMANDS)),
        ("re", ["remember", "review", "redo", "recall"]),
        ("--v", ["--version"]),
        ("note re", ["rename", "retag"]),
        ("wrap --dr", ["--drafter", "--dry-run"]),
        ("publish --check", []),
        ("search x --layer s", ["status", "skill", "sessions"]),
        ("ls --layer=j", ["journal"]),
        ("skill pack ", ["socratic-tutor"]),
        ("skill add socratic-tutor ", "file"),
        ("note rename t", ["tree-traversal"]),
        ("note link recursion ca", ["call-stack"]),
        ("graph 'fin", ["final-project"]),
        ("doctor make-room CL", ["CLAUDE.md"]),
        ("review accept 1 --to f", ["facts", "facts/conventions.md", "facts/pitfalls.md", "facts/stack.md"]),
        ("exercise restore 2026-02-1", ["2026-02-14-word-counter"]),
        ("wrap --from ", "file"),
        ("publish ", "dir"),
        ("nope ", list(COMMANDS)),
        ("search --limit x --nope ", []),
    ],
)
def test_tab_offers_what_fits_there(demo, line, expected):
    assert offered(demo, line) == expected


def test_tab_offers_the_ids_that_the_commands_list(demo):
    with_sessions(demo)
    for text in ("Preheat", "Glaze twice", "Vent the kiln"):
        demo.run("remember", text, "--yes")
    demo.run("undo", "2", "--yes")
    demo.run("exercise", "queue", demo.root / "solutions", "--yes")

    assert answer(demo, "undo ") == [("plain", "3", "Remember “Vent the kiln”"), ("plain", "1", "Remember “Preheat”")]
    assert offered(demo, "exercise unqueue ") == ["1"]
    assert offered(demo, "review accept ") == offered(demo, "wrap --accept ") == ids(demo, "review") != []
    assert offered(demo, "instincts keep ") == ids(demo, "instincts") != []
    assert offered(demo, "sessions show ") == [each[:8] for each in ids(demo, "sessions")] != []


def test_notes_of_one_name_are_offered_by_a_name_that_works(project):
    for shelf in ("project", "knowledge"):
        project.write(f"memory/{shelf}/glaze.md", f"# Glaze of {shelf}\n")
    names = offered(project, "note forget ")
    assert len(names) == 2
    for name in names:
        project.run("note", "forget", name, "--dry-run")


def test_tab_changes_no_file_of_the_project(demo):
    before = with_sessions(demo).state()
    assert all(offered(demo, line) for line in ("review accept ", "instincts keep ", "sessions show ", "note rename "))
    assert demo.state() == before


@pytest.mark.parametrize("damage", ['{"version": 99}', '{"title": 1}', "\0"])
def test_tab_is_silent_about_damage(demo, damage):
    demo.run("remember", "Preheat", "--yes")
    (demo.workspace.data / "history" / "1.json").write_text(damage)
    demo.write(".lamina/exercise.json", damage)
    assert offered(demo, "undo ") == offered(demo, "exercise restore ") == []


def test_tab_is_silent_where_there_is_no_folder(demo):
    assert offered(demo, "-C /no/such/folder note rename ") == []


def test_tab_shows_no_credential_and_no_control_code(project):
    project.write(".lamina/inbox/a.md", f"Deploy with {KEY} \x1b[2J\n")
    project.write("memory/knowledge/two\nlines\x1b.md")
    ((_, _, candidate),) = answer(project, "review accept ")
    assert "Deploy with" in candidate
    assert KEY[:20] not in candidate
    assert "\x1b" not in candidate
    assert offered(project, "note rename ") == []


def test_the_first_word_is_completed_without_loading_a_command(project):
    script = "import sys\nfrom lamina.cli.entry import main\ntry:\n    main()\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    tab = {COMPLETING: "bash_complete", "COMP_WORDS": "lamina ", "COMP_CWORD": "1"}
    for arguments, asking in (([], tab), (["--help"], {})):
        command = [sys.executable, "-c", script, *arguments]
        result = subprocess.run(command, env=os.environ | asking, capture_output=True, text=True, check=True)
        assert "wrap" in result.stdout
        assert not {"lamina.cli.wrap", "lamina.core.workspace.workspace"} & set(result.stderr.split())


def test_the_shell_is_the_users_own_unless_named(project, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/zsh")
    assert project.run("completion").stdout == project.json("completion", "zsh")["script"]
    monkeypatch.setenv("SHELL", "/bin/tcsh")
    assert "bash, zsh, fish" in project.run("completion", code=2).stderr


TYPED = {
    "sea": "search",
    "ls --layer j": "journal",
    "wrap --from STA": "STATUS.md",
    "note rename od": ODD,
    "note rename tr": "tree-traversal",
}


def with_a_shell(name, demo, home):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    demo.write(f"memory/knowledge/{ODD}.md")
    (script := home / "completion").write_text(demo.run("completion", name).stdout)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return script, os.environ | {"PATH": path, "TERM": "dumb", "LC_ALL": "C.UTF-8"}


@pytest.mark.parametrize("shell", ["bash --norc --noprofile", "zsh -f"])
def test_tab_in_a_real_shell(demo, home, shell):
    script, environment = with_a_shell(shell.split()[0], demo, home)
    child = pexpect.spawn(shell, cwd=demo.root, env=environment, encoding="utf-8", timeout=120, dimensions=(24, 300))
    if "zsh" in shell:
        child.sendline("bindkey -e; autoload -Uz compinit; compinit -u -D")
    child.sendline(f"source {script}; last() {{ printf '<%s>\\n' \"${{@: -1}}\"; }}; echo rea''dy")
    child.expect_exact("ready")
    for typed, word in TYPED.items():
        child.send(f"lamina {typed}\t\x01last \r")
        child.expect(r"<([^%\r\n]*)>\r\n")
        assert child.match[1] == word
    child.close()
    assert not (demo.root / "ran").exists()


def test_tab_in_a_real_fish(demo, home):
    script, environment = with_a_shell("fish", demo, home)
    for typed, word in (TYPED | {"note rename od": None}).items():  # it has a comma
        command = ["fish", "--no-config", "-c", f"source {script}; complete -C $argv[1]", f"lamina {typed}"]
        result = subprocess.run(command, cwd=demo.root, env=environment, capture_output=True, text=True, check=True)
        assert ([line.partition("\t")[0] for line in result.stdout.splitlines()], result.stderr) == (
            [word] if word else [],
            "",
        )
