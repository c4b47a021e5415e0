import math

import pytest

from lamina.core.recall import refreshing
from tests.recall.support import LESSONS, NO_LESSONS_AT_THE_START


@pytest.fixture(autouse=True)
def patient_hook(monkeypatch):
    """The hook waits for its index, however loaded the machine is."""
    monkeypatch.setattr(refreshing, "WAIT_SECONDS", 120)
    monkeypatch.setattr(refreshing, "QUICK_SECONDS", math.inf)


@pytest.fixture
def kiln(project):
    project.git("init", "--quiet")
    project.write("LESSONS.md", LESSONS)
    project.write(".lamina/config.toml", NO_LESSONS_AT_THE_START)
    project.run("connect", "--yes")
    return project
