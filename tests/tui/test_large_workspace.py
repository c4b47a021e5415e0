import os
import threading

import pytest

from lamina.core.layers.memory import Memory
from lamina.core.workspace.discovery import discover, discover_status
from lamina.core.workspace.walk import TooManyFiles
from lamina.tui.app import LaminaApp
from lamina.tui.home.content import QUICK_TO_READ, Glance, first_reading
from lamina.tui.services import Services
from tests.support import tagged, worclaude
from tests.tui.driver import WIDE, Person, in_the_app


@pytest.fixture
def large(project):
    for number in range(QUICK_TO_READ + 1):
        project.write(f"memory/project/{number // 50}/note-{number}.md", f"Note {number}\n")
    project.write(".claude/learnings/glaze.md", worclaude("Glaze", "Sieve the glaze twice"))
    return project


def test_a_small_workspace_is_read_whole_for_the_first_frame(demo):
    assert first_reading(demo.workspace).memory.discovery == discover(demo.workspace)


def test_a_bounded_walk_gives_up_rather_than_return_a_part(large):
    with pytest.raises(TooManyFiles):
        discover(large.workspace, at_most=QUICK_TO_READ)


@pytest.mark.parametrize("name", ["STATUS.md", "docs/Estado.md", ".claude/compact.md", "memory-bank/activeContext.md"])
def test_a_glance_finds_the_status_in_its_usual_places(large, name):
    large.write(name, "# Status\n")
    assert first_reading(large.workspace).status.reading.document.name == name


def test_a_glance_does_not_claim_that_there_is_no_status(large):
    large.write("services/api/HANDOFF.md", "# Handoff\n")
    assert first_reading(large.workspace) == Glance(None)


def test_a_glance_follows_no_link_out_and_shows_no_secret(large, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "STATUS.md").write_text("# Elsewhere\n")
    os.symlink(outside, large.root / "docs")
    os.symlink(outside / "STATUS.md", large.root / "PROGRESS.md")
    large.write("STATUS.md", tagged("SECRET", "The safe is behind the kiln"))
    memory = Memory(large.workspace, find=discover_status)
    assert [(document.name, document.page.text) for document in memory.documents()] == [("STATUS.md", "")]


@in_the_app
async def test_the_status_is_on_screen_before_the_rest_has_been_read(large, monkeypatch):
    large.write("STATUS.md", "# Status\n\n- The relay is wired\n")
    may_read, read = threading.Event(), Services.fresh_memory
    monkeypatch.setattr(Services, "fresh_memory", lambda app: may_read.wait(60) and read(app))
    async with LaminaApp(large.workspace).run_test(size=WIDE) as pilot:
        person = Person(pilot)
        await person.sees("The relay is wired")
        assert person.screen.count("Reading the memory…") == 3 and person.app.services.memory is None
        may_read.set()
        await person.settle()
        assert "Sieve the glaze twice" in person.screen and "Reading the memory…" not in person.screen
