import json
import tomllib

import pytest

from lamina.core.connect.state import connection
from lamina.core.errors import UserError
from lamina.core.text.toml_splice import with_table, without_table
from tests.claude_code import run_hook
from tests.rollouts import Rollout
from tests.support import Folder
from tests.tui.driver import NARROW, in_the_app, opened

OWN_HOOKS = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}'
CONFIGS = [
    None,
    b"",
    b"model   = 'mine'  # with no end of line",
    b'# Mine\r\n[mcp_servers.other]\r\ncommand = "x"\r\n\r\n\r\n',
    b'notes = """\n[not.a.table]\n"""\n[hooks.state]\n[hooks.state."elsewhere:stop:0:0"]\ntrusted_hash = "1"\n',
]


@pytest.fixture
def codex(project):
    project.write("STATUS.md", "# Status\n\n## Next\n- Fit the door\n")
    (home := project.workspace.homes.codex).mkdir()
    return home


def fire(project, codex, name, command=None, **fields):
    command = command or json.loads((codex / "hooks.json").read_text())["hooks"][name][-1]["hooks"][0]["command"]
    event = {"hook_event_name": name, "session_id": "s", "cwd": str(project.root), "transcript_path": None} | fields
    return run_hook(command, project.root, json.dumps(event).encode())


def other_project(tmp_path):
    (other := Folder(tmp_path.resolve() / "other")).write("STATUS.md", "# Status\n\n## Next\n- Dig the clay\n")
    return other


@pytest.mark.parametrize("config", CONFIGS)
def test_the_user_s_files_keep_their_bytes(project, codex, config):
    before = {} if config is None else {"config.toml": config, "hooks.json": OWN_HOOKS.encode()}
    for name, content in before.items():
        (codex / name).write_bytes(content)

    said = project.run("connect", "--codex", "--yes").stderr

    assert "Codex will get this project's memory and its stopping points" in said and "once you trust them" in said
    assert (codex / "config.toml").read_bytes().startswith(config or b"")
    assert tomllib.loads((codex / "config.toml").read_text())["mcp_servers"]["lamina"]["args"][-1] == "--codex"
    assert project.json("connect", "--codex", "--yes")["changes"] == []

    project.run("disconnect", "--codex", "--yes")
    assert {path.name: path.read_bytes() for path in codex.iterdir()} == before


@pytest.mark.parametrize("config", ["model = ", "mcp_servers = { other = { command = 'x' } }\n"])
def test_a_config_that_cannot_be_added_to_is_left_alone(project, codex, config):
    (codex / "config.toml").write_text(config)

    assert "config.toml" in project.run("connect", "--codex", "--yes", code=1).stderr
    assert [path.read_text() for path in codex.iterdir()] == [config]
    assert connection(project.workspace, "codex") is None


def test_a_table_goes_with_those_inside_it_and_leaves_comments():
    text = with_table("a = 1\n", ["b", "c"], {"d": ["é\\"]}, "it") + "\n[b.'c'.e]\nf = 1\n# On g\n[g]\nh = 1\n"

    assert without_table(text, ["b", "c"], "it") == "a = 1\n# On g\n[g]\nh = 1\n"
    with pytest.raises(UserError):
        without_table("[b]\nc.d = 1\n", ["b", "c"], "it")


@pytest.mark.slow
def test_only_a_project_that_is_connected_to_codex_gives_it_anything(project, codex, tmp_path):
    (other := other_project(tmp_path)).run("connect", "--codex", "--yes")
    project.run("connect", "--yes")
    claudes_hook = json.loads((codex / "hooks.json").read_text())["hooks"]["Stop"][0]["hooks"][0]["command"][:-8]

    told = fire(other, codex, "SessionStart")
    assert "Dig the clay" in told and "MCP server" in told
    assert fire(other, codex, "SessionStart", claudes_hook, source="clear") == ""
    assert fire(project, codex, "SessionStart") == ""
    assert fire(project, codex, "SessionStart", claudes_hook, transcript_path=str(Rollout(project).path)) == ""
    with project.spawn("mcp", "--codex", stdin=-1) as server:
        answer, _ = server.communicate(b'{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}\n')
    assert not json.loads(answer).get("result", {}).get("tools")

    project.run("connect", "--codex", "--yes")
    assert "Fit the door" in fire(project, codex, "SessionStart")
    project.run("undo", "--yes")
    assert fire(project, codex, "SessionStart") == "" and connection(project.workspace)


@pytest.mark.slow
def test_a_new_worktree_is_connected_too(project, codex, tmp_path):
    project.commit("Start")
    project.run("connect", "--codex", "--yes")
    project.git("worktree", "add", "--quiet", str(tmp_path / "side"))

    assert "Fit the door" in fire(Folder(tmp_path / "side"), codex, "SessionStart")


def test_the_entries_go_with_the_last_project(project, codex, tmp_path):
    (other := other_project(tmp_path)).run("connect", "--codex", "--yes")
    project.run("connect", "--codex", "--yes")
    assert "stays connected to Codex" in project.run("disconnect", "--yes").stderr

    other.run("disconnect", "--codex", "--yes")
    assert len(list(codex.iterdir())) == 2
    project.run("disconnect", "--codex", "--yes")
    assert list(codex.iterdir()) == []


def test_codex_is_given_the_rules_that_it_does_not_load(project):
    project.write("CLAUDE.md", "# Rules\n\n- Name every glaze in Latin.\n- Vent the kiln first.\n")
    project.write("AGENTS.md", "# Rules\n\n- Vent the kiln first.\n\n## Lessons\n\n- Never stack wet pots.\n")

    for_codex, for_claude = (project.run("context", "--for", each).stdout for each in ("codex", "code"))

    assert "glaze in Latin" in for_codex and "glaze in Latin" not in for_claude
    assert "Vent the kiln" not in for_codex and "wet pots" not in for_codex


@in_the_app
async def test_the_connect_screen_says_what_codex_gets_before_it_connects(project, codex):
    async with opened(project, NARROW) as person:
        await person.press("C", "a")
        assert "stopping points" in " ".join(person.screen.replace("│", " ").split())
        await person.press("enter")
        assert person.at == "ConfirmScreen" and connection(project.workspace, "codex") is None
        await person.press("enter")
        await person.sees("once you trust them")
        assert connection(project.workspace, "codex") and connection(project.workspace) is None

        await person.press("a", "enter")
        await person.sees("it gets nothing from here")
    assert list(codex.iterdir()) == []
