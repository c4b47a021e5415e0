"""Random keys. MONKEY_KEYS and MONKEY_SEED make a longer or another run."""

import os
import random

import pytest
from textual import events

from lamina.core.flows.demo_sessions import write_demo_sessions
from lamina.tui.commands import GROUPS
from tests.tui.driver import in_the_app, opened

KEYS = sorted({command.keys.partition(",")[0] for group in GROUPS for command in group.commands})
OFTEN = ["enter", "ctrl+s", "escape", "down"] * 5


@pytest.mark.parametrize("seed", [int(os.environ.get("MONKEY_SEED", 1)) + offset for offset in range(2)])
@in_the_app
async def test_no_run_of_keys_crashes_the_app_or_loses_a_journal_entry(demo, monkeypatch, seed):
    monkeypatch.setenv("EDITOR", "true")
    monkeypatch.setattr("lamina.tui.app.LaminaApp.action_quit", lambda app: None)
    # The file picker must not wander out of the scratch folder.
    monkeypatch.setattr(
        "lamina.tui.screens.file_picker._listing",
        lambda root, typed: (root, [("CLAUDE.md", root / "CLAUDE.md", False)]),
    )
    write_demo_sessions(demo.workspace)
    entries = {name: demo.read(name) for name in demo.names("journal/*")}
    chance = random.Random(seed)
    async with opened(demo, chance.choice([(60, 20), (120, 30)])) as person:
        for _ in range(int(os.environ.get("MONKEY_KEYS", 200)) // 5):
            for key in chance.choices([*KEYS, *OFTEN], k=5):  # in a burst, with no time to settle
                person.app.post_message(events.Key(key, key if len(key) == 1 else None))
            await person.settle()
        assert person.app.is_running
    assert all(demo.read(name) == text for name, text in entries.items())
