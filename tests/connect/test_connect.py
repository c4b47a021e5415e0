import json
import shlex
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lamina.core.connect.state import connection
from lamina.core.text.json_splice import with_value, without_value
from tests.claude_code import commands_for
from tests.support import Folder

LOCAL, SHARED = ".claude/settings.local.json", ".claude/settings.json"
OTHER = {
    "permissions": {"allow": ["Bash(ls:*)"]},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]},
}


@pytest.mark.parametrize(
    "original",
    [
        None,
        "",
        "{}",
        '{"hooks": {"Stop": [ ]}, "mcpServers": {}}',
        json.dumps(OTHER),
        json.dumps(OTHER | {"mcpServers": {"other": {"command": "ñ"}}}, indent="\t") + "\n",
        "\ufeff" + json.dumps(OTHER, indent=4).replace("\n", "\r\n"),
    ],
)
def test_connecting_twice_adds_one_entry_and_disconnecting_restores_every_byte(project, original):
    project.commit("Start")
    if original is not None:
        for name in (LOCAL, ".mcp.json"):
            project.write(name, original)
        project.write(".gitignore", "*.pyc")
    before = project.state()

    assert project.json("connect", "--yes")["applied"] is True
    assert project.json("connect", "--yes")["changes"] == []
    stop = json.loads(project.read(LOCAL).lstrip("\ufeff"))["hooks"]["Stop"]
    assert json.dumps(stop).count("lamina hook") == 1 and ("say done" in str(stop)) == ("say done" in str(original))
    assert "settings.local" not in project.git("status", "--porcelain", "--untracked-files=all")
    project.run("disconnect", "--yes")

    assert {k: v for k, v in project.state().items() if ".git/" not in k} == {
        k: v for k, v in before.items() if ".git/" not in k
    }
    assert connection(project.workspace) is None


def test_what_was_added_since_connecting_survives_disconnecting(project):
    project.run("connect", "--yes")
    settings = json.loads(project.read(LOCAL))
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "say done"})
    project.write(LOCAL, json.dumps(settings | {"permissions": OTHER["permissions"]}, indent=2))
    project.write(".claude/skills/lamina-wrap-up/SKILL.md", "My own wording\n")

    report = project.json("disconnect", "--yes")

    assert json.loads(project.read(LOCAL)) == OTHER
    assert "has been edited" in report["warnings"][0]["message"] and not (project.root / ".mcp.json").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (LOCAL, '{"hooks": {,}}'),
        (LOCAL, "[]"),
        (LOCAL, '{"hooks": []}'),
        (LOCAL, '{"hooks": {"Stop": 1}}'),
        (".mcp.json", "// a comment\n{}"),
        (".mcp.json", '{"mcpServers": {"lamina": {"command": "another"}}}'),
    ],
)
def test_settings_that_cannot_be_added_to_are_refused_by_name(project, name, content):
    project.write(name, content)
    before = project.state()

    assert name in project.run("connect", "--yes", code=1).stderr
    assert project.state() == before and connection(project.workspace) is None


def test_looking_connects_nothing_and_prints_the_desktop_entry(project):
    project.run("connect", code=1)
    output = project.run("connect", "--dry-run").stdout

    entry = json.loads(output[output.index('{\n  "mcpServers"') :])["mcpServers"]["lamina"]
    assert entry["args"] == ["-C", str(project.root), "mcp"] and Path(entry["command"]).is_absolute()
    assert project.state() == {} and connection(project.workspace) is None


def test_undo_and_redo_switch_the_connection_with_the_files(project):
    states = []
    for command in ("connect", "undo", "redo", "disconnect", "undo"):
        project.run(command, "--yes")
        states.append((connection(project.workspace) is not None, bool(commands_for(project, "Stop"))))
    assert states == [(each, each) for each in (True, False, True, False, True)]


def test_shared_hooks_name_no_path_and_each_clone_consents_for_itself(project, tmp_path):
    project.run("connect", "--no-observe", "--yes")
    project.run("connect", "--shared", "--yes")
    assert not (project.root / LOCAL).exists() and commands_for(project, "PostToolUse") == []
    assert str(Path.home().parent) not in project.read(SHARED) + project.read(".mcp.json")
    project.run("connect", "--observe", "--yes")
    clone = Folder(Path(shutil.copytree(project.root, tmp_path / "clone")))
    before = clone.state()

    clone.run("connect", code=1)
    assert connection(clone.workspace) is None
    assert clone.json("connect", "--yes")["applied"] is True and connection(clone.workspace)
    clone.run("disconnect", "--yes")

    assert clone.state() == before and connection(clone.workspace) is None


def test_connecting_again_mends_a_command_that_has_moved(project):
    project.run("connect", "--yes")
    good = project.read(LOCAL)
    project.write(LOCAL, good.replace(commands_for(project, "Stop")[0], "/gone/bin/lamina hook"))

    project.run("connect", "--yes")

    assert json.loads(project.read(LOCAL)) == json.loads(good)


def test_the_doctor_mends_a_missing_server(project):
    project.run("connect", "--no-observe", "--yes")
    (project.root / ".mcp.json").unlink()

    project.run("doctor", "fix", project.json("doctor")[0]["id"], "--yes")

    assert "lamina" in json.loads(project.read(".mcp.json"))["mcpServers"]


def test_the_wrap_up_skill_is_not_where_lessons_go(project):
    project.run("connect", "--yes")
    assert (
        project.json("remember", "Wedge the clay", "--to", "skill", "--yes")["changes"][0]["path"]
        == ".claude/skills/kiln-knowledge/SKILL.md"
    )


def test_the_home_folder_and_links_out_are_refused(project, home, tmp_path):
    assert "every project" in Folder(home).run("connect", "--yes", code=1).stderr
    (tmp_path / "elsewhere").mkdir()
    (project.root / ".claude").symlink_to(tmp_path / "elsewhere")
    assert "outside the workspace" in project.run("connect", "--yes", code=1).stderr


_VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.text(max_size=3), _VALUES, min_size=1, max_size=3), _VALUES, st.sampled_from([None, 2, "\t"]))
def test_a_value_spliced_into_json_comes_out_without_a_trace(document, value, indent):
    text = json.dumps(document, indent=indent)
    added = with_value(text, [], value, "added")
    assert json.loads(added) == document | {"added": value}
    assert without_value(added, ["added"]) == text


def test_connecting_changes_nothing_that_git_would_commit(project):
    project.commit("Start")
    project.run("connect", "--yes")
    assert project.git("status", "--porcelain", "--untracked-files=all") == ""
    assert project.json("doctor") == []

    project.run("connect", "--shared", "--yes")

    shared = [line[3:] for line in project.git("status", "--porcelain", "--untracked-files=all").splitlines()]
    assert shared == [SHARED, ".claude/skills/lamina-wrap-up/SKILL.md", ".mcp.json"]
    assert not any("/lamina" in project.read(name) for name in shared)


@pytest.mark.parametrize("is_committed", [True, False])
def test_the_teams_mcp_file_is_left_alone_and_the_users_own_entry_counts(project, home, is_committed):
    project.commit("Start", ".gitignore")
    project.write(".mcp.json", team := '{"mcpServers": {"db": {"command": "db"}}}')
    if is_committed:
        project.git("add", ".mcp.json")
        project.git("commit", "--message", "Add the database")
    status = project.git("status", "--porcelain")

    (warning,) = project.json("connect", "--no-observe", "--yes")["warnings"]

    assert (project.read(".mcp.json"), project.git("status", "--porcelain")) == (team, status)
    assert "claude mcp add" in warning["message"] and "claude mcp add" in project.json("doctor")[0]["message"]
    command, *arguments = shlex.split(warning["message"].partition(" -- ")[2])
    servers = {"mcpServers": {"lamina": {"command": command, "args": arguments}}}
    Folder(home).write("claude/.claude.json", json.dumps({"projects": {str(project.root): servers}}))
    assert project.json("doctor") == []


def test_local_settings_that_git_tracks_are_refused(project):
    project.write(LOCAL, "{}")
    project.commit("Start")
    project.git("add", LOCAL)
    assert "git rm --cached" in project.run("connect", "--yes", code=1).stderr
    assert project.read(LOCAL) == "{}"
