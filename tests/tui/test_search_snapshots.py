"""Search's screens at both sizes. `make snapshots` accepts a change; look at the pictures first."""

import pytest

from lamina.core.search import model_files
from lamina.tui.app import LaminaApp
from lamina.tui.widgets import paint, paths
from tests.support import Folder
from tests.tui.driver import NARROW, WIDE, Person

SCREENS = {
    "marked": ["slash", *"base case", "ctrl+f", "down", "ctrl+f"],
    "recent": ["slash", *"pathlib", "escape", "slash", *"since:2w", "escape", "slash", "backspace"],
    "abbreviated": ["slash", *"sctut"],
    "all_workspaces": ["slash", "f3", *"stack frames"],
    "model": ["slash", "ctrl+l"],
    "about": ["slash", *"default argument", "ctrl+t"],
    "switch": ["W"],
}


@pytest.mark.slow
@pytest.mark.parametrize("size", [WIDE, NARROW], ids=["140x40", "80x24"])
@pytest.mark.parametrize("screen", SCREENS)
def test_screen(snap_compare, demo, monkeypatch, screen, size):
    # The temporary folder's name differs from run to run.
    printable = paint.printable
    for module, name in ((paint, "printable"), (paint, "one_line"), (paths, "one_line")):
        monkeypatch.setattr(module, name, lambda text: printable(text.replace(str(demo.root.parent), "~")))
    monkeypatch.setattr(LaminaApp, "notify", lambda *_, **__: None)  # toasts come and go by the clock
    monkeypatch.setattr(model_files, "_LIBRARIES", ())  # the same with or without the extra

    compiler = Folder(demo.root.parent / "compiler")
    compiler.write(
        "facts/runtime.md", "# Runtime\n\n- Stack frames are 16-byte aligned\n- [SUPERSEDED 2026-01-10] No frames\n"
    )
    compiler.write("facts/old.md", "- [SUPERSEDED 2026-01-10] Stack frames are 8-byte aligned\n")
    compiler.run("ls")

    async def go_there(pilot):
        person = Person(pilot)
        await person.settle()
        await person.press(*["space" if key == " " else key for key in SCREENS[screen]])

    assert snap_compare(LaminaApp(demo.workspace), terminal_size=size, run_before=go_there)
