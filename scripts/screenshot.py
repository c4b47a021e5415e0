"""Write the README's picture: the real app on the demo."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from lamina.core.setup.demo import NAME, write_demo
from lamina.core.setup.demo_sessions import write_demo_sessions
from lamina.core.workspace.workspace import Workspace
from lamina.tui.app import LaminaApp
from scripts.reference import DOCS
from tests.tui.driver import Person


async def picture(scratch):
    workspace = Workspace.at(write_demo(scratch / NAME))
    write_demo_sessions(workspace)
    app = LaminaApp(workspace)
    async with app.run_test(size=(140, 38)) as pilot:
        person = Person(pilot)
        await person.settle()
        await person.press("1", "G", "3", "j", "j", "j", "enter", "4")
        # The picture must not load a font from elsewhere.
        svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(title="lamina"), flags=re.DOTALL)
        return svg.replace("<text ", '<text xml:space="preserve" ')


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("NO_COLOR", None)
        os.environ |= {name: f"{folder}/{name}" for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "LAMINA_HOME")}
        (DOCS / "home.svg").write_text(asyncio.run(picture(Path(folder).resolve())), encoding="utf-8")
