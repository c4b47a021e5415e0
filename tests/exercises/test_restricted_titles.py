"""An exercise's title is taken from its files, so it is held back once one of them is restricted."""

import shlex

import pytest
from mcp import Client

from lamina.agent.server import build_server
from lamina.core.changes.changeset import ChangeSet
from lamina.core.sync.commit_memory import plan_commit
from tests.claude_code import ask
from tests.support import Folder, tagged
from tests.tui.driver import in_the_app as asynchronous

SUMMARY = "## Key concepts\n- A set has no order\n"
LOOKS = ("exercise show", "exercise history", "exercise course", "context", "ls", "search glaze", "history")
RARER_LOOKS = (
    "context --about glaze",
    "graph",
    "doctor",
    "lessons",
    "export agents --dry-run",
    "export graph --dry-run",
    "undo --dry-run",
)
WRITES = ("clear", "restore", "tick", "review", "finish --from -", "finish --from - --next", "next")


@pytest.fixture
def course(tmp_path):
    course = Folder(tmp_path / "course")
    course.write("1/brief.md", "# Zqdiagnosis\n\nFlatten a zebra.\n")
    course.write("1/notes.md", "The glaze runs.\n")
    course.write("2/brief.md", "# Sets\n")
    return course


@pytest.fixture(params=["active", "tagged, then cleared", "cleared, then tagged"])
def learner(request, project, course):
    project.commit("Start")
    project.run("init", "--preset", "tutor", "--yes")
    project.run("exercise", "course", "--add", course.root, "--yes")
    project.run("exercise", "load", course.root / "1", "--yes")
    if request.param.startswith("cleared"):
        project.run("exercise", "clear", "--yes")
    (brief,) = project.names("**/brief.md")
    project.write(brief, "---\nsensitivity: PRIVATE\n---\n" + project.read(brief))
    if request.param.endswith("cleared"):
        project.run("exercise", "clear", "--yes")
    return project


def leaks(project, lines):
    lines = [line + flag for line in lines for flag in ("", " --json")]
    said = {line: project.piped(*shlex.split(line), input=SUMMARY, code=(0, 1)).output for line in lines}
    return {line: output for line, output in said.items() if "zqdiagnosis" in output.lower()}


def test_a_pipe_is_not_told_the_title_and_a_person_is(learner):
    assert leaks(learner, LOOKS) == {}
    assert "Zqdiagnosis" in learner.run("exercise", "history").stdout


@pytest.mark.slow
def test_no_other_command_tells_a_pipe_the_title(learner, course):
    writes = [f"exercise {each}" for each in (*WRITES, f"load --add {course.root / '2'}")]
    assert leaks(learner, [*RARER_LOOKS, *(f"{each} --dry-run" for each in writes)]) == {}
    assert leaks(learner, [*(f"{each} --yes" for each in writes), *LOOKS, "undo --yes"]) == {}


@pytest.mark.slow
@asynchronous
async def test_no_tool_tells_claude_the_title(learner):
    async with Client(build_server(learner.workspace)) as client:
        said = await ask(client, "search", query="glaze") + await ask(client, "context", about="glaze")
    assert "zqdiagnosis" not in said.lower()


def test_nothing_with_the_title_is_committed(learner):
    names = plan_commit(learner.memory, ChangeSet("Nothing", learner.root, ())).names
    assert "STATUS.md" in names
    assert [name for name in names if "zqdiagnosis" in (name + learner.read(name)).lower()] == []


def test_no_new_file_gets_the_title(project, course):
    project.run("init", "--preset", "tutor", "--yes")
    project.run("exercise", "load", course.root / "1", "--yes")
    project.write("rag/brief.md", tagged("PRIVATE", "Flatten a zebra.", "Zqdiagnosis"))
    project.wrap("## Learned\n- [LEARN] Sieve every glaze twice\n")
    project.run("exercise", "finish", "--from", "-", "--clear", "--yes", input=SUMMARY)

    assert "### Exercise 1" in project.read(".claude/skills/kiln-tutor/SKILL.md")
    having = [name for name in project.names("**/*.md") if "zqdiagnosis" in (name + project.read(name)).lower()]
    assert [name[-18:] for name in having] == ["-exercise/brief.md"]
    assert "glaze runs" in project.piped("search", "glaze").stdout
