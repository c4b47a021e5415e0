"""Where the hooks act, where they do nothing, and that each event is handled once."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lamina.core.workspace.connection import data_home
from lamina.core.workspace.homes import Homes
from tests.agent.hook_results import LEARN, learnings, observations
from tests.claude_code import PROGRAM, ClaudeCode, commands_for, connect_as_released, run_hook
from tests.support import Folder
from tests.transcripts import set_up_drafter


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
