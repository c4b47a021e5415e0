"""All worktrees of a repository have one memory, in the main checkout."""

import pytest

from tests.agent.test_server import in_process
from tests.claude_code import ClaudeCode, ask
from tests.support import SESSION, Folder
from tests.transcripts import Talk
from tests.tui.driver import in_the_app as asynchronous


def worktree_of(project, name):
    project.git("worktree", "add", "--quiet", str(root := project.root.with_name(name)))
    return Folder(root)


@pytest.fixture
def linked(project):
    project.commit("Start")
    return worktree_of(project, "relay")


@asynchronous
async def test_a_wrap_up_in_a_worktree_reaches_the_next_session_there(project, linked):
    linked.run("connect", "--yes")
    linked.commit("Stop the relay chattering")

    assert str(project.root) in linked.run("wrap", "--yes").stderr
    linked.wrap()

    assert "Stop the relay chattering" in "".join(map(project.read, project.names("journal/*"))), project.names()
    assert linked.git("status", "--porcelain") == ""
    for folder in (project, linked):
        assert "second thermocouple" in ClaudeCode(project, folder.root).starts()
        async with in_process(folder) as client:
            assert "second thermocouple" in await ask(client, "context")
    linked.run("undo", "--yes")
    assert "thermocouple" not in project.run("context").stdout


def test_removing_a_worktree_loses_nothing(project, linked):
    project.write(".gitignore", "journal/\n")
    linked.wrap(SESSION)
    linked.run("remember", "The rent is 900", "--sensitivity", "PRIVATE", "--yes")
    talk = Talk(linked).user("Let's use MQTT for the sensors.").claude("[LEARN] Sensors: They speak MQTT.")
    assert [each["id"] for each in project.json("sessions")] == [talk.id]

    project.git("worktree", "remove", "--force", str(linked.root))

    assert project.names("journal/*") and len(project.json("note")) == 1
    assert [each["id"] for each in project.json("sessions")] == [talk.id]
    assert project.json("search", "MQTT")
    assert "MQTT" in str(project.json("wrap", "--dry-run")["draft"]["learned"])


def test_a_commit_from_a_worktree_names_the_branch_that_it_is_on(project, linked):
    for name, value in (("user.name", "Ana"), ("user.email", "ana@example.com")):
        project.git("config", name, value)

    branch = linked.wrap(SESSION, "--commit")["commit"]["branch"]

    assert branch == project.git("branch", "--show-current").strip() != "relay"
    assert "STATUS.md" in project.git("ls-files") and "STATUS.md" not in linked.git("ls-files")


def test_in_a_bare_repository_the_user_picks_a_worktree_once(project):
    project.commit("Start")
    project.git("clone", "--quiet", "--bare", ".", str(root := project.root.with_name("kiln.git")))
    first, second = (worktree_of(Folder(root), name) for name in ("one", "two"))
    assert "workspaces pick" in first.run("remember", "Dry the pots", "--yes", code=1).stderr

    second.run("workspaces", "pick", "--yes")
    first.wrap()

    assert "thermocouple" in second.read("STATUS.md") and first.git("status", "--porcelain") == ""
