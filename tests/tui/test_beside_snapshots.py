"""The screens for working beside Claude. `make snapshots` accepts a change; look at the pictures first."""

import pytest

from lamina.core.setup.demo_sessions import write_demo_sessions
from lamina.tui.app import LaminaApp
from tests.tui.driver import NARROW, WIDE, Person

SCREENS = {"connect": ["C"], "instincts": ["I", "space"], "proposal": ["r"]}


@pytest.mark.slow
@pytest.mark.parametrize("size", [WIDE, NARROW], ids=["140x40", "80x24"])
@pytest.mark.parametrize("screen", SCREENS)
def test_screen(snap_compare, demo, monkeypatch, screen, size):
    monkeypatch.setattr(LaminaApp, "notify", lambda *_, **__: None)  # toasts come and go by the clock
    write_demo_sessions(demo.workspace)
    demo.write(".lamina/inbox/hints.md", "---\nwhy: The learner asked twice\n---\nGive at most two hints per task\n")

    async def go_there(pilot):
        person = Person(pilot)
        await person.settle()
        await person.press(*SCREENS[screen])

    assert snap_compare(LaminaApp(demo.workspace), terminal_size=size, run_before=go_there)
