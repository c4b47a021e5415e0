import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lamina.core.connect import plugin
from lamina.core.connect.state import connection, current_choices
from lamina.core.connect.wiring import HOOKS
from lamina.core.text.json_splice import with_value, without_value
from tests.claude_code import PROGRAM, commands_for, connect_as_released, plugin_folder
from tests.support import Folder

LOCAL, SHARED, SKILL = ".claude/settings.local.json", ".claude/settings.json", ".claude/skills/lamina-wrap-up/SKILL.md"
OTHER = {
    "permissions": {"allow": ["Bash(ls:*)"]},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]},
}
SETTINGS = [
    None,
    "",
    "{}",
    '{"hooks": {"Stop": [ ]}, "permissions": {"allow": []}}',
    json.dumps(OTHER),
    json.dumps(OTHER | {"model": "ñ"}, indent="\t") + "\n",
    "\ufeff" + json.dumps(OTHER, indent=4).replace("\n", "\r\n"),
]


@pytest.fixture
def claude(home):
    (home / "claude").mkdir(exist_ok=True)
    return Folder(home / "claude")


@pytest.fixture
def second(tmp_path):
    (tmp_path / "studio").mkdir()
    (folder := Folder(tmp_path / "studio")).commit("Start")
    return folder


def contents(folder):
    """Return each file's bytes and each folder, outside git's own."""
    paths = (path for path in folder.root.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def setup_findings(project):
    return [each for each in project.json("doctor", code=(0, 1)) if each["check"] == "setup"]


@pytest.mark.parametrize("original", SETTINGS)
def test_connecting_twice_adds_one_entry_and_disconnecting_restores_every_byte(project, claude, original):
    project.commit("Start")
    if original is not None:
        project.write(SHARED, original)
        claude.write("settings.json", original)
    before = contents(project), contents(claude)

    assert project.json("connect", "--shared", "--yes")["applied"] is True
    assert project.json("connect", "--yes")["changes"] == []
    stop = json.loads(project.read(SHARED).lstrip("\ufeff"))["hooks"]["Stop"]
    assert json.dumps(stop).count("lamina hook") == 1 and ("say done" in str(stop)) == ("say done" in str(original))
    assert claude.read("settings.json").count("mcp__plugin_lamina_lamina__search") == 1
    project.run("disconnect", "--yes")

    assert (contents(project), contents(claude)) == before
    assert connection(project.workspace) is None


def test_the_plugin_comes_with_the_first_project_and_goes_with_the_last(project, second, claude):
    project.commit("Start")
    before = contents(project), contents(second), contents(claude)

    assert all(each["path"].startswith(str(claude.root)) for each in project.json("connect", "--yes")["changes"])
    second.run("connect", code=1)
    assert connection(second.workspace) is None
    report = second.json("connect", "--yes")

    assert (report["applied"], report["changes"], (contents(project), contents(second))) == (True, [], before[:2])
    assert commands_for(second, "Stop") == [f"{PROGRAM} hook --plugin"] and second.json("doctor") == []
    assert project.json("disconnect", "--yes")["changes"] == [] and connection(second.workspace)
    second.run("disconnect", "--yes")
    assert (contents(project), contents(second), contents(claude)) == before


def test_a_project_that_was_deleted_does_not_keep_the_plugin(project, second):
    for each in (project, second):
        each.run("connect", "--yes")
    shutil.rmtree(second.root)

    said = project.run("disconnect", "--yes")

    assert not plugin_folder().exists()
    assert f"{second.root} was connected too" in said.stdout + said.stderr


ALLOWS_READING = json.dumps({"permissions": {"allow": [plugin.PERMISSIONS[1]]}})


@pytest.mark.parametrize("first_leaves_by", ["disconnect", "undo"])
@pytest.mark.parametrize("original", ["{}", ALLOWS_READING])
def test_the_users_settings_are_restored_whichever_project_is_last(project, second, claude, original, first_leaves_by):
    claude.write("settings.json", original)
    project.run("connect", "--statusline", "--yes")
    second.run("connect", "--yes")

    project.run(first_leaves_by, "--yes")
    second.run("disconnect", "--yes")

    assert claude.read("settings.json") == original


def test_linked_settings_stay_linked_when_the_history_is_gone(project, claude, tmp_path):
    (target := tmp_path / "dotfiles.json").write_text("{}")
    (link := claude.root / "settings.json").symlink_to(target)
    project.run("connect", "--yes")
    shutil.rmtree(project.workspace.data / "history")

    project.run("disconnect", "--yes")

    assert link.is_symlink() and json.loads(target.read_text()) == {}


def test_what_was_added_since_connecting_survives_disconnecting(project, claude):
    project.run("connect", "--yes")
    settings = json.loads(claude.read("settings.json"))
    settings["permissions"]["allow"].insert(2, "Bash(ls:*)")
    claude.write("settings.json", json.dumps(settings | {"hooks": OTHER["hooks"]}, indent=2))

    project.run("disconnect", "--yes")

    assert json.loads(claude.read("settings.json")) == OTHER


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("settings.json", '{"hooks": {,}}'),
        ("settings.json", "[]"),
        ("settings.json", '{"permissions": []}'),
        ("settings.json", '{"permissions": {"allow": "Read"}}'),
        ("skills/lamina/SKILL.md", "My own skill\n"),
    ],
)
def test_what_cannot_be_added_to_is_refused_by_name(project, claude, name, content):
    claude.write(name, content)
    before = contents(claude)

    assert name.removesuffix("/SKILL.md") in project.run("connect", "--yes", code=1).stderr
    assert contents(claude) == before and connection(project.workspace) is None


def test_looking_connects_nothing_and_prints_the_desktop_entry(project, claude):
    project.run("connect", code=1)
    output = project.run("connect", "--dry-run").stdout

    entry = json.loads(output[output.index('{\n  "mcpServers"') :])["mcpServers"]["lamina"]
    assert entry["args"] == ["-C", str(project.root), "mcp"] and Path(entry["command"]).is_absolute()
    assert all(rule in output for rule in plugin.PERMISSIONS)
    assert project.state() == contents(claude) == {} and connection(project.workspace) is None


def test_undo_and_redo_switch_the_connection_with_the_files(project):
    states = []
    for command in ("connect", "undo", "redo", "disconnect", "undo"):
        project.run(command, "--yes")
        states.append((connection(project.workspace) is not None, bool(commands_for(project, "Stop"))))
    assert states == [(each, each) for each in (True, False, True, False, True)]


def test_a_step_that_changed_no_file_is_undone_like_any_other(project, second):
    second.run("connect", "--yes")
    project.run("remember", "Wedge the clay", "--to", "facts", "--yes")
    states = []
    for command in (["connect"], ["connect", "--no-observe"], ["disconnect"], ["undo"], ["undo"], ["undo"], ["redo"]):
        project.run(*command, "--yes")
        states.append(connection(project.workspace) and current_choices(project.workspace).observe)
    assert states == [True, False, None, False, True, None, True] and project.names("facts/*")


def test_shared_hooks_name_no_path_and_each_clone_consents_for_itself(project, tmp_path):
    project.run("connect", "--shared", "--no-observe", "--yes")
    assert "PostToolUse" not in project.read(SHARED) and "/" not in project.read(SHARED)
    clone = Folder(Path(shutil.copytree(project.root, tmp_path / "clone")))

    clone.run("connect", code=1)
    assert connection(clone.workspace) is None
    assert clone.json("connect", "--yes")["applied"] is True and connection(clone.workspace)
    clone.run("disconnect", "--yes")

    assert clone.read(SHARED) == project.read(SHARED)
    assert connection(clone.workspace) is None
    project.run("connect", "--local", "--yes")
    assert not (project.root / ".claude").exists() and connection(project.workspace)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["connect", "disconnect"])
@pytest.mark.parametrize("original", [None, json.dumps(OTHER, indent="\t")])
def test_what_the_release_wrote_in_a_project_is_taken_out(project, command, original):
    project.commit("Start")
    for name in (LOCAL, ".mcp.json") if original else ():
        project.write(name, original)
    before = contents(project)
    connect_as_released(project)
    assert [(each["severity"], bool(each["fixes"])) for each in setup_findings(project)] == [("note", True)]

    project.run(command, "--yes")

    assert contents(project) == before and setup_findings(project) == []
    assert (connection(project.workspace) is not None) == plugin_folder().exists() == (command == "connect")


def test_a_released_skill_that_the_user_edited_stays(project):
    connect_as_released(project)
    project.write(SKILL, "My own wording\n")

    assert "has been edited" in project.json("connect", "--yes")["warnings"][0]["message"]
    assert project.read(SKILL) == "My own wording\n"


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["moved", "deleted"])
def test_the_doctor_mends_the_plugin(project, fault):
    project.run("connect", "--no-observe", "--yes")
    good = (hooks := plugin_folder() / "hooks/hooks.json").read_text()
    hooks.write_text(good.replace(PROGRAM, "/gone/bin/lamina")) if fault == "moved" else shutil.rmtree(plugin_folder())

    [finding] = setup_findings(project)
    project.run("doctor", "fix", finding["id"], "--yes")

    assert finding["severity"] == "error" and hooks.read_text() == good


def test_a_plugin_from_the_marketplace_gets_no_copy_and_one_that_is_disabled_is_reported(project, claude):
    project.run("connect", "--no-observe", "--yes")
    claude.write("settings.json", '{"enabledPlugins": {"lamina@lamina": false}}')

    project.run("connect", "--yes")

    assert not plugin_folder().exists() and plugin.PERMISSIONS[0] in claude.read("settings.json")
    assert "disables Lamina's plugin" in str(setup_findings(project))
    assert "plugin uninstall" in project.json("disconnect", "--yes")["warnings"][0]["message"]


def test_the_plugin_has_each_hook_with_no_shell_and_the_programs_version():
    hooks = json.loads((plugin.SOURCE / "hooks/hooks.json").read_text())["hooks"]
    command = {"type": "command", "command": "lamina", "args": ["hook", "--plugin"]}
    assert hooks == {hook.event: [{"hooks": [command | {"timeout": hook.seconds}]}] for hook in HOOKS}
    assert json.loads((plugin.SOURCE / plugin.MANIFEST).read_text())["version"] == version("lamina")


def test_the_plugins_skills_and_the_clients_own_are_no_memory(project, claude):
    claude.write("skills/synced/pdf/SKILL.md", "---\nname: pdf\ndescription: Reads PDFs\n---\n")
    project.run("connect", "--yes")
    assert project.json("ls") == []
    assert (
        project.json("remember", "Wedge the clay", "--to", "skill", "--yes")["changes"][0]["path"]
        == ".claude/skills/kiln-knowledge/SKILL.md"
    )


def test_the_home_folder_and_links_out_are_refused(project, home, tmp_path):
    assert "every project" in Folder(home).run("connect", "--yes", code=1).stderr
    (tmp_path / "elsewhere").mkdir()
    (project.root / ".claude").symlink_to(tmp_path / "elsewhere")
    assert "outside the workspace" in project.run("connect", "--shared", "--yes", code=1).stderr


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


@pytest.mark.parametrize("agent", [(), ("--codex",)])
@pytest.mark.parametrize("steps", [("connect", "undo"), ("connect", "disconnect", "undo", "redo")])
def test_an_undo_or_a_redo_leaves_the_hooks_to_a_project_connected_since(project, second, claude, agent, steps):
    claude.write("settings.json", '{"permissions": {"allow": []}}')
    (codex := Folder(project.workspace.homes.codex)).write("config.toml", "model = 'mine'")
    own, before = (claude, codex), [contents(claude), contents(codex)]
    for step in steps[:-1]:
        project.run(step, *(agent if "connect" in step else ()), "--yes")
    second.run("connect", *agent, "--yes")
    wired = list(map(contents, own))

    assert "hooks stay installed" in project.run(steps[-1], "--yes").output

    name = "codex" if agent else "claude-code"
    assert list(map(contents, own)) == wired != before
    assert connection(second.workspace, name) and not connection(project.workspace, name)
    second.run("disconnect", *agent, "--yes")
    assert list(map(contents, own)) == before


def test_undoing_a_later_connect_takes_back_its_status_line(project, second, claude):
    project.run("connect", "--yes")
    wired = contents(claude)
    second.run("connect", "--statusline", "--yes")
    second.run("undo", "--yes")
    assert contents(claude) == wired
