"""Write the manual's pictures and the README's recording, by pressing keys in the real app on the demo."""

import asyncio
import os
import tempfile
from pathlib import Path
from unittest.mock import patch

from rich.segment import Segment
from rich.style import Style

from lamina.core.setup.demo import NAME, write_demo
from lamina.core.setup.demo_sessions import write_demo_sessions
from lamina.core.workspace.workspace import Workspace
from lamina.tui.app import LaminaApp
from scripts.reference import DOCS
from scripts.terminal_svg import Frame, svg
from tests.tui.driver import Person

PICTURES = DOCS / "pictures"
COLUMNS, ROWS = 110, 28


class Camera:
    """Keeps what the app shows, as a picture of its own or as a frame of the recording."""

    def __init__(self, app):
        self.app, self.frames = app, []

    def _rows(self):
        return [list(strip) for strip in self.app.screen._compositor.render_strips()]

    def picture(self, name):
        write(name, f"Lamina: {name}", [Frame(self._rows())])

    def frame(self, key, caption, seconds=4):
        key = f" {key} "
        line = [Segment(key, Style(bold=True, reverse=True)), Segment(f" {caption}", Style(bold=True))]
        self.frames.append(Frame([*self._rows(), [], line], seconds))


def write(name, title, frames):
    (PICTURES / f"{name}.svg").write_text(svg(title, frames), encoding="utf-8")


async def other_screens(person, camera):
    camera.picture("home")
    for key, name in {"r": "review", "d": "doctor", "E": "course"}.items():
        await person.press(key)
        camera.picture(name)
        await person.press("escape")


async def a_day(person, camera):
    camera.frame("lamina", "Your project's memory: where it stands, what comes next, and what was learned.")
    await person.press("w")
    camera.frame("w", "A session ends. Its wrap-up is drafted from the transcript and from git.", 5)
    camera.picture("wrap-up")
    for _ in ("journal", "review", "exercise"):
        await person.press("ctrl+s")
    camera.frame("Ctrl+S", "You see every change before it is written.", 5)
    await person.press("enter", "escape", "c")
    camera.frame("c", "The next session starts from this. You see each part, and what it costs.", 5)
    await person.press("escape", "slash")
    for typed, seconds in (("default", 1), (" list", 1), (" argumnet", 5)):
        await person.type(typed)
        await person.settle()
        camera.frame("/", "Search the memory and every past session as you type, typos included.", seconds)
    camera.picture("search")
    write("recording", "Lamina: a wrap-up, the next session's context, and a search", camera.frames)


async def main(scratch):
    workspace = Workspace.at(write_demo(scratch / NAME))
    write_demo_sessions(workspace)
    app = LaminaApp(workspace)
    async with app.run_test(size=(COLUMNS, ROWS)) as pilot:
        person, camera = Person(pilot), Camera(app)
        await person.settle()
        await other_screens(person, camera)
        await a_day(person, camera)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in ("NO_COLOR", "TMUX"):
            os.environ.pop(name, None)
        os.environ |= {name: f"{folder}/{name}" for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "LAMINA_HOME")}
        os.environ["LC_ALL"] = "C"
        with patch("lamina.core.desktop.clipboard._to_system"):  # `c` must not replace what you have copied
            asyncio.run(main(Path(folder).resolve()))
