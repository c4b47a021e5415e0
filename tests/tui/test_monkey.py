"""Seeded random keys, pastes and resizes: over 5,000 keys in all, in a run for each screen.

MONKEY_SEED and MONKEY_KEYS (for each run) make other and longer runs.
"""

import math
import os
import random
import socket
from pathlib import Path

import pytest
from textual import events
from textual.keys import key_to_character

from lamina.core.errors import UserError
from lamina.tui.dialogs import file_picker
from lamina.tui.sync.base import OutboundScreen
from tests.support import AWKWARD, KEY
from tests.transcripts import set_up_drafter
from tests.tui import workspaces
from tests.tui.driver import in_the_app, opened
from tests.tui.tour import STOPS, go_home, go_to

# The last stop for each screen, which is the one with most on it. Restoring needs the stop before it to have run.
STARTS = sorted({stop.screen: name for name, stop in STOPS.items() if name != "restore"}.values())
STARTS += ["which_work", "open_items"]  # they share their screens' classes with later stops
BURST = 5
SEED = int(os.environ.get("MONKEY_SEED", 1))
BURSTS = math.ceil(int(os.environ.get("MONKEY_KEYS", 5_000 / len(STARTS) + 1)) / BURST)

SIZES = [(60, 20), (80, 24), (99, 30), (100, 30), (160, 50), (24, 7)]
PASTES = [AWKWARD, KEY, workspaces.WIDE_TEXT, workspaces.UNBROKEN, "## Shipped\r\n- one\r\n\t- two", '"a AND (b*', ""]
ANY_KEY = [*"abcdefghijklmnopqrstuvwxyzFJKLNRSUX123é再", "space", "tab", "backspace", "delete", "left", "right", "end"]
OFTEN = ["enter", "enter", "ctrl+s", "ctrl+s", "down", "escape"]


@pytest.fixture(autouse=True)
def fenced(monkeypatch, tmp_path, home):
    """Whatever is typed, nothing outside the scratch folder is listed or written, and nothing is fetched."""
    scratch, listing, begin_at = tmp_path.resolve(), file_picker._list_folder, OutboundScreen.begin_at

    def is_inside(path):
        return Path(os.path.normpath(path)).is_relative_to(scratch)

    def list_inside(root, typed):
        folder = root / os.path.dirname(os.path.expanduser(typed.strip().strip("'\"")))
        folder, entries = listing(root, typed if is_inside(folder) else "")
        return folder, [entry for entry in entries if is_inside(entry[1])]

    def begin_inside(screen, place):
        is_safe = not {":", "~"} & set(place) and is_inside(screen.services.workspace.root / place)
        begin_at(screen, place if is_safe else str(scratch / "elsewhere"))

    def offline(*_):
        raise UserError("There is no network in this test.")

    monkeypatch.setattr(file_picker, "_list_folder", list_inside)
    monkeypatch.setattr(OutboundScreen, "begin_at", begin_inside)
    monkeypatch.setattr("lamina.tui.search.messages.download_model", offline)
    monkeypatch.setattr(socket, "getaddrinfo", offline)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("EDITOR", "true")
    monkeypatch.setattr("lamina.tui.app.LaminaApp.action_quit", lambda app: None)
    set_up_drafter(home, "print('## Shipped\\n- A drafted line')")


class Monkey:
    def __init__(self, person, chance):
        self.person, self.chance = person, chance

    async def burst(self):
        """Keys with no time between them to settle. Most are ones that the screen has a use for."""
        app, chance = self.person.app, self.chance
        bound = sorted(app.screen.active_bindings)
        for _ in range(BURST):
            key = chance.choice(chance.choices([bound, OFTEN, ANY_KEY], [6, 3, 2])[0])
            app.post_message(events.Key(key, key_to_character(key) if "+" not in key else None))
        if chance.random() < 0.2:
            app.post_message(events.Paste(chance.choice(PASTES)))
        if chance.random() < 0.1:
            await self.person.pilot.resize_terminal(*chance.choice(SIZES))
        await self.person.settle()


@pytest.mark.slow
@pytest.mark.parametrize("start", STARTS)
@in_the_app
async def test_no_run_of_keys_crashes_the_app_or_loses_a_journal_entry(tmp_path, start):
    """A fault in background work fails it too: the `home` fixture finds the log."""
    stop, chance = STOPS[start], random.Random(f"{SEED} {start}")
    kinds = [workspaces.typical, lambda parent: workspaces.overfull(parent, 3), workspaces.empty]
    project = chance.choice(kinds[:2] if stop.needs_memory else kinds)(tmp_path.resolve())
    entries = {name: project.read(name) for name in project.names("journal/*")}

    async with opened(project, chance.choice(SIZES[:-1])) as person:
        await go_home(person)
        await go_to(person, project, stop)
        assert person.at == stop.screen
        monkey = Monkey(person, chance)
        for _ in range(BURSTS):
            await monkey.burst()
        assert person.app.is_running
        await go_home(person)

    assert all(project.read(name).startswith(text) for name, text in entries.items())
