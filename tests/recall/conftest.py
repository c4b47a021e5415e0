import subprocess

import pytest

from tests.recall.support import LESSONS, NO_LESSONS_AT_THE_START


@pytest.fixture(autouse=True)
def builders(monkeypatch):
    """The processes that hooks started to make the index. None outlives its test."""
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, command, *given, **named):
            super().__init__(command, *given, **named)
            if "lamina.core.recall.building" in command:
                started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    yield started
    for each in started:
        each.wait()


@pytest.fixture
def kiln(project):
    project.git("init", "--quiet")
    project.write("LESSONS.md", LESSONS)
    project.write(".lamina/config.toml", NO_LESSONS_AT_THE_START)
    project.run("connect", "--yes")
    return project
