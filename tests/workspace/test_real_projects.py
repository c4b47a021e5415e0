"""The memory files of nine public projects. They are not part of this repository."""

import shutil
from collections import Counter

import pytest

from tests.support import Folder

pytestmark = pytest.mark.slow

DEFAULT = "journal/2026-12-01-session-1.md"
PROJECTS = {
    "AgentTrail": ({"journal": 1, "rules": 1}, "bitacora.md"),
    "Easy-Comic": ({"status": 2, "facts": 3, "rules": 1}, DEFAULT),
    "claude-code-my-workflow": ({"learnings": 1, "skill": 36, "rules": 27}, DEFAULT),
    "forexflow": ({"journal": 2, "learnings": 8, "skill": 30, "rules": 18}, ".claude/journal/2026-12.md"),
    "hello-k8s-ai": (
        {"status": 2, "journal": 33, "learnings": 33, "rules": 1},
        "docs/journal/2026-12-01-kiln-timer-survives-a-restart.md",
    ),
    "loopolis-city-builder": ({"status": 1, "rules": 1}, DEFAULT),
    "mnemo": ({"notes": 14}, DEFAULT),
    "recommendarr": ({"status": 1, "rules": 2, "notes": 13}, DEFAULT),
    "sdui-template": ({"skill": 6, "rules": 2}, DEFAULT),
}


@pytest.fixture(params=PROJECTS)
def real(request, real_projects, tmp_path, now):
    now.moment = now.moment.replace(month=12, day=1)
    return Folder(shutil.copytree(real_projects / request.param, tmp_path.resolve() / request.param))


def test_it_opens_with_its_memory_in_the_right_layers_and_nothing_written(real):
    before = real.state()

    assert Counter(file["layer"] for file in real.json("ls")) == PROJECTS[real.root.name][0]
    assert real.json("context")["tokens"] <= 8_000
    assert real.json("search", "a")
    real.run("review")
    real.run("wrap", "--dry-run")

    assert real.state() == before


def test_a_wrap_up_only_adds_where_the_project_keeps_things_and_undo_restores_every_byte(real):
    before = real.state()

    changes = real.wrap()["changes"]

    assert "Kiln timer survives a restart" in real.read(PROJECTS[real.root.name][1])
    assert not [line for change in changes for line in change["diff"].splitlines()[2:] if line.startswith("-")]
    real.run("undo", "--yes")
    assert real.state() == before


def test_the_doctor_raises_no_false_contradiction_and_its_fixes_lose_no_line_and_are_undone(real):
    before = real.state()
    assert [each for each in real.json("doctor", code=(0, 1)) if each["check"] in ("contradiction", "secret")] == []
    assert real.state() == before

    changes = real.json("doctor", "--fix", "--yes", code=(0, 1))["changes"]

    lines = [line for change in changes for line in change["diff"].splitlines()[2:]]
    added = "\n".join(line[1:] for line in lines if line.startswith("+")).replace('\\"', '"')
    assert [line for line in lines if line[0] == "-" and line[1:].split(": ", 1)[-1].strip("- ") not in added] == []
    if changes:
        real.run("undo", "--yes")
    assert real.state() == before
