"""The longest that the UI thread is held, with a 250 KB status and 2,000 journal entries, against the demo

A task that should wake every 2 ms records how late it is, while each screen is opened and used. The demo's figure
is what Textual needs to build a screen; slow work on the UI thread would show as a ratio well above 1.
"""

import asyncio
import time
from statistics import median

from benchmarks.measuring import report
from benchmarks.workspaces import dense_markdown, with_status
from lamina.cli.launch import collect_rarely
from lamina.core.setup.demo import write_demo
from lamina.core.workspace.workspace import Workspace
from lamina.tui.app import LaminaApp
from tests.tui.driver import Person
from tests.tui.tour import Stop, go_to, go_to_confirm, open_the_status_step

ERRANDS = {
    "source view and back": ["v", "v"],
    "first search": ["slash", *"glaze", "enter", "escape", "escape"],
    "browse": ["b", "G", "left", "left", "escape"],
    "copy context": ["c", "escape"],
    "wrap-up": ["w", "x", open_the_status_step, go_to_confirm, "enter", "escape"],
}
ROUNDS = 3
TARGET = 2


async def _longest_stalls(root):
    stalls = []

    async def tick():
        while True:
            before = time.perf_counter()
            await asyncio.sleep(0.002)
            stalls.append((time.perf_counter() - before) * 1000)

    app, longest = LaminaApp(Workspace.at(root)), {}
    app.services.copy = lambda *_: None  # the clipboard is the user's own
    async with app.run_test(size=(140, 40)) as pilot:
        person, ticker = Person(pilot), asyncio.create_task(tick())
        await person.settle()
        for name, keys in ERRANDS.items():
            stalls.clear()
            await go_to(person, None, Stop(name, keys))
            longest[name] = max(stalls)
        ticker.cancel()
    return longest


def _heavy(folder):
    with_status(folder, 250_000)
    for number in range(2_000):
        (folder / "journal" / f"2020-01-01-session-{number + 10}.md").write_text(dense_markdown(30, number))
    return folder


def run(scratch):
    collect_rarely()
    asyncio.run(_longest_stalls(write_demo(scratch / "warm-up")))
    rounds = [
        [asyncio.run(_longest_stalls(make(scratch / f"{make.__name__}-{number}"))) for make in (_heavy, write_demo)]
        for number in range(ROUNDS)
    ]
    for name in ERRANDS:
        report(
            name, median(heavy[name] for heavy, _ in rounds), median(light[name] for _, light in rounds), "ms", TARGET
        )
